"""Groups packed cells into the rigid blocks that the annealer moves.

Each LUT has a lane of a slice to itself, and each lane holds one flip-flop. That wastes space,
but keeps clear of nearly all the rules about what may share a slice. LUT RAM that does not fill a
slice, wide multiplexers, pads and clock buffers are in no block: nextpnr places them afterwards.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from board.flow.routing import Pin, Routing

LANES = 4
LUT_SLOT, FLIP_FLOP_SLOT = 1, 1 << LANES  # of lane 0, in a mask of a site's slots
EVERY_LUT_SLOT, EVERY_SLOT = 0x0F, 0xFF
# nextpnr's name for a half of one of the four LUTs of a RAM32M: the memory, the lane and the half.
HALF_OF_LUT_RAM = re.compile(r"(.*)/DPR([0-3])_([01])")


class SiteKind(IntEnum):
    SLICE = 0
    DSP = 1
    BLOCK_RAM = 2


@dataclass
class Row:
    """What a block puts in one site."""

    slots: int
    control_set: int | None = None
    # Each cell's lane, and its element's name, where {lane} stands for the lane's letter.
    cells: dict[str, tuple[int, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Block:
    kind: SiteKind
    rows: list[Row]  # from the bottom up
    one_lane: bool = False
    stores: bool = False  # it needs a slice whose LUTs can be RAM


class _Grouper:
    def __init__(self, packing: Routing) -> None:
        self.cells = packing.cells
        self.drivers = {row.sink: row.source for row in packing.connections}
        self.users: dict[Pin, list[Pin]] = defaultdict(list)
        for row in packing.connections:
            self.users[row.source].append(row.sink)
        self.control_sets: dict[object, int] = {}
        self.taken = set(self._tied_to_nextpnrs_cells())

    def _tied_to_nextpnrs_cells(self) -> Iterator[str]:
        """nextpnr keeps a multiplexer with its LUTs, and a LUT with the flip-flop that it feeds."""
        tied = {
            source.cell
            for sink, source in self.drivers.items()
            if self.cells[sink.cell].type == "SELMUX2_1" and sink.name != "S0"
        } | {
            name
            for name in self.of_type("SLICE_LUTX")
            if self.cells[name].primitive[:3] != "LUT" and not HALF_OF_LUT_RAM.fullmatch(name)
        }
        yield from tied
        for name in tied:
            yield from self.flip_flops_fed_by(Pin(name, "O6"))

    def of_type(self, *types: str) -> list[str]:
        return [name for name, cell in self.cells.items() if cell.type in types]

    def flip_flops_fed_by(self, output: Pin) -> list[str]:
        users = self.users[output]
        return [cell for cell, pin in users if pin == "D" and self.cells[cell].type == "SLICE_FFX"]

    def control_set(self, name: str) -> int:
        cell = self.cells[name]
        key = (
            *(self.drivers.get(Pin(name, pin)) for pin in ("CK", "CE", "SR")),
            *(cell.parameters.get(f"TIED_{pin}") for pin in ("CE", "SR")),
            cell.primitive in ("FDRE", "FDSE"),
            any(
                re.fullmatch("IS_(R|S|CLR|PRE)_INVERTED", k) and v == "1"
                for k, v in cell.parameters.items()
            ),
        )
        return self.control_sets.setdefault(key, len(self.control_sets))

    def put(self, row: Row, name: str, lane: int, element: str) -> Row:
        row.cells[name] = lane, element
        self.taken.add(name)
        return row

    def put_a_flip_flop(self, row: Row, candidates: list[str], lane: int) -> Row:
        for name in candidates:
            if name not in self.taken and row.control_set in (None, self.control_set(name)):
                row.control_set = self.control_set(name)
                row.slots |= FLIP_FLOP_SLOT << lane
                return self.put(row, name, lane, "{lane}FF")
        return row

    def chains(self, cell_type: str, cascade_input: str) -> Iterator[list[str]]:
        following = {
            source.cell: sink.cell
            for sink, source in self.drivers.items()
            if self.cells[sink.cell].type == cell_type and re.fullmatch(cascade_input, sink.name)
        }
        followers = set(following.values())
        for first in self.of_type(cell_type):
            if first not in followers:
                chain = [first]
                while chain[-1] in following:
                    chain.append(following[chain[-1]])
                yield chain

    def carry_row(self, name: str) -> Row:
        row = self.put(Row(EVERY_LUT_SLOT), name, 0, "CARRY4")
        if Pin(name, "CIN") not in self.drivers:
            # The first carry takes the input by which a flip-flop in lane 0 would be reached.
            row.slots |= FLIP_FLOP_SLOT
        for lane in range(LANES):
            for pin, element in ((f"S{lane}", "{lane}6LUT"), (f"DI{lane}", "{lane}5LUT")):
                if lut := self.drivers.get(Pin(name, pin)):
                    self.put(row, lut.cell, lane, element)
            self.put_a_flip_flop(row, self.flip_flops_fed_by(Pin(name, f"O{lane}")), lane)
        return row

    def memory_rows(self) -> list[Row]:
        rows: dict[str, Row] = defaultdict(lambda: Row(EVERY_SLOT))
        for name in self.of_type("SLICE_LUTX"):
            if found := HALF_OF_LUT_RAM.fullmatch(name):
                memory, lane, half = found.groups()
                self.put(rows[memory], name, int(lane), f"{{lane}}{5 + int(half)}LUT")
        return list(rows.values())

    def blocks(self) -> Iterator[Block]:
        for chain in self.chains("CARRY4", "CIN"):
            yield Block(SiteKind.SLICE, [self.carry_row(name) for name in chain])
        for chain in self.chains("DSP48E1_DSP48E1", r"[ABP]CIN\d+|CARRYCASCIN|MULTSIGNIN"):
            yield Block(SiteKind.DSP, [self.put(Row(EVERY_SLOT), n, 0, "DSP48E1") for n in chain])
        for name in self.of_type("RAMB18E1_RAMB18E1", "RAMB36E1_RAMB36E1"):
            row = self.put(Row(EVERY_SLOT), name, 0, self.cells[name].primitive)
            yield Block(SiteKind.BLOCK_RAM, [row])
        for row in self.memory_rows():
            yield Block(SiteKind.SLICE, [row], stores=True)
        for name in self.of_type("SLICE_LUTX"):
            if name not in self.taken:
                row = self.put(Row(LUT_SLOT), name, 0, "{lane}6LUT")
                self.put_a_flip_flop(row, self.flip_flops_fed_by(Pin(name, "O6")), 0)
                yield Block(SiteKind.SLICE, [row], one_lane=True)
        for name in self.of_type("SLICE_FFX"):
            if name not in self.taken:
                row = self.put_a_flip_flop(Row(0), [name], 0)
                yield Block(SiteKind.SLICE, [row], one_lane=True)


def group(packing: Routing) -> list[Block]:
    return list(_Grouper(packing).blocks())
