"""Writing build products so that make can rely on them."""

import json
import threading
from pathlib import Path

from evidence import Json


def write_if_changed(path: Path, text: str) -> None:
    """The file appears whole or not at all, and keeps its time if its contents are the same."""
    if path.exists() and path.read_bytes() == text.encode():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{threading.get_native_id()}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def read_json(path: Path) -> Json:
    """Of a file that a step of this build wrote. `evidence.shape` reads those from elsewhere."""
    return dict(json.loads(path.read_bytes()))


def write_json(path: Path, contents: object) -> None:
    write_if_changed(path, json.dumps(contents, indent=2) + "\n")
