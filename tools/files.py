"""Writing build products so that make can rely on them."""

from pathlib import Path


def write_if_changed(path: Path, text: str) -> None:
    """The file appears whole or not at all, and keeps its time if its contents are the same."""
    if path.exists() and path.read_bytes() == text.encode():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
