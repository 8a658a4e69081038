"""Each theorem of Theorems.v is a claim, and the comment before it is its statement."""

import os
import re
import subprocess
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from bluespec.memories import MEMORIES, VERILOG
from evidence import Check, Claim, Finding, Refuted, Trust, Unknown
from evidence.bugs import planted
from extracted import FOLDER
from proofs import build
from proofs.bugs import all_trials
from proofs.report import claim_id, headlines, unlisted_assumptions

ALLOWED = build.SOURCES / "assumptions.txt"
COQCHK = ["coqchk", "-silent", "-bytecode-compiler", "yes", *build.LOAD_PATH, "K1.Theorems"]
COQCHK_TIMEOUT_SECONDS = 1800
# A theorem has the link and the gaps of the first pattern that its id matches.
_PLACES = {
    "coq.field.fiat-*": ("fiat", ["G10"]),
    "coq.field.primes": ("fiat", []),
    "coq.field.radix": ("fiat", []),
    "coq.field.hls-*": ("hls-kernel", []),
    "coq.field.*": ("kernels", []),
    "coq.ecdsa.checked": ("microcode", ["G1", "G7", "G8"]),
    "coq.*": ("microcode", ["G1", "G8"]),
}


def _compile(work: Path) -> Path:
    build.lay_out(FOLDER, work)
    if failure := build.compile_module("Theorems", work, jobs=os.cpu_count() or 1, show=True):
        if failure.lemma:
            raise Refuted(f"{failure.output}\nCoq stopped at {failure.lemma}.")
        raise Unknown(f"{failure.output}\nCoq stopped.")
    return work


def _ask(theorem: str, work: Path) -> Finding:
    allowed = re.findall(r"^[^#\s]\S*", ALLOWED.read_text(encoding="utf-8"), re.M)
    printed, assumptions, unlisted = unlisted_assumptions(f"Theorems.{theorem}", allowed, work)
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


def _recheck(work: Path) -> Finding:
    done = subprocess.run(["timeout", str(COQCHK_TIMEOUT_SECONDS), *COQCHK], cwd=work, check=False)
    return Finding("failed" if done.returncode else "proved")


_RECHECK = Claim(
    "coq.recheck",
    "coqchk accepts Theorems.vo and everything that it depends on.",
    _recheck,
    "Every compiled file, the standard library and Coqprime included.",
    method=" ".join(COQCHK),
    reach="proved",
    link="fiat",
    summary="Coq's independent checker, `coqchk`, accepts all of the theorems.",
)
_BUGS = planted(
    "sanity.coq.bugs",
    "Each bug planted for a Coq proof makes it fail, and a planted axiom is named.",
    lambda work: all_trials(work.parent),
    "Each bug goes into a copy of the sources, which is read and compiled as usual.",
)
_check = partial(
    Check,
    __name__,
    tools=["clang", "coq", "llvm", "yosys"],
    trust=Trust(
        "The way of the C and the memories into Coq",
        "Coq's kernel with its bytecode machine, clang and two LLVM passes, Yosys's Verilog reader",
    ),
    inputs=[FOLDER / "*.[ch]", "proofs/**/*.v", *(VERILOG / name for name in MEMORIES)],
    specification=["proofs/Spec/*.v", "proofs/Theorems.v"],
    goals=["prove"],
    work=build.COMPILED,
)
CHECKS = [
    _check(
        "coq-theorems",
        _compile,
        [_claim(*headline) for headline in headlines().items()],
        method="Coq. What a theorem says of C, it says of what the front end reads from it, and "
        "what it says of a memory, of what Yosys reads from its Verilog. The time is that of "
        "compiling what had changed, for all the theorems together.",
        products=[build.COMPILED / "K1/Theorems.vo"],
        is_shown=True,
    ),
    # These two are steps of their own, so that they run side by side.
    _check("coq-recheck", claims=[_RECHECK], after=["coq-theorems"]),
    _check("coq-bugs", bugs=[_BUGS], after=["coq-theorems"]),
]
