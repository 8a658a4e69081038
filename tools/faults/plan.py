"""Chooses the flips. Drawn evenly from all bits, nearly every one would fall in an idle word."""

from collections.abc import Callable, Sequence
from random import Random

from bluespec.regmap import Command
from extracted.curves import Curve
from tools.faults.bench import Call, Flip, Transcript
from tools.faults.state import Element

SLOTS = 4
# The operands are written, the outputs given and the results read this close to a change of phase.
NEAR_CYCLES = 72
# A sweep takes each register up to an instruction's width, this close to a change of phase.
SWEEP_WIDTH, SWEEP_CYCLES = 37, 3
PHASE = "rg_phase"
INSTRUCTIONS = "engine.rg_reading", "engine.rg_executing"
# The bus's own registers hold a transfer, and the core cannot know what the host meant it to be.
BUS_PREFIX = "bus_"


def draw_call(random: Random, curve: Curve, command: Command, *, checked: bool) -> Call:
    filled = SLOTS - (command.slot == "derives")
    keys = tuple(random.randbytes(32) * (slot < filled) for slot in range(SLOTS))
    slot, digest, entropy = random.randrange(filled), random.randbytes(32), random.randbytes(32)
    return Call(curve, command, checked, keys, slot, digest, entropy, random.randrange(1, curve.n))


def _address(memory: Element) -> str:
    scope, _, _ = memory.name.rpartition(".")
    return f"{scope}.address"


def watched(state: Sequence[Element]) -> list[str]:
    """The signals that a `Planner` needs in its survey."""
    return [PHASE, *(_address(element) for element in state if element.is_memory)]


class Planner:
    """`survey` is of the same call, with no flip."""

    def __init__(self, state: Sequence[Element], survey: Transcript, random: Random) -> None:
        self.survey, self.random = survey, random
        self.registers = [element for element in state if not element.is_memory]
        self.memories = [element for element in state if element.is_memory]
        self.phase_changes = sorted({*survey.changes[PHASE]} - {0})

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

    def _instruction(self) -> Flip:
        """These can put a right value in a wrong place, which no flip of the data does."""
        return self._flip(self.random.choice([x for x in self.registers if x.name in INSTRUCTIONS]))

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
            ("an instruction on its way", self._instruction),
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
