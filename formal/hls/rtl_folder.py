"""Read the Verilog in a folder that a user names."""

import re
from pathlib import Path

from evidence import Unknown

PATTERNS = ("[!.]*.[vV]", "[!.]*.[sS][vV]", "[!.]*.[vV][hH]", "[!.]*.[sS][vV][hH]")
# Calyx's RTL for the kernel is under 1 MiB.
MAX_BYTES = 16 * 2**20


def rtl_paths(folder: Path) -> list[Path]:
    try:
        paths = sorted(
            path for path in folder.iterdir() if any(map(path.match, PATTERNS)) and path.is_file()
        )
    except OSError as error:
        raise Unknown(f"cannot read the folder {folder}: {error.strerror}") from error
    if not paths:
        raise Unknown(f"{folder} holds no .v or .sv file; subfolders and VHDL are not read")
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise Unknown(f"the Verilog in {folder} is past the limit of {MAX_BYTES // 2**20} MiB")
    return paths


def read_rtl(paths: list[Path]) -> dict[str, str]:
    """Each file's text, under a name that is safe in a Yosys script."""
    files: dict[str, str] = {}
    for path in paths:
        name = re.sub(r"[^A-Za-z0-9_.-]", "_", path.stem) + path.suffix.lower()
        while name in files:
            name = f"_{name}"
        try:
            files[name] = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise Unknown(f"cannot read {path} as UTF-8 text: {error}") from error
    return files
