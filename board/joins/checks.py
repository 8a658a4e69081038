"""No lemma assumes more than the environment promises, or than another lemma proves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from board.cores import B233, SIGNER, SIGNERS, WIDE, Core
from board.design import DESIGNS, PROVED_IN_CI, BoardDesign
from board.joins import bugs
from board.joins.entries import ENTRIES
from board.shell import checks as shell
from evidence import Check, Claim, Finding
from evidence.bugs import Bug, Trial, planted, trials
from evidence.parallel import in_parallel
from extracted import BINARY_FOLDER
from formal import sby
from formal.alarm import checks as alarm
from formal.equiv import checks as units
from formal.isolation import checks as isolation
from formal.joins.ledger import Contract, Ledger
from formal.sequencer import checks as sequencer
from formal.wide_isolation import checks as wide_isolation

# Each gives the very jobs that its check proves.
type Families = dict[str, Callable[[Path], list[sby.Job]]]


def families(core: Core) -> Families:
    """The lemmas about the inside of a core that is no calculator."""
    if core in SIGNERS.values():
        own = {"alarm": alarm, "isolation": isolation, "sequencer": sequencer, "units": units}
        return {name: partial(module.proofs, core.curve) for name, module in own.items()}
    field: Families = {"units": units.binary_proofs} if core is B233 else {}
    return {"wide": partial(wide_isolation.proofs, core.patterns), **field}


def _proved_with(core: Core) -> list[BoardDesign]:
    """Every list has the same harnesses, whose assumptions are about the processor alone."""
    designs = [*(x for x in DESIGNS.values() if not x.has_switch), *PROVED_IN_CI]
    return [design for design in designs if design.cores[-1].proofs == core.proofs]


def _ledger(core: Core, work: Path) -> Ledger:
    makers = families(core)
    makers |= {f"board.{x.label}": partial(shell.proofs, x) for x in _proved_with(core)}
    jobs = {f"{name}.{x.name}": x for name, make in makers.items() for x in make(work / name)}
    return Ledger(jobs, ENTRIES, work)


def _decide(ledger: Ledger) -> Finding:
    in_parallel(ledger.netlist, ledger.lemmas)
    failures = [*ledger.circles(), *(x for name in ledger.lemmas for x in ledger.objections(name))]
    for failure in failures:
        print(failure)
    grounds = {lemma: ledger.grounds(lemma) for lemma in ledger.lemmas}
    rows = {
        lemma: {str(ground): [cell.label for cell in cells] for ground, cells in own.items()}
        for lemma, own in grounds.items()
    }
    contracts = {str(x) for own in grounds.values() for x in own if isinstance(x, Contract)}
    count = sum(len(cells) for own in grounds.values() for cells in own.values())
    evidence = {"contracts": sorted(contracts), "ledger": rows, "failures": failures}
    bounds = f"All {count} assumptions of {len(grounds)} lemmas."
    return Finding("failed" if failures else "proved", evidence, bounds)


def _bugs(work: Path, ledger: Ledger) -> list[Trial]:
    def attempt(bug: Bug, folder: Path) -> list[str]:
        job = ledger.lemmas[lemma := bugs.BUGS[bug]]
        altered = ledger.altered({lemma: replace(job, files=bug.among(job.files))}, [], folder)
        return list(altered.objections(*bug.caught_by.split(": ")))

    found = trials(
        [x for x, lemma in bugs.BUGS.items() if lemma in ledger.lemmas], attempt, work, "{}*"
    )
    circular = ledger.altered({}, bugs.CIRCLES, work)
    circle = Trial("two lemmas that assume each other", "entries.py", circular.circles, "circle:*")
    return [*found, circle]


def _check(core: Core, extracted: list[Path]) -> Check:
    """The ledger is the same for all, so the cores that are made from others plant no bugs."""
    infix, work = f".{core.proofs}" * bool(core.proofs), Path("build/equiv", core.goal("joins"))
    claim = Claim(
        f"formal{infix}.joins",
        f"Each assumption of each lemma about the {core.name} core and the board design is one of "
        "the listed contracts of the environment, or is asserted by another lemma, or says only "
        "that logic is a function, or what a fixed memory holds. No lemma rests on itself.",
        _decide,
        abstractions="The lemmas for HLS output are not here: their prover makes and joins them.",
        reach="proved",
        link="sequencer",
        summary="No lemma assumes more than its environment promises, or than another lemma "
        "proves.",
    )
    caught = planted(
        f"sanity{infix}.joins.bugs",
        "The ledger refuses harnesses that assume more than is shown.",
        partial(_bugs, work),
    )
    return Check(
        __name__,
        core.goal("equiv-joins"),
        partial(_ledger, core),
        [claim],
        bugs=[caught] * (core in (SIGNER, WIDE)),
        method="Yosys elaborates each harness with nothing cut out. The circuit of each assumption "
        "is matched, cell by cell and through the design, with that of the assertion.",
        tools=["clang", "coq", "llvm", "yosys"],
        trust=sby.TRUST,
        inputs=[
            *(x for each in _proved_with(core) for x in each.inputs),
            *(x / "*.[ch]" for x in extracted),
        ],
        goals=[core.goal("equiv")],
        work=work,
    )


CHECKS = [
    *(_check(core, [curve.extracted]) for curve, core in SIGNERS.items()),
    _check(WIDE, []),
    _check(B233, [BINARY_FOLDER]),
]
