"""Every proof steps all registers at once. This shows that the design does."""

import re
from collections.abc import Iterator
from pathlib import Path

from board import chip
from evidence import Finding, Json, yosys
from evidence.elaboration import Verilog

BUS_CLOCKS = ("MAXIGP0ACLK", "MAXIGP1ACLK")
# Cells that hold nothing. A read port is among them only without a clock.
_LOGIC = re.compile(rf"{yosys.LOGIC}|\$(shiftx|meminit|memrd_v2)")
_CLOCKED = ("$dff", "$memwr_v2")


def _is_set(cell: Json, parameter: str, default: str) -> bool:
    return bool(int(cell["parameters"].get(parameter, default), 2))


def _objections(cells: dict[str, Json]) -> Iterator[str]:
    """Each begins with the name of the rule that is broken."""
    processors, buffers = (
        [cell["connections"] for cell in cells.values() if cell["type"] == kind]
        for kind in ("PS7", "BUFG")
    )
    if len(processors) != 1 or len(buffers) != 1:
        yield "source: there must be one PS7 and one clock buffer"
        return
    [processor], [buffer] = processors, buffers
    clock, fabric_clocks = buffer["O"], processor.get("FCLKCLK", [])
    if buffer["I"] != fabric_clocks[:1]:
        yield "source: the clock buffer is not fed by FCLK0"
    for pin in BUS_CLOCKS:
        if processor.get(pin) != clock:
            yield f"bus: {pin} is not the clock"
    for name, cell in cells.items():
        kind, pins = cell["type"], cell["connections"]
        if kind in _CLOCKED:
            is_rising = _is_set(cell, "CLK_POLARITY", "0") and _is_set(cell, "CLK_ENABLE", "1")
            if pins["CLK"] != clock or not is_rising:
                yield f"edge: {name} does not change on the clock's rising edge"
        elif kind not in ("PS7", "BUFG") and (
            not _LOGIC.fullmatch(kind) or _is_set(cell, "CLK_ENABLE", "0")
        ):
            yield f"kind: {name} is a {kind}, which is neither logic nor a plain register"
        own = {"BUFG": ("I", "O"), "PS7": ("FCLKCLK", *BUS_CLOCKS)}.get(kind, ("CLK",))
        read = {bit for pin, bits in pins.items() if pin not in own for bit in bits}
        # A proof holds a clock still within a cycle, so what reads one would escape it.
        if {*clock, *fabric_clocks[:1]} & read:
            yield f"data: {name} reads the clock"


def objections(verilog: Verilog, folder: Path) -> list[str]:
    return list(_objections(chip.flat(verilog, folder)["cells"]))


def decide(verilog: Verilog, folder: Path) -> Finding:
    cells = chip.flat(verilog, folder)["cells"]
    failures = list(_objections(cells))
    for failure in failures:
        print(failure)
    clocked = sum(cell["type"] in _CLOCKED for cell in cells.values())
    bounds = f"All {len(cells)} cells, of which {clocked} are registers or write ports."
    return Finding("failed" if failures else "proved", {"failures": failures}, bounds)
