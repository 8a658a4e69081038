"""The job that shows where data may go in the shell, which is all that lies around the cores."""

from pathlib import Path

from board import chip
from board.axi3 import TO_PROCESSOR
from board.design import BoardDesign
from board.shell.clocking import BUS_CLOCKS
from evidence import Json, Refuted
from evidence.elaboration import Verilog
from evidence.templates import render
from formal import sby

# The reset, and a word's whole way to the core and back.
DEPTH = 14
_ANSWERS = [f"MAXIGP{port}{name.upper()}" for port in (0, 1) for name in TO_PROCESSOR]


def _pins(cell: Json, direction: str) -> dict[str, int]:
    """The widths of those that are connected."""
    return {
        pin: len(bits)
        for pin, bits in cell["connections"].items()
        if bits and cell["port_directions"][pin] == direction
    }


def _set_aside_ports(design: BoardDesign, shell: Json) -> None:
    """Requires each port to be a bare wire to the core's pin of its name. Those pins are then no
    concern of the shell's, and are taken off the core's cell."""
    if {*shell["ports"]} != {name for *_, name in design.ports} or shell.get("memories"):
        raise Refuted("shape: the shell has a port or a memory")
    core = shell["cells"][design.windows[0].instance]["connections"]
    own = {name: core.pop(name, None) for name in shell["ports"]}
    used = {x for cell in shell["cells"].values() for y in cell["connections"].values() for x in y}
    for name, port in shell["ports"].items():
        if own[name] != port["bits"] or used & {*port["bits"]}:
            raise Refuted(f"shape: the port {name} is more than a wire to the core")


def job(design: BoardDesign, verilog: Verilog, folder: Path) -> sby.Job:
    """The pins and the registers are taken from the design, so that none is left out."""
    cores = {window.instance: window.module for window in design.windows}
    shell = chip.flat(verilog, folder, sorted({*cores.values()}))
    boxes = {x: cell["type"] for x, cell in shell["cells"].items() if cell["type"][0] != "$"}
    _set_aside_ports(design, shell)
    if boxes != {"processor": "PS7", "clock_buffer": "BUFG", **cores}:
        raise Refuted(f"shape: the shell must hold the PS7, a buffer and the cores, not {boxes}")
    parts = {name: shell["cells"][name] for name in ("processor", *cores)}
    if _pins(parts["processor"], "inout"):
        raise Refuted("shape: the shell is connected to the PS7's own pins")
    shown = {name: _pins(cell, "input") for name, cell in parts.items()}
    harness = render(
        __file__,
        "shell.sv",
        given={name: _pins(cell, "output") for name, cell in parts.items()},
        shown=shown,
        cores=list(cores),
        spare=sorted(shown["processor"].keys() - {*_ANSWERS, *BUS_CLOCKS, "IRQF2P"}),
        registers={
            name: len(net["bits"])
            for name, net in shell["netnames"].items()
            if "register" in net["attributes"]
        },
    )
    return chip.job("shell", verilog, harness, DEPTH, list(parts), setup=chip.SHOW_REGISTERS)
