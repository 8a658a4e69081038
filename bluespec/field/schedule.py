"""Give each sum and product a cycle, and each product a multiplier. None of this is trusted.

It is list scheduling. A sum takes the first cycle in which its operands arrive early enough, and a
free multiplier takes the waiting column with the longest way still to go. Other logic has no cycle
of its own: it follows whatever feeds it.

Every sum and product is computed once, and kept whole. The proof can then tell from simulation
alone which of the C's values each register holds.
"""

from dataclasses import dataclass, field

from bluespec.field.dataflow import ADDER, LOGIC, Dataflow
from extracted.columns import is_by_constant
from extracted.frontend.program import Operand
from extracted.frontend.reader import UnsupportedC

# What logic may take of a 10 ns cycle, in picoseconds. The rest is for registers and long wires.
CYCLE = 7600
# The multiplexer that brings a factor to a multiplier.
CHOICE = 3 * LOGIC
# From a product's factors to its sum, in cycles: see src/Multiplier.bsv.
LATENCY = 2


@dataclass
class Multiplier:
    """Products by constants wait for carries, so they get one of their own."""

    is_for_constants: bool
    starts: dict[Operand, int] = field(default_factory=dict)
    """The cycle in which it takes the first product of each of its columns."""
    free_from: int = 0


class Schedule:
    """`cycles` says when each sum, column and test is computed. The outputs are right in `last`."""

    def __init__(self, flow: Dataflow, multipliers: int) -> None:
        self.flow = flow
        self.multipliers = [Multiplier(i == multipliers - 1) for i in range(multipliers)]
        self.cycles: dict[Operand, int] = {}
        self._urgency = self._ways_to_go()
        cycle = 0
        while True:
            placed = len(self.cycles)
            arrivals = self._place_logic(cycle)
            if all(x in arrivals or x not in flow.steps for x in flow.outputs.values()):
                break
            self._start_columns(cycle, arrivals)
            if placed == len(self.cycles) and cycle > max(self.cycles.values(), default=-1):
                raise UnsupportedC("some logic between two sums is too deep for one cycle")
            cycle += 1
        self.last = cycle
        self.multipliers = [x for x in self.multipliers if x.starts]

    def _ways_to_go(self) -> dict[Operand, int]:
        """From each value's sources to the outputs, were there multipliers enough."""
        flow = self.flow
        after = dict.fromkeys(flow.steps, 0)
        ways: dict[Operand, int] = {}
        for x in reversed(flow.steps):
            for source in flow.sources(x):
                own = len(flow.columns[x]) * CYCLE if x in flow.columns else flow.delay(x, source)
                ways[x] = max(ways.get(x, 0), after[x] + own)
                after[source] = max(after.get(source, 0), after[x] + own)
        return ways

    def _takes_a_cycle(self, x: Operand) -> bool:
        """A word's test is slow, and cheap to keep. A flag's is never kept: the proof would take
        it for a bit of the sum that it came from, which is all that simulation can show."""
        return self.flow.is_wide_test(x) or self.flow.is_adder(x)

    def _place_logic(self, cycle: int) -> dict[Operand, int]:
        """Gives the time within this cycle at which each value that can be had in it arrives."""
        flow = self.flow
        arrivals: dict[Operand, int] = {}
        for x in flow.steps:
            if self.cycles.get(x, cycle) < cycle:
                arrivals[x] = 0
            elif x in flow.columns:
                if self.cycles.get(x) == cycle:
                    # A lone product comes from far off, and a longer column through an adder too.
                    arrivals[x] = ADDER if len(flow.columns[x]) == 1 else CYCLE
            elif all(y in arrivals or y not in flow.steps for y in flow.sources(x)):
                time = max(arrivals.get(y, 0) + flow.delay(x, y) for y in flow.sources(x))
                if time <= CYCLE:
                    arrivals[x] = time
                    if self._takes_a_cycle(x):
                        self.cycles[x] = cycle
        return arrivals

    def _start_columns(self, cycle: int, arrivals: dict[Operand, int]) -> None:
        flow = self.flow
        waiting = [
            x
            for x in flow.steps
            if x in flow.columns
            and x not in self.cycles
            and all(
                arrivals.get(y, CYCLE) + CHOICE <= CYCLE for y in flow.sources(x) if y in flow.steps
            )
        ]
        for x in sorted(waiting, key=lambda x: -self._urgency[x]):
            products = flow.columns[x]
            for multiplier in self.multipliers:
                suits = multiplier.is_for_constants == is_by_constant(products[0])
                if suits and multiplier.free_from <= cycle:
                    multiplier.starts[x] = cycle
                    multiplier.free_from = cycle + len(products)
                    self.cycles[x] = multiplier.free_from - 1 + LATENCY
                    break
