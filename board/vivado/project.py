"""The folder in which Vivado runs."""

import shutil
from pathlib import Path

from board.bitstream.build import Build
from board.design import SHELL, TOP
from board.kit import top
from evidence.files import write_json
from evidence.templates import render

HERE = Path("board/vivado")
SCRIPTS = ("bitstream.tcl", "ip.tcl")
TEMPLATES = ("settings.tcl", "board.xdc")
RECORD = "sources.json"


def prepare(build: Build) -> None:
    """Vivado reads copies, so the record is of what it built even if a source is edited."""
    work = build.work
    shutil.rmtree(work, ignore_errors=True)
    write_json(work / RECORD, build.design.record())
    copies = [str(path.relative_to(work)) for path in build.design.export(work / "sources")]
    for name in SCRIPTS:
        shutil.copyfile(HERE / name, work / name)
    for name in TEMPLATES:
        text = render(
            __file__,
            name,
            board=build.board,
            design=build.design,
            clock_mhz=build.clock_mhz,
            top=TOP,
            shell_sources=copies[: len(SHELL)],
            core_sources=copies[len(SHELL) :],
        )
        (work / name).write_text(text, encoding="utf-8")
    ip = top.verilog("k1core_ip", build.design.windows[0].module)
    (work / "k1core_ip.v").write_text(ip, encoding="utf-8")
