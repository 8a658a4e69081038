"""Each arithmetic unit of the Verilog equals the extracted C."""

import shutil
from functools import partial
from pathlib import Path

from bluespec.memories import VERILOG
from evidence import Check, Claim, Finding
from evidence.bugs import Bug, Trial, planted, trials
from extracted import FOLDER
from extracted.frontend.reader import Source
from extracted.kernels import UNITS
from extracted.kernels.pipeline import Recurrence, Unit
from formal import sby
from formal.equiv import harness
from formal.equiv.bugs import C_FILE, stage_bugs, unit_bugs


def describe_failure(job: sby.Job, result: sby.Result) -> str:
    """Name the stage, and give the counterexample and the waveform."""
    if result.waveform is None:
        return sby.describe(job, result)
    failures = [label.split("__") for label in result.failed]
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


class Proof:
    """A unit's stage lemmas, and their composition."""

    def __init__(self, unit: Unit | Recurrence, work: Path) -> None:
        self.unit, self.work, self.makers = unit, work, harness.job_makers(unit)
        names, c = harness.unit_files(unit), Source(FOLDER / C_FILE)
        self.verilog = {name: (VERILOG / name).read_text(encoding="utf-8") for name in names}
        self.jobs = [make(self.verilog, c) for make in self.makers]

    def prove(self) -> Finding:
        return sby.finding(sby.run_all(self.jobs, "prove", self.work), "prove", describe_failure)

    def cover(self) -> Finding:
        return sby.decide(self.jobs, "cover", self.work)

    def bugs(self) -> list[Trial]:
        groups = unit_bugs(self.unit)
        groups += [stage_bugs(s, self.verilog[harness.stage_file(s)]) for s in self.unit.stages]
        makers = {bug: make for make, bugs in zip(self.makers, groups, strict=True) for bug in bugs}

        def attempt(bug: Bug, folder: Path) -> list[str]:
            shutil.copytree(FOLDER, folder, dirs_exist_ok=True)
            if bug.file == C_FILE:
                bug.plant_in(folder)
            verilog = self.verilog if bug.file == C_FILE else bug.among(self.verilog)
            return sby.run(makers[bug](verilog, Source(folder / C_FILE)), "prove", folder).failed

        return trials(makers, attempt, self.work, "{}*")


def _what_is_proved(unit: Unit | Recurrence) -> tuple[str, str]:
    """The statement, and how the stage lemmas are put together."""
    if isinstance(unit, Recurrence):
        return (
            f"t + 1 cycles after its latest start, {harness.unit_file(unit)} shows what the "
            f"extracted C computes by k1_{unit.start.name}, t times k1_{unit.step.name}, and "
            f"k1_{unit.read.name}.",
            "and k-induction for the register between them",
        )
    spacing = f" and no other starts in the {unit.interval - 1} cycles after it"
    return (
        f"{unit.depth} cycles after any start, {harness.unit_file(unit)} raises done with that "
        f"start's tag and the value that k1_{unit.name} in the extracted C computes, provided that "
        f"no reset comes between{spacing * (unit.interval > 1)}. It raises done at no other time.",
        "their composition over the real registers, from every state of those; and k-induction "
        "for the done signal",
    )


def _check(unit: Unit | Recurrence) -> Check:
    statement, method = _what_is_proved(unit)
    claim = Claim(
        f"equiv.bluespec.{unit.name}",
        statement,
        Proof.prove,
        "All operands and modes, any neighbours, any earlier history, unbounded time.",
        "The composition cuts out each stage and assumes only its lemma.",
        f"SymbiYosys with Bitwuzla: a lemma for each stage on its real logic; {method}.",
        reach="proved",
        link="datapath",
        summary="Each arithmetic unit's Verilog gives what its C gives, in a fixed time.",
    )
    covers = Claim(
        f"sanity.equiv.covers.{unit.name}",
        f"Under the proofs' own assumptions, each stage of the {unit.name} can give a result other "
        "than zero, and an operation can complete, in a full pipeline if there is one.",
        Proof.cover,
        "One trace for each cover.",
    )
    caught = planted(
        f"sanity.equiv.bugs.{unit.name}",
        f"Bugs planted in each stage of the {unit.name}, in its wiring and in its control make the "
        "proof fail, at the assertion that should notice.",
        Proof.bugs,
    )
    return Check(
        __name__,
        f"equiv-{unit.name}",
        partial(Proof, unit),
        [claim],
        [covers],
        [caught],
        method="SymbiYosys with Bitwuzla.",
        tools=[*sby.TOOLS, "clang", "llvm"],
        trust=sby.TRUST,
        inputs=[*(VERILOG / x for x in harness.unit_files(unit)), FOLDER / C_FILE, FOLDER / "*.h"],
        goals=["equiv"],
        work=Path("build/equiv", unit.name),
    )


CHECKS = list(map(_check, UNITS))
