"""prjxray's description of a part: its tiles, and the configuration bits of their features."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from board.bitstream import fasm
from board.flow import FlowError, programs
from evidence.files import read_json

WORDS_PER_FRAME = 101
TABLE_OF_BUS = {"CLB_IO_CLK": "segbits_{}.db", "BLOCK_RAM": "segbits_{}.block_ram.db"}

type Bit = tuple[int, int]  # a frame, and a position in it counted from bit 0 of word 0


@dataclass(frozen=True, slots=True)
class Encoding:
    """The bits that a feature needs set and clear, counted from its tile's origin on the bus."""

    bus: str
    ones: tuple[Bit, ...]
    zeros: tuple[Bit, ...]


def folder() -> Path:
    return programs.shared_data("prjxray/database/zynq7")


def _rows(name: str) -> list[list[str]]:
    path = folder() / name
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [line.split() for line in lines if line]


def _bit(text: str) -> Bit:
    frame, position = text.lstrip("!").split("_")
    return int(frame), int(position)


@cache
def encodings(tile_type: str) -> dict[tuple[str, int], Encoding]:
    """By the feature's name and bit."""
    table = {}
    for bus, pattern in TABLE_OF_BUS.items():
        for feature, *bits in _rows(pattern.format(tile_type.lower())):
            name, _, index = feature.partition(".")[2].rstrip("]").partition("[")
            ones = tuple(_bit(bit) for bit in bits if bit[0] != "!")
            zeros = tuple(_bit(bit) for bit in bits if bit[0] == "!")
            table[name, int(index or 0)] = Encoding(bus, ones, zeros)
    return table


@cache
def pseudo_pips(tile_type: str) -> dict[str, str]:
    """Connections that take no bits, named SINK.SOURCE: each is `always`, `default` or `hint`."""
    rows = _rows(f"ppips_{tile_type.lower()}.db")
    return {feature.partition(".")[2]: kind for feature, kind in rows}


class Part:
    def __init__(self, name: str) -> None:
        self.name = name
        self.description = folder() / name / "part.yaml"
        die = re.match(r"xc7z\d{3}", name)
        if die is None or not self.description.exists():
            raise FlowError(f"prjxray's database has no part {name}")
        self.die = folder() / die[0]
        self.tiles: dict[str, dict[str, Any]] = read_json(self.die / "tilegrid.json")

    def required_features(self) -> set[fasm.Feature]:
        """Those that every design sets. They belong to the die, but only one package lists them."""
        path = folder() / f"{self.die.name}clg400-1" / "required_features.fasm"
        return fasm.parse(path.read_text(encoding="utf-8"))

    def origin(self, tile: str, bus: str) -> Bit:
        place = self.tiles[tile]["bits"][bus]
        return int(place["baseaddr"], 16), 32 * place["offset"]
