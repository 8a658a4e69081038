"""Prove the hash unit or the sequencer against proofs/Spec, and record the claims."""

import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click

from formal import sby
from formal.bug import Bug, Outcome, verdict_on
from formal.parallel import in_parallel
from formal.sequencer import harness, memories
from formal.sequencer.bugs import SIMULATED, SOLVED
from formal.sequencer.harness import CORE, ENGINE, MEMORIES, ROUND, SHA256, VERILOG, Harness
from formal.sequencer.model import SPEC
from formal.sequencer.runs import RUNS
from formal.sequencer.simulation import simulate
from formal.sequencer.translator import Unsupported
from tools.claims import Claim, Status, hashes

WORK = Path("build/equiv")


@dataclass(frozen=True)
class Theorem:
    """It holds if each of its harnesses passes."""

    id: str
    harnesses: list[Harness]
    statement: str
    bounds: str
    abstractions: str


THEOREMS = {
    "sha256": [
        Theorem(
            "equiv.sha256",
            [ROUND, SHA256],
            "mkSha256 shows the state that it was last set to, from the next cycle; 67 cycles "
            "after it is given a block, it shows what `compress` of Spec/Sha256.v gives; and it "
            "holds its state otherwise.",
            "All states and blocks, any earlier history, unbounded time. No second block may come "
            "within the 67 cycles, and after a reset the state must be set again.",
            "The induction assumes the lemma for one round, which is proved on the real logic.",
        )
    ],
    "sequencer": [
        Theorem(
            "equiv.sequencer.engine",
            [ENGINE],
            "From a start, and for as long as the model of Spec/Sequencer.v has met no hazard, "
            "mkEngine executes the model's instruction two cycles after the model issues it, with "
            "the operands, the requests to the units and the register contents of "
            "Spec/Instructions.v. The constants never change.",
            "Any microcode, table and constants; any inputs, resets and starts of entry 0; other "
            "entries after a HALT or a reset; unbounded time, from the first reset.",
            "The four units are replaced by what equiv.bluespec. and equiv.sha256 prove of them. "
            "One arbitrary register stands for all.",
        ),
        Theorem(
            "equiv.sequencer.core",
            [ENGINE, CORE],
            "mkK1Core starts an admitted command at the model's entry, only after a HALT, with "
            "the operands that the bus wrote and the named slot's key as steady inputs. From two "
            "cycles after the HALT executes, the bus reads the model's outcome and outputs. A "
            "slot takes a key only when LOAD_KEY ends well. A checked signature is released if "
            "and only if both runs succeed and give the same three outputs. No alarm is raised.",
            "Any bus activity and resets; unbounded time, from the first reset. Any microcode, "
            "table and constants, while the model meets no hazard and each word has even parity.",
            "The assertions of equiv.sequencer.engine are assumed, with its abstractions.",
        ),
    ],
}


class Proofs:
    """The theorems of one group, which share a model, with their covers and planted bugs."""

    def __init__(self, name: str) -> None:
        self.name, self.work, self.theorems = name, WORK / name, THEOREMS[name]
        self.harnesses = list(dict.fromkeys(x for each in self.theorems for x in each.harnesses))
        self.model = self.harnesses[0].model
        paths = {VERILOG / file for each in self.harnesses for file in each.files}
        paths |= {SPEC / file for file in self.model.files}
        self.inputs = hashes([*paths, *harness.SOURCES])
        self.texts = {path.name: path.read_text(encoding="utf-8") for path in paths}
        self.printed = self.model.print(self.texts, self.work / "coq")
        self.jobs = {x: harness.job(x, self.texts, self.printed) for x in self.harnesses}
        self._claim = partial(
            Claim, rerun="make equiv", inputs=self.inputs, tools=["bitwuzla", "coq", "sby", "yosys"]
        )

    def prove(self) -> bool:
        runs = in_parallel(lambda job: sby.run(job, "prove", self.work), self.jobs.values())
        results = dict(zip(self.jobs, runs, strict=True))
        failures = {
            x: f"{x.name}: {result.reason or result.failed}\n  log: {result.log}"
            for x, result in results.items()
            if result.verdict != "pass"
        }
        for failure in failures.values():
            print(failure)
        holds = True
        for theorem in self.theorems:
            verdicts = {results[x].verdict for x in theorem.harnesses}
            status: Status = "failed" if "fail" in verdicts else "unknown"
            holds &= self._claim(
                id=theorem.id,
                status="proved" if verdicts == {"pass"} else status,
                statement=theorem.statement,
                method="SymbiYosys with Bitwuzla, by induction. Coq prints the model.",
                bounds=theorem.bounds,
                abstractions=theorem.abstractions,
                seconds=results[theorem.harnesses[-1]].seconds,
                evidence={
                    "assertions": {
                        x.name: self.jobs[x].labels("assert") for x in theorem.harnesses
                    },
                    "failures": [failures[x] for x in theorem.harnesses if x in failures],
                },
            ).record()
        return holds

    def check_parity(self) -> bool:
        began = time.monotonic()
        odd = {file: memories.odd_words(self.texts[file]) for file in MEMORIES}
        return self._claim(
            id="equiv.sequencer.parity",
            status="failed" if any(odd.values()) else "proved",
            statement="Every word of the microcode, the table and the constants has even parity.",
            method="Counting the bits of each word in the Verilog.",
            bounds="All words.",
            seconds=time.monotonic() - began,
            evidence={"odd_words": odd},
        ).record()

    def cover(self) -> bool:
        began = time.monotonic()
        subjects = [x for x in self.harnesses if x in RUNS]
        runs = in_parallel(lambda x: simulate(self.jobs[x], RUNS[x], self.work / x.name), subjects)
        failures = []
        for subject, seen in zip(subjects, runs, strict=True):
            failures += [
                f"{x} is not reached"
                for x in self.jobs[subject].labels("cover")
                if x not in seen.reached
            ]
            failures += [f"{x} fails" for x in sorted(seen.failed)]
            failures += [f"the run of {subject.name} breaks an assumption"] * (
                not seen.kept_assumptions
            )
        for failure in failures:
            print(failure)
        return self._claim(
            id=f"sanity.equiv.covers.{self.name}",
            status="failed" if failures else "tested",
            statement="A run from power-up keeps the proof's assumptions and assertions, and "
            "reaches each of its covers.",
            method="Yosys's simulator, on the proof's own harness.",
            bounds="One run of each harness.",
            seconds=time.monotonic() - began,
            evidence={
                "covers": {x.name: self.jobs[x].labels("cover") for x in subjects},
                "failures": failures,
            },
        ).record()

    def _try_bug(self, number: int, subject: Harness, depth: int | None, bug: Bug) -> Outcome:
        folder = self.work / f"bug{number}"
        texts = self.texts | {bug.file: bug.plant(self.texts[bug.file])}
        in_model = bug.file in self.model.files
        job = harness.job(
            subject, texts, self.model.print(texts, folder) if in_model else self.printed
        )
        if depth:
            failed = sby.run(replace(job, depth=depth), "bmc", folder).failed
        else:
            failed = sorted(simulate(job, RUNS[subject], folder).failed)
        return bug.outcome(any(label.startswith(bug.caught_by) for label in failed), failed)

    def catch_bugs(self) -> bool:
        began = time.monotonic()
        trials: list[tuple[Harness, int | None, Bug]]
        trials = [(x, *SOLVED[x]) for x in self.harnesses if x in SOLVED]
        trials += [(x, None, bug) for x in self.harnesses for bug in SIMULATED.get(x, [])]
        outcomes = in_parallel(lambda i: self._try_bug(i, *trials[i]), range(len(trials)))
        return self._claim(
            id=f"sanity.equiv.bugs.{self.name}",
            statement="Each bug planted in the Verilog or in the Coq text has a counterexample "
            "that keeps the proof's assumptions, and breaks the assertion that should notice.",
            method="SymbiYosys with Bitwuzla, or Yosys's simulator, on the proof's own harness.",
            seconds=time.monotonic() - began,
            **verdict_on(outcomes),
        ).record()


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(THEOREMS)))
def main(name: str) -> None:
    try:
        proofs = Proofs(name)
        checks = [proofs.check_parity] * (CORE in proofs.harnesses)
        checks += [proofs.prove, proofs.cover, proofs.catch_bugs]
        sys.exit(not all(check() for check in checks))
    except Unsupported as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
