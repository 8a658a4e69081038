"""A configuration to the four files that a board loads."""

import hashlib
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from board.bitstream import database, frames
from board.bitstream.bitfile import BitFile
from board.bitstream.build import OUTPUTS, Build
from board.bitstream.database import Bit, Part
from board.bitstream.overlay import write_overlay
from board.flow import programs

TIMEOUT_SECONDS = 300


def frames_to_bit(bits: Iterable[Bit], part: Part, folder: Path) -> bytes:
    (folder / "design.frames").write_text(frames.as_text(bits), encoding="utf-8")
    (folder / "design.bit").unlink(missing_ok=True)
    command = ["xc7frames2bit", "-frm_file", "design.frames", "-output_file", "design.bit"]
    command += ["-part_name", part.name, "-part_file", str(part.description)]
    programs.run(command, folder, TIMEOUT_SECONDS)
    return (folder / "design.bit").read_bytes()


def write_outputs(bit: bytes, build: Build, folder: Path) -> None:
    """From either flow's .bit file, whose header loses its date and paths."""
    for name in OUTPUTS:
        (folder / name).unlink(missing_ok=True)
    (folder / "k1core.bit").write_bytes(bytes(BitFile.parse(bit)))
    (folder / "k1core.bif").write_text("all: { k1core.bit }\n", encoding="utf-8")
    command = ["bootgen", "-image", "k1core.bif", "-arch", "zynq", "-process_bitstream", "bin"]
    programs.run([*command, "-w", "on"], folder, TIMEOUT_SECONDS)
    (folder / "k1core.bit.bin").replace(folder / "k1core.bin")
    write_overlay(build, folder)


def _first_version(*command: str) -> str:
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    found = re.search(r"\d+(\.\d+)+\S*", printed)
    return found[0] if found else "unknown"


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return f"sha256:{digest.hexdigest()[:16]}"


def tool_versions(flow: str) -> dict[str, str]:
    versions = {"bootgen": _first_version("bootgen", "-help"), "dtc": _first_version("dtc", "-v")}
    if flow == "open":
        # prjxray knows no version of its own, so its files' contents stand for one.
        program = Path(shutil.which("xc7frames2bit") or "xc7frames2bit")
        tables = [*database.folder().glob("*.db"), *database.folder().glob("*/tilegrid.json")]
        versions |= {"xc7frames2bit": _digest([program]), "prjxray-database": _digest(tables)}
    return versions
