"""The hash unit and the sequencer follow their models in proofs/Spec."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from bluespec.engines import path_of
from bluespec.memories import parity
from bluespec.regmap import REGISTERS
from evidence import Check, Claim, Finding
from evidence.bugs import Bug, Trial, planted, trials
from evidence.elaboration import read_verilog
from evidence.parallel import in_parallel
from extracted.curves import SECP256K1, Curve
from extracted.each_curve import for_each_curve, some_bugs
from formal import sby
from formal.sequencer import harness
from formal.sequencer.bugs import SIMULATED, SOLVED
from formal.sequencer.harness import CORE, ENGINE, ROUND, SHA256, Harness
from formal.sequencer.model import SPEC
from formal.sequencer.runs import RUNS
from formal.sequencer.simulation import simulate


def _of_units(curve: Curve) -> list[Path]:
    c = [curve.extracted / name for name in ("kernels.c", "*.h")]
    return [*(path_of(curve, name) for name in harness.UNIT_FILES), *c]


def _paths(curve: Curve, harnesses: list[Harness]) -> list[Path]:
    verilog = {path_of(curve, file) for each in harnesses for file in each.files}
    return [*sorted(verilog), *(SPEC / file for file in harnesses[0].model.files)]


class Proofs:
    """Of harnesses that share a model."""

    def __init__(self, curve: Curve, harnesses: list[Harness], work: Path) -> None:
        self.curve, self.model, self.work = curve, harnesses[0].model, work
        self.texts = read_verilog(*_paths(curve, harnesses))
        self.printed = self.model.print(self.texts, work / "coq")
        self.jobs = {x: harness.job(curve, x, self.texts, self.printed) for x in harnesses}

    @cached_property
    def _runs(self) -> dict[Harness, sby.Run]:
        runs = sby.run_all(list(self.jobs.values()), "prove", self.work)
        return dict(zip(self.jobs, runs, strict=True))

    def prove(self, *harnesses: Harness) -> Finding:
        return sby.finding((self._runs[x] for x in harnesses), "prove")

    def cover(self) -> Finding:
        subjects = [x for x in self.jobs if x in RUNS]
        runs = in_parallel(lambda x: simulate(self.jobs[x], RUNS[x], self.work / x.name), subjects)
        covers = {x.name: self.jobs[x].labels("cover") for x in subjects}
        failures = []
        for (name, labels), seen in zip(covers.items(), runs, strict=True):
            failures += [f"{x} is not reached" for x in labels if x not in seen.reached]
            failures += [f"{x} fails" for x in sorted(seen.failed)]
            failures += [f"the run of {name} breaks an assumption"] * (not seen.kept_assumptions)
        for failure in failures:
            print(failure)
        return Finding("failed" if failures else "tested", {"covers": covers, "failures": failures})

    def bugs(self) -> list[Trial]:
        places = {
            SOLVED[x][1]: (x, SOLVED[x][0])
            for x in self.jobs
            if x in SOLVED and self.curve.is_default
        }
        for x in self.jobs:
            places |= dict.fromkeys(some_bugs(self.curve, SIMULATED.get(x, [])), (x, 0))

        def attempt(bug: Bug, folder: Path) -> list[str]:
            (subject, depth), texts = places[bug], bug.among(self.texts)
            model = (
                self.model.print(texts, folder) if bug.file in self.model.files else self.printed
            )
            job = harness.job(self.curve, subject, texts, model)
            if depth:
                return sby.run(replace(job, depth=depth), "bmc", folder).failed
            return sorted(simulate(job, RUNS[subject], folder).failed)

        return trials(places, attempt, self.work, "{}*")


def proofs(curve: Curve, work: Path) -> list[sby.Job]:
    groups = ([ROUND, SHA256], [ENGINE, CORE])
    return [job for group in groups for job in Proofs(curve, group, work).jobs.values()]


def _check(curve: Curve, name: str, harnesses: list[Harness], claims: list[Claim]) -> Check:
    covers = Claim(
        f"sanity.equiv.covers.{name}",
        "A run from power-up keeps the proof's assumptions and assertions, and reaches each of its "
        "covers.",
        Proofs.cover,
        "One run of each harness.",
        method="Yosys's simulator, on the proof's own harness.",
    )
    caught = planted(
        f"sanity.equiv.bugs.{name}",
        "Each bug planted in the Verilog or in the Coq text has a counterexample that keeps the "
        "proof's assumptions, and breaks the assertion that should notice.",
        Proofs.bugs,
        "SymbiYosys with Bitwuzla, or Yosys's simulator, on the proof's own harness.",
    )
    return Check(
        __name__,
        f"equiv-{name}",
        partial(Proofs, curve, harnesses),
        claims,
        [covers],
        [caught],
        method="SymbiYosys with Bitwuzla, by induction. Coq prints the model.",
        tools=[*sby.TOOLS, "clang", "coq", "llvm"],
        trust=sby.TRUST,
        inputs=[*_paths(curve, harnesses), *(_of_units(curve) if ENGINE in harnesses else [])],
        specification=[REGISTERS],
        goals=["equiv"],
        work=Path("build/equiv", name),
    )


_SHA256 = Claim(
    "equiv.sha256",
    "mkSha256 shows the state that it was last set to, from the next cycle; 67 cycles after it is "
    "given a block, it shows what `compress` of Spec/Sha256.v gives; and it holds its state "
    "otherwise.",
    lambda proofs: proofs.prove(ROUND, SHA256),
    "All states and blocks, any earlier history, unbounded time. No second block may come within "
    "the 67 cycles, and after a reset the state must be set again.",
    "The induction assumes the lemma for one round, which is proved on the real logic.",
    reach="proved",
    link="sha256",
    gaps=["G3"],
    summary="The hash unit computes the compression function of SHA-256.",
)
_of_sequencer = partial(
    Claim,
    reach="proved",
    link="sequencer",
    gaps=["G2", "G3"],
    summary="The sequencer's Verilog follows the model, and the bus gets the model's answer.",
)
_PARITY = _of_sequencer(
    "equiv.sequencer.parity",
    "Every word of the microcode, the table and the constants has even parity.",
    lambda proofs: parity(proofs.texts),
    "All words.",
    method="Counting the bits of each word in the Verilog.",
)
_ENGINE = _of_sequencer(
    "equiv.sequencer.engine",
    "From a start, and for as long as the model of Spec/Sequencer.v has met no hazard, mkEngine "
    "executes the model's instruction two cycles after the model issues it, with the operands, the "
    "requests to the units and the register contents of Spec/Instructions.v. The constants never "
    "change.",
    lambda proofs: proofs.prove(ENGINE),
    "Any microcode, table and constants; any inputs, resets and starts of entry 0; other entries "
    "after a HALT or a reset; unbounded time, from the first reset.",
    "The four units are seen through the contracts that equiv.bluespec. and equiv.sha256 prove. "
    "One arbitrary register stands for all.",
)
_CORE = _of_sequencer(
    "equiv.sequencer.core",
    "mkK1Core starts an admitted command at the model's entry, only after a HALT, with the "
    "operands that the bus wrote and the named slot's key as steady inputs. From two cycles after "
    "the HALT executes, the bus reads the model's outcome and outputs. A slot takes a key only "
    "when LOAD_KEY or a tweak ends well, and a derived key is no result. "
    "A checked key's command has an entry of its own, and ends well if and only if the model does "
    "and repeats all three outputs. No alarm is raised.",
    lambda proofs: proofs.prove(ENGINE, CORE),
    "Any bus activity and resets; unbounded time, from the first reset. Any microcode, table and "
    "constants, while the model meets no hazard and each word has even parity.",
    "The assertions of equiv.sequencer.engine are assumed, with its abstractions.",
)
CHECKS = [
    # The hash unit's Verilog is the same file for every curve.
    _check(SECP256K1, "sha256", [ROUND, SHA256], [_SHA256]),
    *for_each_curve(lambda x: [_check(x, "sequencer", [ENGINE, CORE], [_PARITY, _ENGINE, _CORE])]),
]
