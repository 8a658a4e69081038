"""A guess at a netlist's timing before it is placed, to find the logic that is too deep."""

import math
from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter

from board.flow.carry_luts import SHARED_INPUTS
from board.flow.netlist import Bit, Json, Netlist, bits_of, is_lut, output_of

# In ns. A wire is as long as those of the slowest paths are once placed, and a LUT includes one.
WIRE, LUT = 0.72, 0.85
# Into a carry chain, on to its next cell, and from a cell's carry to its sums.
INTO_CHAIN, ALONG_CHAIN, OUT_OF_CHAIN = 0.5, 0.18, 0.35
# By the start of a cell's type. Blocks have few sites, so their wires are longer.
CLOCK_TO_OUT = {"FD": 0.52, "RAMB": 2.75, "RAM": 1.2, "DSP": 0.75}
SETUP = {"FD": WIRE + 0.4, "RAM": WIRE + 1, "DSP": WIRE + 0.6}
SETUP_OF_D = 0.16
# A net with more users than this reaches further, by so much for each doubling.
FEW_USERS, PER_DOUBLING = 16, 0.3


def _by_type(table: dict[str, float], cell: Json) -> float | None:
    return next((ns for start, ns in table.items() if cell["type"].startswith(start)), None)


class Slack:
    """When each net arrives at its users, and when it must, for a period."""

    def __init__(self, netlist: Netlist, period_ns: float) -> None:
        cells = netlist.cells.values()
        self.users = netlist.users()
        self._lut_sizes = {
            output_of(cell): len(bits_of(cell, "input")) for cell in cells if is_lut(cell)
        }
        self.arrives: dict[Bit, float] = defaultdict(lambda: -math.inf)
        self.needed: dict[Bit, float] = defaultdict(lambda: math.inf)
        arcs: dict[Bit, list[tuple[Bit, float]]] = defaultdict(list)
        for cell in cells:
            for source, sink, ns in self._arcs(cell):
                arcs[sink].append((source, ns + self.reach(sink)))
            self._add_ends(cell, period_ns)
        sources = {sink: [source for source, _ in feeding] for sink, feeding in arcs.items()}
        order = list(TopologicalSorter(sources).static_order())
        for sink in order:
            for source, ns in arcs[sink]:
                self.arrives[sink] = max(self.arrives[sink], self.arrives[source] + ns)
        for sink in reversed(order):
            for source, ns in arcs[sink]:
                self.needed[source] = min(self.needed[source], self.needed[sink] - ns)

    def of(self, bit: Bit) -> float:
        return self.needed[bit] - self.arrives[bit]

    def reach(self, bit: Bit) -> float:
        return PER_DOUBLING * math.log2(max(1, self.users[bit] / FEW_USERS))

    def _arcs(self, cell: Json) -> Iterator[tuple[Bit, Bit, float]]:
        pins = cell["connections"]
        if is_lut(cell):
            yield from ((bit, pins["O"][0], LUT) for bit in bits_of(cell, "input"))
        elif cell["type"] == "CARRY4":
            for lane in range(4):
                for output, from_carry in (("O", OUT_OF_CHAIN), ("CO", ALONG_CHAIN)):
                    sink = pins[output][lane]
                    yield pins["CI"][0], sink, from_carry
                    yield pins["CYINIT"][0], sink, WIRE + INTO_CHAIN
                    for bit in [*pins["S"][: lane + 1], *pins["DI"][: lane + (output == "CO")]]:
                        # Any other passes through a LUT of the chain's own slice.
                        is_direct = self._lut_sizes.get(bit, math.inf) <= SHARED_INPUTS
                        yield bit, sink, INTO_CHAIN + (0 if is_direct else LUT)

    def _add_ends(self, cell: Json, period_ns: float) -> None:
        if (ns := _by_type(CLOCK_TO_OUT, cell)) is not None:
            for bit in bits_of(cell, "output"):
                self.arrives[bit] = ns + self.reach(bit)
        if (ns := _by_type(SETUP, cell)) is not None:
            own = cell["connections"]["D"] if cell["type"].startswith("FD") else []
            for bit in bits_of(cell, "input"):
                self.needed[bit] = min(
                    self.needed[bit], period_ns - (SETUP_OF_D if bit in own else ns)
                )
