"""Chooses the flips. Drawn evenly from all bits, nearly every one would fall in an idle word."""

from collections.abc import Callable, Sequence
from random import Random

from tools.faults.bench import Flip, Signing, Transcript
from tools.faults.state import Element

SLOTS = 4
# The operands are written, the outputs given and the results read this close to a change of phase.
NEAR_CYCLES = 72
# A sweep takes each register up to an instruction's width, this close to a change of phase.
SWEEP_WIDTH, SWEEP_CYCLES = 37, 3
PHASE, RUN = "rg_phase", "rg_run"
# The bus's own registers hold a transfer, and the core cannot know what the host meant it to be.
BUS_PREFIX = "bus_"


def draw_signing(random: Random, *, checked: bool, with_entropy: bool) -> Signing:
    keys = tuple(random.randbytes(32) for _ in range(SLOTS))
    slot, digest, entropy = random.randrange(SLOTS), random.randbytes(32), random.randbytes(32)
    return Signing(checked, keys, slot, digest, entropy if with_entropy else None)


def _address(memory: Element) -> str:
    scope, _, _ = memory.name.rpartition(".")
    return f"{scope}.address"


def watched(state: Sequence[Element]) -> list[str]:
    """The signals that a `Planner` needs in its survey."""
    return [PHASE, RUN, *(_address(element) for element in state if element.is_memory)]


class Planner:
    """`survey` is of the same signing, with no flip."""

    def __init__(self, state: Sequence[Element], survey: Transcript, random: Random) -> None:
        self.survey, self.random = survey, random
        self.registers = [element for element in state if not element.is_memory]
        self.memories = [element for element in state if element.is_memory]
        self.phase_changes = sorted({*survey.changes[PHASE], *survey.changes[RUN]} - {0})

    def cycles(self, element: Element, near: int | None = None) -> Sequence[int]:
        """The whole call of the driver; for the bus's registers, the time that the core is busy."""
        whole = range(self.survey.fault_free.cycles)
        busy = range(self.phase_changes[0], self.phase_changes[-1])
        span = busy if element.name.startswith(BUS_PREFIX) else whole
        if near is None:
            return span
        close = {x + offset for x in self.phase_changes for offset in range(-near, near + 1)}
        return sorted(cycle for cycle in close if cycle in span)

    def _flip(self, element: Element, word: int = 0, near: int | None = None) -> Flip:
        cycle = self.random.choice(self.cycles(element, near))
        return Flip(cycle, element.name, word, self.random.randrange(element.width))

    def _any_flip_flop(self) -> Flip:
        return self._flip(self.random.choices(self.registers, [x.width for x in self.registers])[0])

    def _any_register(self) -> Flip:
        return self._flip(self.random.choice(self.registers))

    def _near_a_change(self) -> Flip:
        return self._flip(self.random.choice(self.registers), near=NEAR_CYCLES)

    def _word_in_use(self) -> Flip:
        memory = self.random.choice(self.memories)
        addressed = sorted(set(self.survey.changes[_address(memory)].values()))
        return self._flip(memory, self.random.choice(addressed))

    def _any_word(self) -> Flip:
        memory = self.random.choices(self.memories, [x.words for x in self.memories])[0]
        return self._flip(memory, self.random.randrange(memory.words))

    def sample(self, count: int) -> list[tuple[Flip, str]]:
        """Each flip with its stratum. The strata take turns."""
        strata: list[tuple[str, Callable[[], Flip]]] = [
            ("any flip-flop", self._any_flip_flop),
            ("any register", self._any_register),
            ("any register, near a change of phase", self._near_a_change),
            ("a memory word in use", self._word_in_use),
            ("any memory word", self._any_word),
        ]
        turns = (strata[turn % len(strata)] for turn in range(count))
        return [(draw(), name) for name, draw in turns]

    def sweep(self) -> list[tuple[Flip, str]]:
        return [
            (Flip(cycle, register.name, 0, bit), "every narrow bit at each change of phase")
            for register in self.registers
            if register.width <= SWEEP_WIDTH
            for cycle in self.cycles(register, SWEEP_CYCLES)
            for bit in range(register.width)
        ]
