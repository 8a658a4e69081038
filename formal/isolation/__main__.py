"""Prove fixed timing, key isolation and wiping for the committed Verilog of mkK1Core."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from formal import sby
from formal.bug import Bug, Outcome, verdict_on
from formal.isolation import bugs, lemmas
from formal.isolation.design import FOLDER, MICROCODE, RAM, TABLE, Design
from formal.isolation.statements import STATEMENTS
from formal.parallel import in_parallel
from tools.claims import Claim, Status, hashes

WORK = Path("build/equiv/isolation")
SOURCES = [
    *FOLDER.glob("*.v"),
    *Path("formal/isolation").glob("*.py"),
    *Path("formal/isolation/templates").iterdir(),
    *map(Path, ("formal/sby.py", "bluespec/microcode/isa.py", "bluespec/regmap/registers.toml")),
]


def parity_of_memories(design: Design) -> sby.Result:
    """The `core` lemma takes this for granted. A solver would only be slower to count the bits."""
    odd = [
        f"{memory}[{address}]"
        for memory in (MICROCODE, TABLE, RAM)
        for address, word in enumerate(design.words(memory))
        if word.bit_count() % 2
    ]
    return sby.Result("fail" if odd else "pass", 0, FOLDER, failed=odd)


def status_of(results: Sequence[sby.Result], success: Status) -> Status:
    verdicts = {result.verdict for result in results}
    return "failed" if "fail" in verdicts else "unknown" if "unknown" in verdicts else success


def run(job: sby.Job, mode: sby.Mode) -> sby.Result:
    result = sby.run(job, mode, WORK)
    if result.verdict != "pass":
        print(f"{job.name}: {result.reason or result.failed}\n  log: {result.log}", flush=True)
    return result


def bug_outcomes(planted: Sequence[Bug], job: sby.Job, result: sby.Result) -> list[Outcome]:
    """A search has the cover `bug_N` for the Nth bug, unless that bug names no rule."""
    found = set(job.labels("cover")) - set(result.failed) if result.verdict != "unknown" else set()
    return [
        bug.outcome(caught := f"bug_{number}" in found, [bug.caught_by] * caught)
        for number, bug in enumerate(planted, 1)
    ]


@click.command(help=__doc__)
def main() -> None:
    claim = partial(
        Claim, rerun="make equiv", inputs=hashes(SOURCES), tools=["bitwuzla", "sby", "yosys"]
    )
    design = Design.read()

    proofs = {name: lemma(design, "prove") for name, lemma in lemmas.LEMMAS.items()}
    verdicts = in_parallel(partial(run, mode="prove"), proofs.values())
    results = dict(zip(proofs, verdicts, strict=True)) | {"parity": parity_of_memories(design)}
    holding = [
        claim(
            id=x.id,
            statement=x.statement,
            method="SymbiYosys with Bitwuzla: induction.",
            bounds=x.bounds,
            abstractions=x.abstractions,
            seconds=sum(results[name].seconds for name in x.lemmas),
            status=status_of([results[name] for name in x.lemmas], "proved"),
            evidence={
                "assertions": {y: proofs[y].labels("assert") for y in x.lemmas if y in proofs},
                "failed": [y for name in x.lemmas for y in results[name].failed],
            },
        ).record()
        for x in STATEMENTS
    ]
    if not all(holding):
        sys.exit(1)

    dropped = bugs.microcode_bugs(design)
    searches = [
        (lemmas.core(design, "search", bugs.CORE), [x.as_bug() for x in bugs.CORE]),
        (lemmas.taint(design, "search", bugs.TAINT), [x.as_bug() for x in bugs.TAINT]),
        (lemmas.pair(design, "search", bugs.PAIR), [x.as_bug() for x in bugs.PAIR]),
        (lemmas.microcode(design, "search", dropped), dropped),
        (lemmas.pair(design, "replay"), []),
    ]
    searched = in_parallel(partial(run, mode="cover"), [job for job, _ in searches])
    covers, outcomes, unreached = [], [], []
    for (job, planted), result in zip(searches, searched, strict=True):
        own = [label for label in job.labels("cover") if not label.startswith("bug_")]
        covers += own
        unreached += [x for x in own if x in result.failed or result.verdict == "unknown"]
        outcomes += bug_outcomes(planted, job, result)
    sanity = partial(
        claim,
        method="SymbiYosys with Bitwuzla: a bounded search from any state that the proved "
        "invariants allow. In the real microcode it sees only entry 0.",
        seconds=sum(result.seconds for result in searched),
    )
    reached = sanity(
        id="sanity.isolation.covers",
        statement="Under the proofs' assumptions keys are loaded, used and erased, jobs are "
        "aborted, results differ and taints go. From power-up, on a cut ROM, a key is refused in "
        "one core only and the cores part.",
        bounds="One trace for each cover.",
        status="failed" if unreached else "tested",
        evidence={"covers": covers, "unreached": unreached},
    ).record()
    caught = sanity(
        id="sanity.isolation.bugs",
        statement="Leaks, stalls and leftovers planted in the Verilog and the microcode each break "
        "the rule that should notice.",
        **verdict_on(outcomes),
    ).record()
    sys.exit(not (reached and caught))


if __name__ == "__main__":
    main()
