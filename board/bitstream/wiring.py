"""What drives a wire, found by walking the FASM's switches backwards through the die's wiring."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Set
from functools import cache

from board.bitstream import database
from board.bitstream.database import Part
from board.flow import FlowError
from evidence.files import read_json

type Wire = tuple[str, str]  # a tile, and a name in it
type Settings = Mapping[str, Set[tuple[str, int]]]  # each tile's features, by name and bit
# A constant, "0" or "1", or else the pins of sites on the far end. With none, nothing drives it.
type Source = str | frozenset[Wire]

CONSTANTS = {
    **dict.fromkeys(("GND_WIRE", "DSP_GND_L", "DSP_GND_R"), "0"),
    **dict.fromkeys(("VCC_WIRE", "DSP_VCC_L", "DSP_VCC_R"), "1"),
}
# A logic tile's slices, by the letters in their wires' names.
SLICES = {"L": "SLICEL_X1", "LL": "SLICEL_X0", "M": "SLICEM_X0"}


@cache
def sites(tile_type: str) -> list[tuple[str, dict[str, str]]]:
    """Each site's type, and the wire of each of its pins."""
    return [
        (site["type"], {name: pin["wire"] for name, pin in site["site_pins"].items() if pin})
        for site in read_json(database.folder() / f"tile_type_{tile_type}.json")["sites"]
    ]


@cache
def _pin_wires(tile_type: str) -> set[str]:
    return {wire for _, pins in sites(tile_type) for wire in pins.values()}


@cache
def _resting_switches(tile_type: str) -> dict[str, str]:
    """The source of each wire that has one while no bit is set."""
    names = [name for name, kind in database.pseudo_pips(tile_type).items() if kind != "hint"]
    names += [name for (name, _), bits in database.encodings(tile_type).items() if not bits.ones]
    return {sink: source for sink, _, source in (name.partition(".") for name in names)}


class Die:
    """The fixed wiring between tiles."""

    def __init__(self, part: Part) -> None:
        self.tiles = part.tiles
        self.tile_at = {(tile["grid_x"], tile["grid_y"]): name for name, tile in part.tiles.items()}
        self._joins: defaultdict[tuple[str, str], list[tuple[int, int, str, str]]]
        self._joins = defaultdict(list)
        self._nodes: dict[Wire, frozenset[Wire]] = {}
        for join in json.loads((part.die / "tileconn.json").read_bytes()):
            (dx, dy), (first, second) = join["grid_deltas"], join["tile_types"]
            for near, far in join["wire_pairs"]:
                self._joins[first, near].append((dx, dy, second, far))
                self._joins[second, far].append((-dx, -dy, first, near))

    def type_of(self, tile: str) -> str:
        tile_type: str = self.tiles[tile]["type"]
        return tile_type

    def node(self, wire: Wire) -> frozenset[Wire]:
        """The wires that are the same piece of metal."""
        if wire not in self._nodes:
            found, waiting = {wire}, [wire]
            while waiting:
                tile, name = waiting.pop()
                here = self.tiles[tile]
                for dx, dy, tile_type, far in self._joins.get((here["type"], name), ()):
                    other = self.tile_at.get((here["grid_x"] + dx, here["grid_y"] + dy))
                    if other and self.type_of(other) == tile_type and (other, far) not in found:
                        found.add((other, far))
                        waiting.append((other, far))
            self._nodes |= dict.fromkeys(found, frozenset(found))
        return self._nodes[wire]


class Wiring:
    def __init__(self, die: Die, settings: Settings) -> None:
        self.die, self.settings = die, settings
        self._switches: dict[str, dict[str, list[str]]] = {}

    def _chosen(self, tile: str) -> dict[str, list[str]]:
        """A switch is named SINK.SOURCE. Other features have no wire's name before their dot."""
        if tile not in self._switches:
            self._switches[tile] = {}
            for name, _ in self.settings.get(tile, ()):
                sink, _, source = name.partition(".")
                self._switches[tile].setdefault(sink, []).append(source)
        return self._switches[tile]

    def _driver(self, node: Set[Wire]) -> Wire | None:
        drivers = {
            (tile, source) for tile, name in node for source in self._chosen(tile).get(name, ())
        } or {
            (tile, source)
            for tile, name in node
            if (source := _resting_switches(self.die.type_of(tile)).get(name))
        }
        if len({self.die.node(driver) for driver in drivers}) > 1:
            raise FlowError(f"{'.'.join(min(node))} has several drivers: {sorted(drivers)}")
        return min(drivers, default=None)

    def _passed_on(self, output: Wire) -> Wire | None:
        """If the wire is the output of a LUT that only copies one input, that input."""
        tile, name = output
        if not (match := re.fullmatch(r"CLBL[LM]_(LL?|M)_([A-D])", name)):
            return None
        lut = f"{SLICES[match[1]]}.{match[2]}LUT."
        found = {feature for feature in self.settings.get(tile, ()) if feature[0].startswith(lut)}
        for i in range(6):
            if found == {(f"{lut}INIT", row) for row in range(64) if row >> i & 1}:
                return tile, f"{name}{i + 1}"
        return None

    def source(self, pin: Wire) -> Source:
        wire, passed = pin, {pin}
        while driver := self._driver(self.die.node(wire)):
            if driver[1] in CONSTANTS:
                return CONSTANTS[driver[1]]
            if driver in passed:
                raise FlowError(f"the route to {'.'.join(pin)} is a loop")
            passed.add(wire := driver)
        # The router may take a constant through a spare LUT.
        if (lut_input := self._passed_on(wire)) and isinstance(far := self.source(lut_input), str):
            return far
        ends = self.die.node(wire) - {pin}
        return frozenset(end for end in ends if end[1] in _pin_wires(self.die.type_of(end[0])))
