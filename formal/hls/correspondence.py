"""Guess from simulation what each register holds in each cycle of an operation. Not trusted."""

from collections import defaultdict
from itertools import accumulate, groupby, pairwise

from evidence import Unknown
from extracted.frontend.flatten import assignments
from extracted.frontend.program import Constant, Function, Operand, Variable
from formal.hls.lemmas import Fact, Schedule
from formal.hls.machine import Machine
from formal.hls.simulation import Run, Trace

# One bit's value in each run, as text.
type Signature = str
# What a register, while it shows these signatures, turned out not to hold.
type Rejected = defaultdict[tuple[int, tuple[Signature, ...]], set[Operand]]


def _signatures(rows: list[str]) -> list[Signature]:
    text, width = "".join(rows), len(rows[0])
    return [text[bit::width] for bit in range(width)]


def _varies(bit: Signature) -> bool:
    return "0" in bit and "1" in bit


def _constant_facts(bits: tuple[Signature, ...], chosen: set[int]) -> list[Fact]:
    facts = []
    for is_chosen, group in groupby(range(len(bits)), chosen.__contains__):
        if is_chosen:
            places = list(group)
            number = int("".join(bits[i][0] for i in reversed(places)), 2)
            facts.append(Fact(places[0], len(places), Constant(number, len(places)), 0))
    return facts


class _Values:
    """The C's variables in the same runs, indexed by the signatures of their bits."""

    def __init__(self, flat: Function, runs: list[Run]) -> None:
        self.bits: dict[Variable, list[Signature]] = {}
        self.places: dict[Signature, list[tuple[Variable, int]]] = defaultdict(list)
        for x in [*flat.inputs.values(), *(step.target for step in assignments(flat))]:
            self.bits[x] = _signatures([f"{run.values[x]:0{x.width}b}"[::-1] for run in runs])
            for place, signature in enumerate(self.bits[x]):
                self.places[signature].append((x, place))

    def _stretch(
        self, bits: tuple[Signature, ...], at: int, floor: int, x: Variable, place: int
    ) -> Fact:
        """As far as the register's bits agree with those of `x` around one that does."""
        own, shift = self.bits[x], place - at
        low = high = at
        while low > floor and low + shift > 0 and bits[low - 1] == own[low - 1 + shift]:
            low -= 1
        while high < len(bits) and high + shift < x.width and bits[high] == own[high + shift]:
            high += 1
        return Fact(low, high - low, x, low + shift)

    def explain(self, bits: tuple[Signature, ...], excluded: set[Operand]) -> list[Fact]:
        """The longest match wins, and of equal ones that which the C computes first."""
        facts: list[Fact] = []
        floor = 0
        for at, signature in enumerate(bits):
            places = self.places.get(signature, []) if at >= floor and _varies(signature) else []
            if matches := [
                self._stretch(bits, at, floor, x, i) for x, i in places if x not in excluded
            ]:
                facts.append(max(matches, key=lambda fact: fact.width))
                floor = facts[-1].low + facts[-1].width
        return facts


def _steady(bits: tuple[Signature, ...]) -> set[int]:
    return {i for i, signature in enumerate(bits) if not _varies(signature)}


class Correspondence:
    """A guess that can be corrected: signatures agree by chance where a carry is rare."""

    def __init__(self, machine: Machine, flat: Function, trace: Trace, rejected: Rejected) -> None:
        latency, *others = sorted({len(run.states) - 1 for run in trace.runs})
        if others:
            raise Unknown(f"ap_done comes after {latency} to {others[-1]} cycles")
        ends = list(accumulate((register.width for register in machine.registers), initial=0))
        states = [[run.states[cycle] for run in trace.runs] for cycle in range(1, latency + 1)]
        self._cycles = [
            [tuple(bits[low:high]) for low, high in pairwise(ends)]
            for bits in map(_signatures, [trace.resting, *states])
        ]
        self._values = _Values(flat, trace.runs)
        self._rejected = rejected

    def _facts(self, cycle: int, register: int) -> list[Fact]:
        bits = self._cycles[cycle][register]
        rejected = self._rejected[register, bits]
        facts = self._values.explain(bits, rejected) if cycle else []
        rest = set(range(len(bits))) - {i for x in facts for i in range(x.low, x.low + x.width)}
        constant = rest & _steady(bits)
        if cycle and constant != rest:
            # Beside bits that nothing explains, a steady bit is more likely rare than constant.
            at_rest = self._facts(0, register)
            constant &= {i for x in at_rest for i in range(x.low, x.low + x.width)}
        return facts + [x for x in _constant_facts(bits, constant) if x.source not in rejected]

    def schedule(self) -> Schedule:
        return [
            {i: facts for i in range(len(registers)) if (facts := self._facts(cycle, i))}
            for cycle, registers in enumerate(self._cycles)
        ]

    def reject(self, cycle: int, register: int) -> None:
        facts = self._facts(cycle, register)
        self._rejected[register, self._cycles[cycle][register]] |= {x.source for x in facts}


def guess_together(machine: Machine, flat: Function, traces: list[Trace]) -> list[Correspondence]:
    """One for each trace. They share their guess at the resting state, and its corrections."""
    resting = [state for trace in traces for state in trace.resting]
    rejected: Rejected = defaultdict(set)
    return [Correspondence(machine, flat, Trace(x.runs, resting), rejected) for x in traces]
