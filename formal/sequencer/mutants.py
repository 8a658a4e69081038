"""Put an altered file of the Verilog through the proofs that read it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from bluespec.memories import VERILOG
from evidence import Unknown
from extracted.curves import SECP256K1
from formal import sby
from formal.sequencer import harness
from formal.sequencer.harness import CORE, ENGINE, ROUND, SHA256, Harness
from formal.sequencer.model import SPEC
from formal.sequencer.printing import Printed
from formal.sequencer.runs import RUNS
from formal.sequencer.simulation import simulate

# A reset, a start, and the first few instructions.
SEARCH_DEPTH = 7
SEARCH_SECONDS = 120
# The core's proof assumes the engine's, so the first that reads a file is the one to judge it.
_PROOFS = {
    "equiv.sha256": [SHA256, ROUND],
    "equiv.sequencer.engine": [ENGINE],
    "equiv.sequencer.core": [CORE],
}

type Method = Callable[[Harness, sby.Job, Path], sby.Result]


def claim_about(file: str) -> str | None:
    return next((claim for claim, parts in _PROOFS.items() if file in parts[0].files), None)


def by_its_run(subject: Harness, job: sby.Job, work: Path) -> sby.Result:
    """The simulated run is the quickest way to a counterexample. To pass it proves nothing."""
    failed = simulate(job, RUNS[subject], work / job.name).failed if subject in RUNS else set()
    log = work / job.name / "yosys.log"
    return sby.Result("fail" if failed else "pass", log, failed=sorted(failed))


def by_the_solver(_: Harness, job: sby.Job, work: Path) -> sby.Result:
    """A broken induction is no counterexample, so a search from the reset follows it."""
    result = sby.run(job, "prove", work)
    if result.verdict == "unknown":
        result = sby.run(replace(job, depth=SEARCH_DEPTH), "bmc", work, SEARCH_SECONDS)
        if result.verdict == "pass":
            reason = "the induction fails, but no counterexample was found"
            return replace(result, verdict="unknown", reason=reason)
    return result


@cache
def _printed(claim: str) -> dict[str, Printed]:
    model = _PROOFS[claim][0].model
    spec = {name: (SPEC / name).read_text(encoding="utf-8") for name in model.files}
    with TemporaryDirectory() as folder:
        return model.print(spec, Path(folder))


def examine(claim: str, tree: Path, method: Method) -> sby.Result:
    """Try the Verilog in a copy of the sources against this checkout's model."""
    parts, work = _PROOFS[claim], tree / "build/equiv"
    verilog = {name: (tree / VERILOG / name).read_text(encoding="utf-8") for name in parts[0].files}
    results = []
    for subject in parts:
        try:
            job = harness.job(SECP256K1, subject, verilog, _printed(claim))
            results.append(method(subject, job, work))
        except Unknown as error:
            return sby.Result("unknown", work, reason=str(error))
        if results[-1].verdict == "fail":
            return results[-1]
    return min(results, key=lambda result: result.verdict == "pass")
