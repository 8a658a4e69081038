"""The board design with the chip's own cells: as one flat netlist, or within a harness."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from board.design import TOP
from evidence import Json, Refuted, yosys
from evidence.elaboration import Verilog, lay_out
from formal import sby

_FILE = "chip.rtlil"
_LINK = [f"read_rtlil {_FILE}", f"hierarchy -check -top {TOP}"]
_FLATTEN = ["setattr -set register 1 t:$dff %co:+[Q] w:* %i", "flatten"]
SHOW_REGISTERS = [*_FLATTEN, f"expose {TOP}/a:register"]


@cache
def _cells() -> str:
    """The PS7's pins and the clock buffer, from Yosys's library. The design may use no others."""
    script = [
        *("read_verilog -defer +/xilinx/cells_sim.v", "hierarchy -top BUFG", "proc"),
        *("read_verilog -lib +/xilinx/cells_xtra.v", "select =PS7 BUFG", "write_rtlil -selected"),
    ]
    return yosys.run(script, Path(), "the chip's cells")


def flat(verilog: Verilog, folder: Path, boxes: Sequence[str] = ()) -> Json:
    """Nothing is optimised away. The chip's cells and the `boxes` stay whole, and the wire that
    each register was declared as has the attribute `register`."""
    script = [
        *(lay_out(verilog, folder), *_LINK, f"blackbox {' '.join(['BUFG', *boxes])}"),
        *(*_FLATTEN, "delete t:$scopeinfo", "setundef -undriven -undef"),
        *("check -assert", f"select {TOP}", "json -o flat.json"),
    ]
    (folder / _FILE).write_text(_cells(), encoding="utf-8")
    try:
        yosys.run(script, folder, "the design")
    except yosys.YosysError as error:
        raise Refuted(f"the design has an unknown cell, a loop or two drivers. {error}") from None
    return dict(json.loads((folder / "flat.json").read_bytes())["modules"][TOP])


def job(
    name: str,
    verilog: Verilog,
    harness: str,
    depth: int,
    removed: Sequence[str],
    *,
    setup: Sequence[str] = (),
    cuts: Sequence[str] = (),
    after: Sequence[str] = (),
) -> sby.Job:
    """Each pin of the `removed` instances becomes a port of the design, INSTANCE_PIN."""
    opening = [f"expose -evert -sep _ {TOP}/c:{instance}" for instance in removed]
    made = sby.flat_job(
        name, verilog, harness, depth, setup=[*_LINK, *opening, *setup], cuts=cuts, after=after
    )
    return replace(made, files=made.files | {_FILE: _cells()}, engine=sby.INCREMENTAL)
