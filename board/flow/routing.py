"""A placed and routed design, as `hooks/export.py` writes it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from board.flow.netlist import plain_values


class Pin(NamedTuple):
    cell: str
    name: str

    def __str__(self) -> str:
        return f"{self.cell}.{self.name}"


@dataclass(frozen=True)
class Cell:
    type: str
    primitive: str
    site: str
    parameters: dict[str, str]


@dataclass(frozen=True)
class Connection:
    net: str
    source: Pin
    sink: Pin
    ns: float
    through_output_multiplexer: bool = False


@dataclass(frozen=True)
class Routing:
    """Constants are left out: they start no path."""

    cells: dict[str, Cell]
    connections: list[Connection]

    @classmethod
    def read(cls, path: Path) -> "Routing":
        data = json.loads(path.read_bytes())
        return cls(
            {
                name: Cell(**cell | {"parameters": plain_values(cell["parameters"])})
                for name, cell in data["cells"].items()
            },
            [
                Connection(**row | {"source": Pin(*row["source"]), "sink": Pin(*row["sink"])})
                for row in data["connections"]
            ],
        )
