"""The parity guards fire. docs/faults.md says what that covers."""

from functools import cached_property, partial
from pathlib import Path

from bluespec import engines
from bluespec.memories import parity
from bluespec.regmap import REGISTERS
from evidence import Check, Claim, Finding
from evidence.bugs import Trial, planted
from extracted.curves import Curve
from extracted.each_curve import for_each_curve, some_bugs
from formal import sby
from formal.alarm import harness
from formal.alarm.bugs import planted_bugs
from formal.isolation.design import Design
from formal.isolation.switched import covers_in, trials_in


def proofs(curve: Curve, _: Path) -> list[sby.Job]:
    return harness.proofs(Design.read(curve))


class Proof:
    def __init__(self, curve: Curve, work: Path) -> None:
        self.design, self.work = Design.read(curve), work
        self.planted = some_bugs(curve, planted_bugs(harness.guarded_words(self.design)))

    def prove(self) -> Finding:
        """A flip makes a memory's word odd only if it was even."""
        return sby.decide(harness.proofs(self.design), "prove", self.work) & parity(
            self.design.verilog
        )

    @cached_property
    def _search(self) -> sby.Run:
        job = harness.search(self.design, self.planted)
        return job, sby.run(job, "cover", self.work)

    def cover(self) -> Finding:
        return covers_in([self._search])

    def bugs(self) -> list[Trial]:
        return trials_in(self.planted, *self._search)


_ALARM = Claim(
    "formal.alarm",
    "The alarm rises one cycle after a guarded control register flips, or a command meets a flip "
    "in itself or in its slots' flags; two after a result flips, or the engine takes a damaged "
    "key, KEY, DIGEST or ENTROPY; and three after it reads a damaged word of the microcode, the "
    "table or the constants, or fetches from a damaged place. It has no other cause, and lasts "
    "until the operands are dropped. Once a command has used a damaged word or met the alarm, it "
    "changes no slot, shows no result, and shows no outcome but FAULT. A result can be read wrong "
    "only in the very cycle in which it flips. Damage to a staged key stays visible in the slot "
    "that loads it.",
    Proof.prove,
    "Unbounded time from the first reset, from any power-up state, with any bus accesses, aborts "
    "and resets. Between two resets one bit of a guarded register, or of its parity, flips in any "
    "cycle. Any number of the memories' words have one flipped bit each. Damage that is "
    "overwritten or dropped unused raises no alarm, and the registers show flags unchecked.",
    "Each read of a memory gives any word, and is damaged if its parity is odd; a script checks "
    "that the stored words are even. All that the engine's units compute is arbitrary.",
    reach="proved",
    link="isolation",
    gaps=["G7"],
    summary="A command that uses a guarded word with a flipped bit ends in FAULT, and releases "
    "nothing.",
)
_SEARCH = (
    "SymbiYosys with Bitwuzla: a bounded search from any undamaged state that the proved "
    "invariants allow."
)
_COVERS = Claim(
    "sanity.alarm.covers",
    "A flip in each kind of guarded word, and one in a parity bit, raises the alarm with no other "
    "damage, and the bus reads FAULT.",
    Proof.cover,
    "One trace for each cover.",
    method=_SEARCH,
)
_BUGS = planted(
    "sanity.alarm.bugs",
    "Each guard that is disconnected, and each bar that comes too late, breaks the rule that "
    "should notice.",
    Proof.bugs,
    _SEARCH,
)


def _check(curve: Curve) -> Check:
    return Check(
        __name__,
        "equiv-alarm",
        partial(Proof, curve),
        [_ALARM],
        [_COVERS],
        [_BUGS],
        method="SymbiYosys with Bitwuzla: induction.",
        tools=sby.TOOLS,
        trust=sby.TRUST,
        inputs=engines.patterns(curve),
        specification=[REGISTERS],
        goals=["equiv"],
        work=Path("build/equiv/alarm"),
    )


CHECKS = for_each_curve(lambda curve: [_check(curve)])
