"""The timing of the wide core and the B-233 core, and the isolation of their keys."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from bluespec import b233, wide
from bluespec.memories import Memory
from bluespec.wide import layout, regmap
from evidence import Check, Claim, Finding
from evidence.bugs import Bug, Trial, planted, trials
from formal import sby
from formal.wide_isolation import lemmas
from formal.wide_isolation.bugs import BUGS

_LEMMAS = {"pair": lemmas.pair, "core": lemmas.core, "flush": lemmas.flush}


class Proofs:
    """With `flushes`, they cover the registers of the arithmetic too."""

    def __init__(self, design: lemmas.Design, work: Path, *, flushes: bool) -> None:
        self.design, self.work = design, work
        self.wiping = ("core", "flush") if flushes else ("core",)
        self.names = ("pair", *self.wiping)
        self._run = cache(self._prove_one)

    def job(self, name: str) -> sby.Job:
        return _LEMMAS[name](self.design, searches=False)

    def _prove_one(self, name: str) -> sby.Run:
        job = self.job(name)
        return job, sby.run(job, "prove", self.work)

    def prove(self, *names: str) -> Finding:
        """The ledger's contract is that configuration gives the RAM its Verilog's word ZERO."""
        zero = Memory.parse(self.design.verilog[wide.RAM]).stored_words[layout.ZERO]
        configured = Finding("failed" if zero else "proved", {"word_zero": zero})
        return sby.finding(map(self._run, names), "prove") & configured

    def cover(self) -> Finding:
        jobs = [_LEMMAS[name](self.design, searches=True) for name in self.names]
        return sby.decide(jobs, "cover", self.work)

    def bugs(self, most: int | None) -> list[Trial]:
        lemma_of = {bug: name for name in self.names for bug in BUGS[name][:most]}

        def attempt(bug: Bug, folder: Path) -> list[str]:
            design = replace(self.design, verilog=bug.among(self.design.verilog))
            job = _LEMMAS[lemma_of[bug]](design, searches=True)
            return sby.run(lemmas.only(job, bug.caught_by), "bmc", folder).failed

        return trials(lemma_of, attempt, self.work)


_ANY_BUS = "Unbounded time from the first reset, with any bus accesses, aborts and resets."
_ANY_PROGRAM = (
    "The microcode is any ROM whose first word is a HALT, the arithmetic and the hash give any "
    "values, and the memory starts with any words."
)
_SEARCH = "SymbiYosys with Bitwuzla: a bounded search from any state that the invariants allow."
_FLUSHED = (
    f" After {lemmas.FLUSH_CYCLES} such cycles in which no results are released and no word is "
    "staged, its datapath is zero, and its hash unit equals one that saw only zeros."
)


def _claims(name: str, title: str, gaps: list[str], *, flushes: bool) -> list[Claim]:
    isolating = partial(
        Claim,
        bounds=_ANY_BUS,
        abstractions=_ANY_PROGRAM,
        reach="proved",
        link="isolation",
        gaps=["G6", *gaps],
        summary="In the wide and B-233 cores, only a command with the right reads a key, only "
        "results leave, and the memory keeps nothing else.",
    )
    return [
        isolating(
            f"formal.{name}.timing",
            f"Two {title}s get the same resets and accesses, but different data in INCOMING, and "
            "their memories give different words. Until a load succeeds in just one of them, they "
            "agree in every cycle on every handshake, on irq, and on all that the bus reads but "
            "OUTCOME and OUTGOING.",
            lambda proofs: proofs.prove("pair"),
            bounds=f"{_ANY_BUS} The two cores' control registers are alike at power-up.",
            abstractions="The microcode is any ROM, the same in both. The memory, the arithmetic "
            "and the hash give any values.",
            link="timing",
            summary="The time of the wide and B-233 cores depends on commands and lengths alone.",
        ),
        isolating(
            f"formal.{name}.key-isolation",
            f"In the {title}, OUTGOING reads as zero unless a command has succeeded, and takes "
            "only words of the results, which are zero when a command starts. A slot's words are "
            "read only by a running command that names the slot, is of its key's kind and has its "
            "permission, and that runs with the key's own lengths. While a slot is loaded, its "
            "flags and lengths stay, and only ERASE_KEY changes its words. No access but ABORT or "
            "a reset reaches a running command, and no constant is ever written.",
            lambda proofs: proofs.prove("core"),
            abstractions=f"{_ANY_PROGRAM} What the real microcode puts among the results is left "
            "to Coq's theorems and to tests.",
        ),
        isolating(
            f"formal.{name}.wiping",
            f"In a {title} that has been idle for two cycles and has had no alarm since its reset, "
            "every word of the memory is zero but for the constants, the loaded slots, what the "
            "bus has put since the last command, and the results of one that succeeded. Outside a "
            f"command the engine is stopped.{_FLUSHED * flushes}",
            lambda proofs: proofs.prove(*proofs.wiping),
            abstractions=_ANY_PROGRAM + " The last sentence is of the real arithmetic." * flushes,
        ),
    ]


def _proofs(patterns: tuple[str, ...], work: Path) -> Proofs:
    is_wide = patterns == wide.PATTERNS
    design = lemmas.Design.read(patterns, regmap.DECLARED if is_wide else regmap.OF_B233)
    return Proofs(design, work, flushes=is_wide)


def proofs(patterns: tuple[str, ...], work: Path) -> list[sby.Job]:
    own = _proofs(patterns, work)
    return list(map(own.job, own.names))


def _check(name: str, title: str, patterns: tuple[str, ...], gaps: list[str]) -> Check:
    """The harnesses are the same for both cores, so only the wide one needs all their bugs."""
    is_wide = patterns == wide.PATTERNS
    covers = Claim(
        f"sanity.{name}.isolation.covers",
        "Under the proofs' assumptions keys are loaded, read and erased, results are read, and two "
        "cores' outcomes differ.",
        Proofs.cover,
        "One trace for each cover.",
        method=_SEARCH,
    )
    caught = planted(
        f"sanity.{name}.isolation.bugs",
        f"Stalls, leaks and leftovers planted in the {title} each break the rule that should "
        "notice.",
        partial(Proofs.bugs, most=None if is_wide else 1),
        _SEARCH,
    )
    return Check(
        __name__,
        f"equiv-isolation-{name}",
        partial(_proofs, patterns),
        _claims(name, title, gaps, flushes=is_wide),
        [covers],
        [caught],
        method="SymbiYosys with Bitwuzla: induction.",
        tools=sby.TOOLS,
        trust=sby.TRUST,
        inputs=patterns,
        specification=["bluespec/wide/registers.toml"],
        goals=[f"equiv-{name}"],
        work=Path(f"build/equiv/isolation-{name}"),
    )


CHECKS = [
    _check("wide", "wide core", wide.PATTERNS, ["G15"]),
    _check("b233", "B-233 core", b233.PATTERNS, ["G15", "G16"]),
]
