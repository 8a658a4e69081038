"""Mutants of the field kernel's RTL, from Calyx or from bsc, meet its equivalence proof.

The whole proof takes minutes, so its simulation picks the one lemma that should fail.
"""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from board.cores import Core
from evidence import Refuted, Unknown
from evidence.elaboration import elaborated
from extracted import FOLDER
from extracted.frontend.program import Constant
from formal import sby
from formal.hls.correspondence import guess_together
from formal.hls.field import field_subject
from formal.hls.lemmas import Lemmas, Schedule
from formal.hls.machine import Machine, read_machine
from formal.hls.prover import Prover, Step, steps
from formal.hls.simulation import Run, Trace, simulate
from formal.hls.subject import Subject
from hls import RTL
from tools.mutate import miter
from tools.mutate.c import with_includes
from tools.mutate.mutant import Mutant, read
from tools.mutate.solver import verdict_of
from tools.mutate.trial import Detector, Discarded, Excuse, Steps, Verdict
from tools.mutate.verilog import clocks, require_compiles

KERNEL = "k1_field.c"
FEW_SAMPLES = 4


@cache
def _subject() -> Subject:
    """Only the division of the inputs that Calyx's RTL is proved for."""
    subject = field_subject(with_includes(KERNEL)[0])
    return replace(subject, divisions=subject.divisions[:1])


def _samples() -> list[list[int]]:
    return _subject().divisions[0].cases[0].samples


def _machine(text: str, work: Path) -> Machine:
    return read_machine(
        elaborated({RTL.name: text}), _subject().flat, _subject().parameters, None, work
    )


@cache
def _sound(core: Core, bench: Path) -> tuple[Machine, Schedule]:
    machine = _machine(read(core.datapath_file), bench / core.name)
    trace = simulate(machine, _subject(), _samples())
    return machine, guess_together(machine, _subject().flat, [trace])[0].schedule()


def _first_departure(machine: Machine, schedule: Schedule, run: Run) -> int:
    """The first cycle that does not lead to the next one's invariant, or else the last."""
    for cycle, (state, invariant) in enumerate(zip(run.states[1:], schedule[1:], strict=False)):
        bits = int(state[::-1], 2)
        for number, register in enumerate(machine.registers):
            for fact in invariant.get(number, []):
                x = fact.source
                value = x.number if isinstance(x, Constant) else run.values[x]
                if (bits >> fact.low ^ value >> fact.offset) % 2**fact.width:
                    return cycle
            bits >>= register.width
    return min(len(run.states), len(schedule)) - 1


def _wrong_run(machine: Machine) -> tuple[Run, str] | None:
    for samples in (_samples()[:FEW_SAMPLES], _samples()):
        trace = Trace([], [])
        try:
            simulate(machine, _subject(), samples, trace)
        except (Refuted, Unknown) as error:
            return (trace.runs[-1], str(error).splitlines()[0]) if trace.runs else None
    return None


def _lemma(claim: str, machine: Machine, schedule: Schedule, cycle: int, work: Path) -> Verdict:
    lemmas = steps(Lemmas(machine, _subject().flat, {}), schedule)
    step = next(x for x in lemmas if x.place.startswith(f"cycle {cycle} "))
    objection = Prover(machine, _subject(), work).objection(step)
    return verdict_of(objection, claim) if objection else Verdict("survived")


class _WatchedProver(Prover):
    """Keeps the objections, to tell a counterexample from a timeout."""

    def __init__(self, machine: Machine, work: Path) -> None:
        super().__init__(machine, _subject(), work)
        self.verdicts: set[str] = set()

    def objection(self, step: Step) -> sby.Result | None:
        if result := super().objection(step):
            self.verdicts.add(result.verdict)
        return result


def _whole_proof(rtl: Path, claim: str, tree: Path) -> Verdict:
    prover = _WatchedProver(_machine(read(tree / rtl), tree / "build/model"), tree / "build/equiv")
    try:
        prover.prove()
    except (Refuted, Unknown) as error:
        reason = str(error).splitlines()[0]
        if prover.verdicts == {"fail"}:
            return Verdict("caught", reason, claim, "proof")
        return Verdict("caught" if isinstance(error, Refuted) else "unknown", reason, claim, "test")
    return Verdict("survived")


def _one_lemma(
    core: Core, claim: str, mutated: Machine, cycle: int, symptom: str, tree: Path
) -> Verdict:
    sound, schedule = _sound(core, tree.parent)
    machine = sound if read(tree / core.datapath_file) == read(core.datapath_file) else mutated
    verdict = _lemma(claim, machine, schedule, cycle, tree / "build/equiv")
    return replace(verdict, reason=f"Cycle {cycle}: {verdict.reason} Also, {symptom}.")


def plan(core: Core, claim: str, _: Mutant, tree: Path) -> Steps:
    require_compiles(core, tree)
    yield clocks(core)
    rtl = core.datapath_file
    reads = [rtl, *with_includes(KERNEL), FOLDER / "k1_field.h"]
    sound, schedule = _sound(core, tree.parent)
    try:
        machine = _machine(read(tree / rtl), tree / "build/model")
    except Unknown as error:
        raise Discarded(str(error)) from error
    comparable = machine.registers == sound.registers

    if wrong := _wrong_run(machine):
        cycle = _first_departure(machine, schedule, wrong[0])
        # The schedule is the first guess, which the whole proof corrects in a few cycles.
        if (
            comparable
            and _lemma(claim, sound, schedule, cycle, tree / "build").outcome == "survived"
        ):
            yield Detector(
                f"{core.name}, cycle {cycle}",
                partial(_one_lemma, core, claim, machine, cycle, wrong[1]),
                reads,
            )
    elif comparable:
        scripts = [[f'read_rtlil "{x.verilog.with_suffix(".il")}"'] for x in (sound, machine)]
        yield Excuse(
            "Proved by ABC: every state and input gives the same next state and outputs as "
            "without the change.",
            lambda: miter.equivalent(scripts[0], scripts[1], tree / "build/miter"),
            reads,
            stands_alone=True,
        )
    yield Detector(claim, partial(_whole_proof, rtl, claim), reads)
    yield Excuse("Proved: the mutant still equals the C.")
