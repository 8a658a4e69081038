"""The folder in which Vivado runs."""

import shutil
from pathlib import Path

from board.bitstream.build import Build
from board.cores import SHELL, TOP
from evidence.files import write_json
from evidence.inputs import sha256
from evidence.templates import render

HERE = Path("board/vivado")
SCRIPTS = ("bitstream.tcl", "ip.tcl")
TEMPLATES = ("settings.tcl", "board.xdc", "k1core_ip.v")
RECORD = "sources.json"


def prepare(build: Build) -> None:
    """Vivado reads copies, so their hashes are of what it built even if a source is edited."""
    work = build.work
    shutil.rmtree(work, ignore_errors=True)
    (work / "sources").mkdir(parents=True)
    copies = {path: f"sources/{path.name}" for path in build.core.sources}
    for path, copy in copies.items():
        shutil.copyfile(path, work / copy)
    write_json(work / RECORD, {str(path): sha256(work / copy) for path, copy in copies.items()})
    for name in SCRIPTS:
        shutil.copyfile(HERE / name, work / name)
    for name in TEMPLATES:
        text = render(
            __file__,
            name,
            board=build.board,
            core=build.core,
            top=TOP,
            shell_sources=[copies[path] for path in SHELL],
            core_sources=[copies[path] for path in build.core.files],
        )
        (work / name).write_text(text, encoding="utf-8")
