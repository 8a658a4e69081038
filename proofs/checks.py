"""Each theorem of Theorems.v is a claim, and the comment before it is its statement."""

import os
import re
import subprocess
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from bluespec.engines import path_of
from bluespec.memories import MEMORIES
from evidence import Check, Claim, Finding, Refuted, Trust, Unknown
from evidence.bugs import planted
from extracted.curves import Curve
from extracted.each_curve import for_each_curve
from proofs import build
from proofs.bugs import all_trials
from proofs.report import claim_id, headlines, unlisted_assumptions

ALLOWED = build.SOURCES / "assumptions.txt"
COQCHK = ["coqchk", "-silent", "-bytecode-compiler", "yes", *build.LOAD_PATH]
COQCHK_TIMEOUT_SECONDS = 1800
# A theorem has the link and the gaps of the first pattern that its id matches.
_PLACES = {
    "coq.field.fiat-*": ("fiat", ["G10"]),
    "coq.field.primes": ("fiat", []),
    "coq.field.radix": ("fiat", []),
    "coq.field.hls-*": ("hls-kernel", []),
    "coq.field.*": ("kernels", []),
    "coq.*.checked*": ("microcode", ["G1", "G7", "G8"]),
    "coq.*": ("microcode", ["G1", "G8"]),
}
_TRUST = Trust(
    "The way of the C and the memories into Coq",
    "Coq's kernel with its bytecode machine, clang and two LLVM passes, Yosys's Verilog reader",
)


def _compile(curve: Curve, work: Path) -> Path:
    build.lay_out(curve.extracted, work, curve)
    if failure := build.compile_module(
        build.top_module(curve), work, jobs=os.cpu_count() or 1, show=True
    ):
        if failure.lemma:
            raise Refuted(f"{failure.output}\nCoq stopped at {failure.lemma}.")
        raise Unknown(f"{failure.output}\nCoq stopped.")
    return work


def _ask(theorem: str, work: Path) -> Finding:
    allowed = re.findall(r"^[^#\s]\S*", ALLOWED.read_text(encoding="utf-8"), re.M)
    printed, assumptions, unlisted = unlisted_assumptions(theorem, allowed, work)
    print(f"\n{printed}\nAssumptions: {assumptions}")
    if unlisted:
        print(f"not listed in {ALLOWED}: {', '.join(unlisted)}")
    evidence = {"theorem": printed, "assumptions": assumptions}
    return Finding("failed" if unlisted else "proved", evidence)


def _claim(theorem: str, statement: str) -> Claim:
    name, bounds = claim_id(theorem), "All values in the ranges that the theorem states."
    link, gaps = next(place for pattern, place in _PLACES.items() if fnmatchcase(name, pattern))
    return Claim(
        name, statement, partial(_ask, theorem), bounds, reach="proved", link=link, gaps=gaps
    )


def _recheck(command: list[str], work: Path) -> Finding:
    done = subprocess.run(["timeout", str(COQCHK_TIMEOUT_SECONDS), *command], cwd=work, check=False)
    return Finding("failed" if done.returncode else "proved")


def _checks(curve: Curve) -> list[Check]:
    top = build.top_module(curve)
    command = [*COQCHK, f"K1.{top.replace('/', '.')}"]
    recheck = Claim(
        "coq.recheck",
        "coqchk accepts Theorems.vo and everything that it depends on.",
        partial(_recheck, command),
        "Every compiled file, the standard library and Coqprime included.",
        method=" ".join(command),
        reach="proved",
        link="fiat",
        summary="Coq's independent checker, `coqchk`, accepts all of the theorems.",
    )
    caught = planted(
        "sanity.coq.bugs",
        "Each bug planted for a Coq proof makes it fail, and a planted axiom is named.",
        lambda work: all_trials(curve, work.with_name(f"{work.name}-bugs")),
        "Each bug goes into a copy of the sources, which is read and compiled as usual.",
    )
    own = f"proofs/Spec/{curve.label.capitalize()}/*.v"
    check = partial(
        Check,
        __name__,
        tools=["clang", "coq", "llvm", "yosys"],
        trust=_TRUST,
        inputs=[
            *(curve.extracted / "*.[ch]", "proofs/**/*.v"),
            *(path_of(curve, name) for name in MEMORIES),
        ],
        specification=["proofs/Spec/*.v", own, *map(str, build.headline_files(curve))],
        goals=["prove"],
        work=build.COMPILED,
    )
    return [
        check(
            "coq-theorems",
            partial(_compile, curve),
            [_claim(*headline) for headline in headlines(curve).items()],
            method="Coq. What a theorem says of C, it says of what the front end reads from it, "
            "and what it says of a memory, of what Yosys reads from its Verilog. The time is that "
            "of compiling what had changed, for all the theorems together.",
            products=[build.compiled(curve) / f"K1/{top}.vo"],
            is_shown=True,
        ),
        # These two are steps of their own, so that they run side by side.
        check("coq-recheck", claims=[recheck], after=["coq-theorems"]),
        check("coq-bugs", bugs=[caught], after=["coq-theorems"]),
    ]


CHECKS = for_each_curve(_checks)
