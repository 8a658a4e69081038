"""Yosys's own Verilog models of the Xilinx primitives."""

import re
from collections.abc import Iterable, Mapping

from board.flow import programs
from board.netlist import UnsupportedError


def source_of(cell_types: Iterable[str]) -> str:
    """Only these modules: the whole library is slow to read, and has a BUFG of its own."""
    library = programs.shared_data("yosys/xilinx/cells_sim.v").read_text(encoding="utf-8")
    modules = []
    for cell_type in sorted(set(cell_types)):
        found = re.search(rf"^module {re.escape(cell_type)}\b.*?^endmodule", library, re.M | re.S)
        if not found:
            raise UnsupportedError(f"Yosys has no model of {cell_type}")
        modules.append(found[0])
    return "\n".join([*modules, ""])


def instance(
    cell_type: str, name: str, parameters: Mapping[str, str], pins: Mapping[str, str]
) -> str:
    """A line of Verilog. `parameters` are as in Yosys's JSON, and `pins` are expressions."""

    def constant(value: str) -> str:
        return f"{len(value)}'b{value}" if set(value) <= set("01x") else f'"{value.strip()}"'

    settings = ", ".join(f".{key}({constant(value)})" for key, value in parameters.items())
    connections = ", ".join(f".{pin}({expression})" for pin, expression in pins.items())
    return f"  {cell_type} {f'#({settings}) ' if settings else ''}{name} ({connections});"
