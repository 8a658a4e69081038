"""A netlist as Verilog for a simulator, with planted bugs that are chosen when it starts."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from board.flow.netlist import LUTS_OF_RAM, Bit, Json, Netlist, bits_of
from board.netlist import block_ram, models
from board.netlist.bugs import Bug
from evidence.files import write_if_changed

# The bench has these, and finds the PS7 by its name.
STAND_INS = ("PS7", "BUFG")


class _Writer:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.random = random.Random(seed)

    def arbitrary(self, bits: str) -> str:
        return "".join(self.random.choice("01") if bit == "x" else bit for bit in bits)

    def expression(self, bits: Sequence[Bit], prefix: str = "n") -> str:
        parts = [f"{prefix}{b}" if isinstance(b, int) else f"1'b{self.arbitrary(b)}" for b in bits]
        return parts[0] if len(parts) == 1 else f"{{{', '.join(reversed(parts))}}}"

    def block(self, name: str, cell: Json, outputs: str) -> str:
        memory = block_ram.decode(cell)
        columns = memory.columns
        words = zip(*(column.contents for column in reversed(columns)), strict=True)
        contents = self.folder / f"{name}.mem"
        write_if_changed(contents, "".join(self.arbitrary("".join(w)) + "\n" for w in words))
        parameters = {
            "WIDTH": f"{len(columns):032b}",
            "ADDRESS_BITS": f"{len(memory.read_address):032b}",
            "CONTENTS_FILE": str(contents),
            "FIRST_OUTPUT": self.arbitrary("x" * len(columns)),
        }
        inputs = {
            "clock": [memory.clock],
            "read_enable": [memory.read_enable],
            "read_address": memory.read_address,
            "write_enable": [memory.write_enable],
            "write_address": memory.write_address,
            "write_mask": [column.write_enable for column in columns],
            "write_data": [column.write_data for column in columns],
        }
        pins = {pin: self.expression(bits) for pin, bits in inputs.items()}
        pins["read_data"] = self.expression([column.output for column in columns], outputs)
        return models.instance("block_ram", name, parameters, pins)

    def cell(self, name: str, cell: Json, outputs: str = "n") -> str:
        """`outputs` begins the names of the wires that it drives."""
        if cell["type"] in block_ram.ADDRESS_BITS:
            return self.block(name, cell, outputs)
        parameters = dict(cell["parameters"])
        for key, value in parameters.items():
            if key.startswith("INIT"):
                # nextpnr drops the initial contents of LUT RAM.
                dropped = cell["type"] in LUTS_OF_RAM
                parameters[key] = self.arbitrary("x" * len(value) if dropped else value)
        pins = {
            pin: self.expression(bits, outputs if cell["port_directions"][pin] == "output" else "n")
            for pin, bits in cell["connections"].items()
            if bits
        }
        return models.instance(cell["type"], name, parameters, pins)

    def switched(self, name: str, cell: Json, variants: dict[int, Json]) -> Iterator[str]:
        """The cell beside its faulty variants, and a choice among their outputs."""
        outputs = bits_of(cell, "output")
        for number, variant in {0: cell, **variants}.items():
            yield from (f"  wire bug{number}_{bit};" for bit in outputs)
            yield self.cell(f"{name}_{number}", variant, f"bug{number}_")
        for bit in outputs:
            choices = "".join(f"bug[0] == {number} ? bug{number}_{bit} : " for number in variants)
            yield f"  assign n{bit} = {choices}bug0_{bit};"


def choose_bug(folder: Path, number: int) -> None:
    """For simulations that start from now on. Bugs count from 1, and 0 is the netlist itself."""
    write_if_changed(folder / "bug.mem", f"{number:x}\n")


def write_sources(netlist: Netlist, bugs: Sequence[Bug], folder: Path, seed: int = 0) -> list[Path]:
    """Whatever the netlist leaves undefined at the start is drawn from `seed`."""
    folder = folder.resolve()
    writer = _Writer(folder, seed)
    pins = (bits for cell in netlist.cells.values() for bits in cell["connections"].values())
    nets = sorted({bit for bits in pins for bit in bits if isinstance(bit, int)})
    ports = netlist.module["ports"]
    declared = (
        f"{x['direction']} wire [{len(x['bits']) - 1}:0] {name}" for name, x in ports.items()
    )
    lines = [
        f"module {netlist.top} ({', '.join(declared)});",
        "  reg [7:0] bug[0:0];",
        f'  initial $readmemh("{folder / "bug.mem"}", bug);',
        *(f"  wire n{net};" for net in nets),
    ]
    for name, port in ports.items():
        sides = name, writer.expression(port["bits"])
        lines.append(
            "  assign {} = {};".format(*sides[:: 1 if port["direction"] == "output" else -1])
        )
    for index, (name, cell) in enumerate(netlist.cells.items()):
        if variants := {number: bug.cell for number, bug in enumerate(bugs, 1) if bug.name == name}:
            lines += writer.switched(f"c{index}", cell, variants)
        else:
            lines.append(writer.cell(name if cell["type"] == "PS7" else f"c{index}", cell))
    modelled = netlist.cell_counts().keys() - {*STAND_INS, *block_ram.ADDRESS_BITS}
    write_if_changed(folder / "netlist.v", "\n".join([*lines, "endmodule", ""]))
    write_if_changed(folder / "models.v", models.source_of(modelled))
    choose_bug(folder, 0)
    here = Path(__file__).parent
    return [here / "models.vlt", folder / "netlist.v", folder / "models.v", here / "block_ram.v"]
