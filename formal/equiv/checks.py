"""Each arithmetic unit of the Verilog equals the extracted C."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bluespec import b233
from bluespec.engines import path_of
from evidence import Check, Claim, Finding
from evidence.bugs import Bug, Trial, planted, trials
from evidence.elaboration import read_verilog
from extracted import BINARY_FOLDER
from extracted.curves import Curve
from extracted.each_curve import for_each_curve
from extracted.frontend.reader import Source
from extracted.kernels import binary, units
from extracted.kernels.pipeline import Recurrence, Unit
from formal import sby
from formal.equiv import harness
from formal.equiv.bugs import C_FILE, stage_bugs, unit_bugs


def describe_failure(job: sby.Job, result: sby.Result) -> str:
    """Name the stage, and give the counterexample and the waveform."""
    if result.waveform is None or not any("__" in label for label in result.failed):
        return sby.describe(job, result)
    failures = [label.split("__") for label in result.failed if "__" in label]
    differing = {f"{side}_{what}" for _, what in failures for side in ("rtl", "c")}
    shown = [
        f"  {name} = {value:#x}"
        for name, value in sby.final_values(result.waveform).items()
        if name.startswith("given_") or name in differing
    ]
    # The verdict comes last, where a long counterexample cannot push it off the screen.
    verdicts = [f"the Verilog differs from the C at stage {at}: {what}" for at, what in failures]
    places = [f"  waveform: {result.waveform}", f"  log: {result.log}"]
    return "\n".join(["counterexample:", *shown, *verdicts, *places])


@dataclass(frozen=True)
class Subject:
    """A unit, the folder of its C, and its Verilog."""

    unit: Unit | Recurrence
    extracted: Path
    files: list[Path]
    bugs: slice
    """Which of the bugs to plant in the unit, and in each stage."""


def _subjects(curve: Curve) -> list[Subject]:
    """The harnesses are the same for every curve, so only the default one needs all their bugs."""
    bugs = slice(None if curve.is_default else 1)
    return [
        Subject(unit, curve.extracted, [path_of(curve, x) for x in harness.unit_files(unit)], bugs)
        for unit in units(curve)
    ]


class Proof:
    """A unit's stage lemmas, and its refinement of its contract."""

    def __init__(self, subject: Subject, work: Path) -> None:
        self.subject, self.unit, self.work = subject, subject.unit, work
        self.c = Source(subject.extracted / C_FILE)
        self.verilog = read_verilog(*subject.files)
        self.jobs = [make(self.verilog, self.c) for make in harness.job_makers(self.unit)]
        self._search = partial(harness.refinement_job, self.unit, inductive=False)

    def prove(self) -> Finding:
        runs = sby.run_all(self.jobs, "prove", self.work)
        runs[0] = sby.explained(runs[0], lambda: self._search(self.verilog, self.c), self.work)
        return sby.finding(runs, "prove", describe_failure)

    def cover(self) -> Finding:
        return sby.decide([self._search(self.verilog, self.c), *self.jobs[1:]], "cover", self.work)

    def bugs(self) -> list[Trial]:
        of_unit = unit_bugs(self.unit)[self.subject.bugs]
        makers: dict[Bug, harness.MakeJob] = dict.fromkeys(of_unit, self._search)
        for stage in self.unit.stages:
            bugs = stage_bugs(stage, self.verilog[harness.stage_file(stage)])[self.subject.bugs]
            makers |= dict.fromkeys(bugs, partial(harness.stage_job, stage))

        def attempt(bug: Bug, folder: Path) -> list[str]:
            shutil.copytree(self.subject.extracted, folder, dirs_exist_ok=True)
            if bug.file == C_FILE:
                bug.plant_in(folder)
            verilog = self.verilog if bug.file == C_FILE else bug.among(self.verilog)
            return sby.run(makers[bug](verilog, Source(folder / C_FILE)), "bmc", folder).failed

        return trials(makers, attempt, self.work, "{}*")


def proofs(curve: Curve, work: Path) -> list[sby.Job]:
    return [job for subject in _subjects(curve) for job in Proof(subject, work).jobs]


def _statement(unit: Unit | Recurrence) -> str:
    if isinstance(unit, Recurrence):
        return (
            f"t + 1 cycles after its latest start, {harness.unit_file(unit)} shows what the "
            f"extracted C computes by k1_{unit.start.name}, t times k1_{unit.step.name}, and "
            f"k1_{unit.read.name}."
        )
    spacing = f" and no other starts in the {unit.interval - 1} cycles after it"
    return (
        f"{unit.depth} cycles after any start, {harness.unit_file(unit)} raises done with that "
        f"start's tag and the value that k1_{unit.name} in the extracted C computes, provided that "
        f"no reset comes between{spacing * (unit.interval > 1)}. It raises done at no other time."
    )


def _check(
    subject: Subject,
    family: str = "bluespec",
    goal: str = "equiv",
    gaps: Sequence[str] = (),
    whose: str = "Each arithmetic",
) -> Check:
    unit = subject.unit
    claim = Claim(
        f"equiv.{family}.{unit.name}",
        _statement(unit),
        Proof.prove,
        "All operands and modes, any neighbours, any earlier history, unbounded time.",
        "The refinement cuts out each stage and assumes only its lemma.",
        "SymbiYosys with Bitwuzla: a lemma for each stage on its real logic, and an induction over "
        "the real registers, which shows that the unit refines its contract module.",
        reach="proved",
        link="datapath",
        gaps=gaps,
        summary=f"{whose} unit's Verilog gives what its C gives, in a fixed time.",
    )
    covers = Claim(
        f"sanity.equiv.covers.{unit.name}",
        f"Under what the proofs assume of it, each stage of the {unit.name} can give a result "
        "other than zero, and an operation can complete, in a full pipeline if there is one.",
        Proof.cover,
        "One trace for each cover.",
    )
    caught = planted(
        f"sanity.equiv.bugs.{unit.name}",
        f"Bugs planted in each stage of the {unit.name} and around them make the "
        "proof fail, at the assertion that should notice.",
        Proof.bugs,
    )
    return Check(
        __name__,
        f"equiv-{unit.name}",
        partial(Proof, subject),
        [claim],
        [covers],
        [caught],
        method="SymbiYosys with Bitwuzla.",
        tools=[*sby.TOOLS, "clang", "llvm"],
        trust=sby.TRUST,
        inputs=[*subject.files, subject.extracted / C_FILE, subject.extracted / "*.h"],
        goals=[goal],
        work=Path("build/equiv", unit.name),
    )


_BINARY_FILES = [b233.VERILOG / name for name in harness.unit_files(binary.UNIT)]
_BINARY = Subject(binary.UNIT, BINARY_FOLDER, _BINARY_FILES, slice(1))


def binary_proofs(work: Path) -> list[sby.Job]:
    return Proof(_BINARY, work).jobs


CHECKS = [
    *for_each_curve(lambda curve: list(map(_check, _subjects(curve)))),
    _check(_BINARY, "b233", "equiv-b233", ["G16"], "The B-233"),
]
