"""A copy of nextpnr's chip database that has timing arcs for DSP blocks, RAMB36 and the PS7.

Without arcs, the placer and the router give the paths through these cells no priority. The added
ones steer them and nothing else: `timing.py` does not read this file.

The layouts are those of nextpnr's himbaechel/chipdb.h. Every field used is a 32-bit word; a pointer
is an offset from its own address, and a slice is a pointer and a length.
"""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from board.flow import FlowError
from board.flow.arcs import Arcs, Kind

MAGIC, VERSION = 0x00CA7CA7, 6

# Offsets of fields, and sizes of records, in bytes.
CHIP_TILE_TYPES, CHIP_SPEED_GRADES, CHIP_NAMES = 28, 68, 76
TILE_TYPE_SIZE, TILE_TYPE_BELS, TILE_TYPE_WIRES = 40, 4, 12
BEL_SIZE, BEL_PINS = 36, 24
BEL_PIN_SIZE, WIRE_SIZE, CELL_TIMING_SIZE = 12, 48, 12
CELL_PINS, PIN_TIMING_SIZE, PIN_REGISTERED_ARCS, REGISTERED_ARC_SIZE = 4, 24, 16, 56
WIRE_PIPS_IN, WIRE_PIPS_OUT = 24, 32
SPEED_GRADE_CELLS = 20
ARC_SETUP = 8
PIN_IS_CLOCK, RISING_EDGE = 1, 0

SITE_OF_KIND = {Kind.DSP: "DSP48_X0Y0", Kind.PS7: "PS7_X0Y0"}


class _Pointer(int):
    """An address, which is written as an offset from its own."""


type _Record = Sequence[int]


class _Database:
    def __init__(self, path: Path) -> None:
        self.data = bytearray(path.read_bytes())
        self.chip = self.follow(0)
        if (self.word(self.chip), self.word(self.chip + 4)) != (MAGIC, VERSION):
            raise FlowError(f"{path} is not a chip database of version {VERSION}")
        # Names are numbered. The first few are compiled into nextpnr and the rest are listed here.
        table = self.follow(self.chip + CHIP_NAMES)
        self.first_listed_name, self.name_list = self.word(table), table + 4
        self.name_addresses = [self.follow(item) for item in self.items(self.name_list, 4)]

    def word(self, address: int) -> int:
        return int.from_bytes(self.data[address : address + 4], "little", signed=True)

    def follow(self, address: int) -> int:
        return address + self.word(address)

    def slice_at(self, address: int) -> tuple[_Pointer, int]:
        return _Pointer(self.follow(address)), self.word(address + 4)

    def items(self, address: int, size: int) -> range:
        start, length = self.slice_at(address)
        return range(start, start + size * length, size)

    def name(self, number: int) -> str:
        if number < self.first_listed_name:
            return ""
        start = self.name_addresses[number - self.first_listed_name]
        return self.data[start : self.data.index(0, start)].decode()

    def append(self, records: Sequence[_Record]) -> tuple[_Pointer, int]:
        """Gives the slice of the records."""
        self.data += bytes(-len(self.data) % 4)
        start = len(self.data)
        for record in records:
            for item in record:
                word = item - len(self.data) if isinstance(item, _Pointer) else item
                self.data += struct.pack("<i", word)
        return _Pointer(start), len(records)

    def replace_slice(self, address: int, records: Sequence[_Record]) -> None:
        start, length = self.append(records)
        struct.pack_into("<ii", self.data, address, start - address, length)

    def add_name(self, name: str) -> int:
        self.name_addresses.append(len(self.data))
        self.data += name.encode() + b"\0"
        self.replace_slice(self.name_list, [[_Pointer(start)] for start in self.name_addresses])
        return self.first_listed_name + len(self.name_addresses) - 1

    def pins(self, site: str) -> dict[int, str]:
        """The pins of a site's primitive. A compiled-in name is known by its pin's wire."""
        elements = [
            (self.items(bel + BEL_PINS, BEL_PIN_SIZE), tile_type)
            for tile_type in self.items(self.chip + CHIP_TILE_TYPES, TILE_TYPE_SIZE)
            for bel in self.items(tile_type + TILE_TYPE_BELS, BEL_SIZE)
            if self.name(self.word(bel)).startswith(site)
        ]
        pins, tile_type = max(elements, key=lambda element: len(element[0]))
        wires = self.items(tile_type + TILE_TYPE_WIRES, WIRE_SIZE)
        return {
            self.word(pin): self.name(self.word(pin))
            or re.sub(r".*\.|INV_OUT$", "", self.name(self.word(wires[self.word(pin + 4)])))
            for pin in pins
        }


def _corners(ns: float) -> list[int]:
    return [round(ns * 1000)] * 4


def _pin_records(database: _Database, arcs: Arcs) -> Iterator[_Record]:
    # nextpnr searches each table by name number.
    pins = dict(sorted(database.pins(SITE_OF_KIND[arcs.kind]).items()))
    ports = {number: arcs.port_of(pin) for number, pin in pins.items()}
    clocks = [number for number, pin in pins.items() if arcs.is_clock(pin)]
    for number, port in ports.items():
        inputs = arcs.through.get(port, {})
        through = [
            [other, *_corners(inputs[ports[other]])] for other in pins if ports[other] in inputs
        ]
        setup, clock_to_out = arcs.setup.get(port, 0), arcs.clock_to_out.get(port, 0)
        registered = [
            [clock, RISING_EDGE, *_corners(setup), *_corners(0), *_corners(clock_to_out)]
            for clock in clocks
            # A PS7 pin shares the name of its interface with its clock.
            if (setup or clock_to_out) and port.startswith(re.sub("A?CLK$", "", ports[clock]))
        ]
        if through or registered or number in clocks:
            flags = PIN_IS_CLOCK if number in clocks else 0
            yield [number, flags, *database.append(through), *database.append(registered)]


def _mend_block_ram_clocks(database: _Database, table: int) -> None:
    """Packing splits each clock pin of a RAMB36 into a lower and an upper one. The arcs of its data
    still name the whole pin, so nextpnr finds no clock for them and times no such path."""
    names = database.pins("RAMB36_X0Y0") | database.pins("RAMB18_X0Y")
    numbers = {name: number for number, name in names.items()}
    lower = {numbers[clock]: numbers[f"{clock}L"] for clock in ("CLKARDCLK", "CLKBWRCLK")}
    arcs = [
        arc
        for cell in database.items(table, CELL_TIMING_SIZE)
        if database.name(database.word(cell)).startswith("RAMB36")
        for pin in database.items(cell + CELL_PINS, PIN_TIMING_SIZE)
        for arc in database.items(pin + PIN_REGISTERED_ARCS, REGISTERED_ARC_SIZE)
    ]
    for arc in arcs:
        clock = database.word(arc)
        struct.pack_into("<i", database.data, arc, lower.get(clock, clock))


def _close_address_cascades(database: _Database) -> None:
    """A block RAM can pass its address to the next. The router takes that for a short cut, but a
    column of them in a row is far slower than the general wires."""
    for tile_type in database.items(database.chip + CHIP_TILE_TYPES, TILE_TYPE_SIZE):
        for wire in database.items(tile_type + TILE_TYPE_WIRES, WIRE_SIZE):
            if re.match(r"BRAM_CASC\w+_ADDR", database.name(database.word(wire))):
                for pips in (WIRE_PIPS_IN, WIRE_PIPS_OUT):
                    struct.pack_into("<i", database.data, wire + pips + 4, 0)


def hasten_resets(path: Path, ns: float) -> None:
    """Gives each flip-flop's synchronous reset that setup time, in a copy of the database."""
    database = _Database(path)
    table = database.follow(database.chip + CHIP_SPEED_GRADES) + SPEED_GRADE_CELLS
    pins = database.pins("SLICE_X0Y0.AFF")
    for cell in database.items(table, CELL_TIMING_SIZE):
        timed = {database.word(x): x for x in database.items(cell + CELL_PINS, PIN_TIMING_SIZE)}
        if timed.keys() == pins.keys():
            [reset] = (timed[number] for number, name in pins.items() if name.startswith("SR"))
            for arc in database.items(reset + PIN_REGISTERED_ARCS, REGISTERED_ARC_SIZE):
                struct.pack_into("<4i", database.data, arc + ARC_SETUP, *_corners(ns))
    path.write_bytes(database.data)


def write_with_arcs(original: Path, copy: Path, arcs_by_new_type: Mapping[str, Arcs]) -> None:
    """The types must be names that nextpnr does not know yet."""
    database = _Database(original)
    table = database.follow(database.chip + CHIP_SPEED_GRADES) + SPEED_GRADE_CELLS
    _mend_block_ram_clocks(database, table)
    _close_address_cascades(database)
    cells: list[_Record] = [
        [database.word(cell), *database.slice_at(cell + CELL_PINS)]
        for cell in database.items(table, CELL_TIMING_SIZE)
    ]
    for cell_type, arcs in arcs_by_new_type.items():
        pins = database.append(list(_pin_records(database, arcs)))
        cells.append([database.add_name(cell_type), *pins])
    database.replace_slice(table, cells)
    copy.write_bytes(database.data)
