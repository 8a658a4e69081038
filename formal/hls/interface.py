"""Find the module that implements a C function, and the port for each of its words. Trusted.

Ports are the one thing that is known by name: they are the function's meaning to its caller.
"""

from dataclasses import dataclass

from evidence import Unknown
from extracted.frontend.print_verilog import input_name, output_name
from extracted.frontend.program import Function, Operand, Port

HANDSHAKE = ["ap_clk", "ap_start", "ap_done", "ap_ready"]
# A module that has these runs only while they are high.
TIED_HIGH = ["ap_ce", "ap_continue"]


@dataclass(frozen=True)
class Word:
    """`valid` is the port that marks an output's one good cycle, if that is not ap_done."""

    name: str
    width: int
    port: str
    low: int
    valid: str | None


@dataclass(frozen=True)
class Interface:
    module: str
    ports: dict[str, int]
    inputs: list[Word]
    outputs: list[Word]


def _place(
    ports: dict[str, int], names: list[str], widths: list[int], index: int
) -> tuple[str, int] | None:
    """Words come each in a port NAME_i, or together in a port NAME with the first at the bottom."""
    for name in names:
        for suffix in ("", "_val"):
            if ports.get(f"{name}_{index}{suffix}") == widths[index]:
                return f"{name}_{index}{suffix}", 0
            if ports.get(name + suffix) == sum(widths):
                return name + suffix, sum(widths[:index])
    return None


def _word(
    ports: dict[str, int], parameters: list[str], cells: dict[Port, Operand], cell: Port, name: str
) -> Word:
    parameter = parameters[cell.parameter]
    widths = [x.width for other, x in cells.items() if other.parameter == cell.parameter]
    place = _place(ports, [parameter], widths, cell.cell)
    if place is None and name == output_name(cell):
        every_width = [x.width for x in cells.values()]
        place = _place(ports, ["ap_return"], every_width, list(cells).index(cell))
    if place is None:
        single = f"`{parameter}_{cell.cell}` of {widths[cell.cell]}"
        raise Unknown(f"it has no port `{parameter}` of {sum(widths)} bits, nor {single}")
    valid = f"{place[0]}_ap_vld"
    return Word(name, cells[cell].width, *place, valid if valid in ports else None)


def _bind(
    module: str, ports: dict[str, int], function: Function, parameters: list[str]
) -> Interface:
    missing = [name for name in HANDSHAKE if ports.get(name) != 1]
    if missing or not {"ap_rst", "ap_rst_n"} & ports.keys():
        raise Unknown(f"it has no port `{missing[0] if missing else 'ap_rst'}`")
    inputs: dict[Port, Operand] = dict(function.inputs.items())
    outputs = function.outputs
    return Interface(
        module,
        ports,
        [_word(ports, parameters, inputs, cell, input_name(cell)) for cell in inputs],
        [_word(ports, parameters, outputs, cell, output_name(cell)) for cell in outputs],
    )


def find_interface(
    modules: dict[str, dict[str, int]], function: Function, parameters: list[str], top: str | None
) -> Interface:
    """`modules` gives the width of each port of each module."""
    found, reasons = [], []
    for module, ports in modules.items():
        if module == top or (top is None and "ap_start" in ports):
            try:
                found.append(_bind(module, ports, function, parameters))
            except Unknown as error:
                reasons.append(f"\n  {module}: {error}")
    if len(found) > 1:
        names = ", ".join(interface.module for interface in found)
        raise Unknown(f"several modules have the kernel's ports ({names}); choose one with TOP=")
    if not found:
        wanted = f"named {top}" if top else "with the ap_ctrl_hs handshake"
        raise Unknown(f"no module {wanted} has the kernel's ports{''.join(reasons)}")
    return found[0]
