"""A flat netlist of Xilinx primitives in Yosys's JSON, and the resources that it takes."""

import json
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

# How many LUTs each distributed RAM occupies (UG474).
LUTS_OF_RAM = {
    "RAM32X1S": 1,
    "RAM64X1S": 1,
    "RAM32X1D": 2,
    "RAM64X1D": 2,
    "RAM128X1S": 2,
    "RAM32M": 4,
    "RAM64M": 4,
    "RAM128X1D": 4,
    "RAM256X1S": 4,
}

type Json = dict[str, Any]
type Bit = int | str  # a net's number, or "0", "1" or "x"


@dataclass(frozen=True)
class Netlist:
    top: str
    modules: dict[str, Json]

    @classmethod
    def read(cls, path: Path, top: str) -> "Netlist":
        return cls(top, json.loads(path.read_bytes())["modules"])

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"modules": self.modules}), encoding="utf-8")

    @property
    def module(self) -> Json:
        return self.modules[self.top]

    def with_module(self, module: Json) -> "Netlist":
        return Netlist(self.top, self.modules | {self.top: module})

    @property
    def cells(self) -> dict[str, Json]:
        cells: dict[str, Json] = self.module["cells"]
        return cells

    def cells_of(self, *types: str) -> dict[str, Json]:
        return {name: cell for name, cell in self.cells.items() if cell["type"] in types}

    def cell_counts(self) -> Counter[str]:
        return Counter(cell["type"] for cell in self.cells.values())

    def users(self) -> Counter[Bit]:
        """How many pins and ports read each net."""
        users = Counter(bit for cell in self.cells.values() for bit in bits_of(cell, "input"))
        return users + Counter(
            bit for port in self.module["ports"].values() for bit in port["bits"]
        )

    def new_bits(self) -> Iterator[int]:
        named = [bit for net in self.module["netnames"].values() for bit in net["bits"]]
        made = [bit for cell in self.cells.values() for bit in bits_of(cell, "output")]
        return count(1 + max(bit for bit in [1, *named, *made] if isinstance(bit, int)))

    def unname(self, removed: Container[Bit]) -> None:
        for net in self.module["netnames"].values():
            net["bits"] = ["x" if bit in removed else bit for bit in net["bits"]]


def bits_of(cell: Json, direction: str) -> list[Bit]:
    pins = cell["connections"]
    return [bit for pin in pins if cell["port_directions"][pin] == direction for bit in pins[pin]]


def is_lut(cell: Json) -> bool:
    return bool(cell["type"].startswith(("LUT", "INV")))


def output_of(cell: Json) -> Bit:
    """Of a LUT."""
    bit: Bit = cell["connections"]["O"][0]
    return bit


def truth_table(cell: Json) -> list[bool]:
    """A LUT's output, by the number whose lowest bit is its first input."""
    return [digit == "1" for digit in reversed(cell["parameters"].get("INIT", "01"))]


def lut(inputs: Sequence[Bit], output: Bit, table: Iterable[bool]) -> Json:
    pins = {f"I{i}": [bit] for i, bit in enumerate(inputs)}
    return {
        "type": f"LUT{len(inputs)}",
        "parameters": {"INIT": "".join(str(int(value)) for value in table)[::-1]},
        "port_directions": dict.fromkeys(pins, "input") | {"O": "output"},
        "connections": pins | {"O": [output]},
    }


def inverse(bits: str) -> str:
    return bits.translate(str.maketrans("01", "10"))


def plain_values(parameters: Mapping[str, str]) -> dict[str, str]:
    """Numbers in decimal and strings as they are. Yosys and nextpnr write numbers in binary."""
    return {
        name: str(int(value, 2)) if value and set(value) <= {"0", "1"} else value.strip()
        for name, value in parameters.items()
    }


def count_resources(cell_counts: Mapping[str, int]) -> dict[str, float]:
    """Before placement, which adds LUTs that only pass a signal on and pairs up small ones."""

    def total(*prefixes: str) -> int:
        return sum(number for cell, number in cell_counts.items() if cell.startswith(prefixes))

    lut_ram = sum(luts * cell_counts.get(cell, 0) for cell, luts in LUTS_OF_RAM.items())
    return {
        "dsp": total("DSP48E1"),
        "lut": total("LUT", "INV", "SRL") + lut_ram,
        "ff": total("FD"),
        "bram36": total("RAMB36E1") + total("RAMB18E1") / 2,
    }
