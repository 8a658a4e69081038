"""Whether the FASM configures each DSP and block RAM as the netlist asks.

Of nextpnr's results this takes only where each block was placed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from board.bitstream import block_ram, database, dsp
from board.bitstream.block import Block, Expected, Input, Net
from board.bitstream.fasm import Feature
from board.bitstream.wiring import Die, Settings, Wire, Wiring
from board.flow import FlowError
from board.flow.netlist import Netlist, bits_of

MODELS = {"DSP48E1": dsp.expected, "RAMB18E1": block_ram.expected, "RAMB36E1": block_ram.expected}
# Every feature of a block starts with one of these. The last two turn a block RAM into a FIFO.
BLOCK_FEATURES = ("DSP48.", "RAMB18_", "RAMB36.", "EN_SYN", "FIRST_WORD_FALL_THROUGH")
# An inverter is judged with its pin's source. That of an unconnected pin does not matter.
INVERTER = re.compile(r"\.Z(IS|INV)_")
MISMATCHES_SHOWN = 10


def by_tile(features: Iterable[Feature]) -> dict[str, set[tuple[str, int]]]:
    settings = defaultdict(set)
    for feature in features:
        settings[feature.tile].add((feature.name, feature.bit))
    return dict(settings)


def placed_blocks(netlist: Netlist, sites: Mapping[str, str], die: Die) -> Iterator[Block]:
    read = {net for cell in netlist.cells.values() for net in bits_of(cell, "input")}
    for name, cell in netlist.cells_of(*MODELS).items():
        site = re.match(r"X(\d+)Y(\d+)/\w+_X0Y([01])\.", sites.get(name, ""))
        if site is None:
            raise FlowError(f"{name} ({cell['type']}) was not placed")
        tile = die.tile_at[int(site[1]), int(site[2])]
        ports, directions = cell["connections"].items(), cell["port_directions"]
        defaults = netlist.modules[cell["type"]]["parameter_default_values"]
        yield Block(
            name=name,
            primitive=cell["type"],
            tile=tile,
            tile_type=die.type_of(tile),
            half=int(site[3]),
            parameters=defaults | cell["parameters"],
            inputs={port: nets for port, nets in ports if directions[port] == "input"},
            outputs={
                port: nets
                for port, nets in ports
                if directions[port] == "output" and not read.isdisjoint(nets)
            },
        )


def _expected(block: Block) -> Expected:
    try:
        return MODELS[block.primitive](block)
    except FlowError as error:
        raise FlowError(f"{block.name}: {error}") from None


def _input_fault(pin: Input, tile: str, wiring: Wiring, starts: Mapping[Net, Wire]) -> str | None:
    source = wiring.source((tile, pin.wire))
    inverts = pin.bypass is not None and pin.bypass not in wiring.settings.get(tile, ())
    if not source:
        return "is not driven"
    if isinstance(pin.net, str):
        wanted = int(pin.net) ^ pin.inverted
        if not isinstance(source, str) or int(source) ^ inverts != wanted:
            return f"is not the constant {wanted}"
    elif isinstance(source, str):
        return "is a constant, and should be a signal"
    elif inverts != pin.inverted:
        return "has the wrong polarity"
    elif pin.net in starts and starts[pin.net] not in source:
        return f"does not come from {'.'.join(starts[pin.net])}"
    return None


class Agreement:
    def __init__(self, blocks: list[Block], die: Die) -> None:
        self.die = die
        self.blocks = [(block, _expected(block)) for block in blocks]
        self.starts = {
            net: (block.tile, wire)
            for block, expected in self.blocks
            for net, wire in expected.outputs.items()
        }

    def _mismatches(self, tile: str, wiring: Wiring) -> Iterator[str]:
        here = [expected for block, expected in self.blocks if block.tile == tile]
        wanted = {feature for expected in here for feature in expected.features}
        table = database.encodings(self.die.type_of(tile))
        found = {
            (name, bit)
            for name, bit in wiring.settings.get(tile, ())
            if name.startswith(BLOCK_FEATURES) and not INVERTER.search(name)
            # A feature that sets no bit only names the default.
            if (name, bit) not in table or table[name, bit].ones
        }
        for feature in sorted(wanted ^ found):
            yield f"{Feature(tile, *feature)} should be {'on' if feature in wanted else 'off'}"
        for pin in (pin for expected in here for pin in expected.inputs if pin.net != "x"):
            if fault := _input_fault(pin, tile, wiring, self.starts):
                yield f"{tile}.{pin.wire} {fault}"

    def check(self, settings: Settings, only_tile: str | None = None) -> dict[str, int]:
        """Gives counts of what was compared."""
        wiring = Wiring(self.die, settings)
        tiles = {block.tile for block, _ in self.blocks}
        tiles |= {tile for tile in settings if tile.startswith(("DSP_", "BRAM_"))}
        faults = [
            fault
            for tile in ([only_tile] if only_tile else sorted(tiles))
            for fault in self._mismatches(tile, wiring)
        ]
        if faults:
            heading = f"the FASM differs from the netlist in {len(faults)} places:"
            raise FlowError("\n".join([heading, *faults[:MISMATCHES_SHOWN]]))
        return Counter(block.primitive for block, _ in self.blocks) | Counter(
            features=sum(len(expected.features) for _, expected in self.blocks),
            inputs=sum(len(expected.inputs) for _, expected in self.blocks),
        )
