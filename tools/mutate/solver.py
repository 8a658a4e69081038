"""SymbiYosys jobs as checks, and the jobs of the arithmetic units that a mutant alters."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bluespec.memories import VERILOG
from extracted import FOLDER
from extracted.frontend.reader import Source, UnsupportedC
from extracted.kernels import UNITS
from extracted.kernels.pipeline import Recurrence, Unit
from formal import sby
from formal.equiv import harness
from tools.mutate.mutant import read
from tools.mutate.trial import Check, Discarded, Finding

KERNELS = FOLDER / "kernels.c"


def finding_of(result: sby.Result, claim: str) -> Finding:
    if result.verdict == "fail" and result.failed:
        return Finding("fail", f"A counterexample to {', '.join(result.failed[:3])}.", claim)
    if result.verdict == "pass":
        return Finding("pass")
    return Finding("unknown", result.reason.strip().rpartition("\n")[2])


def unit_paths(unit: Unit | Recurrence) -> list[Path]:
    return [VERILOG / name for name in harness.unit_files(unit)]


def _verilog(unit: Unit | Recurrence, tree: Path) -> dict[str, str]:
    return {path.name: read(tree / path) for path in unit_paths(unit)}


def _prove(
    unit: Unit | Recurrence, jobs: dict[bool, sby.Job], mutated: Path, tree: Path
) -> Finding:
    # The base case alone finds a counterexample for half the work.
    modes: list[sby.Mode] = ["bmc", "prove"] if tree == mutated else ["prove"]
    for mode in modes:
        result = sby.run(jobs[tree == mutated], mode, tree / "build/equiv")
        if result.verdict != "pass":
            break
    return finding_of(result, f"equiv.bluespec.{unit.name}")


def unit_checks(tree: Path) -> Iterator[Check]:
    """The other jobs assume only the lemma of a stage, so they need not rerun with it."""
    sound_c = Source(KERNELS)
    c = sound_c if read(tree / KERNELS) == read(KERNELS) else Source(tree / KERNELS)
    for unit in UNITS:
        sound, verilog = _verilog(unit, Path()), _verilog(unit, tree)
        if verilog == sound and c is sound_c:
            continue
        try:
            pairs = [(make(sound, sound_c), make(verilog, c)) for make in harness.job_makers(unit)]
        except (harness.Mismatch, UnsupportedC) as error:
            raise Discarded(str(error)) from error
        altered = [(old, new) for old, new in reversed(pairs) if old != new]
        stages = {stage.name for stage in unit.stages}
        reads = [*unit_paths(unit), KERNELS]
        for old, new in [pair for pair in altered if pair[0].name in stages] or altered:
            yield Check(old.name, partial(_prove, unit, {False: old, True: new}, tree), reads)
