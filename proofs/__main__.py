"""Prove the theorems of proofs/Theorems.v, and record the claims."""

import os
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import click

from extracted.frontend.reader import UnsupportedC
from formal.bug import verdict_on
from proofs import build
from proofs.bugs import catch_bugs
from proofs.import_memories import MODULES, UnreadableMemory
from proofs.report import claim_id, headlines, unlisted_assumptions
from tools.claims import Claim, Status, hashes

EXTRACTED = Path("build/extracted")
WORK = Path("build/proofs/main")
ALLOWED = build.SOURCES / "assumptions.txt"
COQCHK = ["coqchk", "-silent", "-bytecode-compiler", "yes", *build.LOAD_PATH, "K1.Theorems"]
COQCHK_TIMEOUT_SECONDS = 1800

_claim = partial(
    Claim,
    rerun="make prove",
    tools=["clang", "coq", "llvm", "yosys"],
    inputs=hashes(
        [
            *EXTRACTED.glob("*.[ch]"),
            *Path("hls").glob("k1_field.[ch]"),
            *build.SOURCES.rglob("*.v"),
            *Path("extracted/frontend").glob("*.py"),
            *build.SOURCES.glob("import_*.py"),
            *(build.VERILOG / name for name in MODULES),
            ALLOWED,
        ]
    ),
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def theorems() -> None:
    """Compile, then print each headline theorem and what it assumes."""
    began = time.monotonic()
    try:
        build.lay_out(EXTRACTED, WORK)
        failure = build.compile_module("Theorems", WORK, jobs=os.cpu_count() or 1, show=True)
    except (UnsupportedC, UnreadableMemory) as error:
        failure = build.Failure(None, str(error))
    seconds = time.monotonic() - began

    allowed = re.findall(r"^[^#\s]\S*", ALLOWED.read_text(encoding="utf-8"), re.M)
    all_hold = True
    for name, statement in headlines().items():
        status: Status
        if failure:
            status = "failed" if failure.lemma else "unknown"
            evidence: dict[str, object] = {"stopped at": failure.lemma, "error": failure.output}
        else:
            printed, assumptions, unlisted = unlisted_assumptions(f"Theorems.{name}", allowed, WORK)
            print(f"\n{printed}\nAssumptions: {assumptions}")
            if unlisted:
                print(f"not listed in {ALLOWED}: {', '.join(unlisted)}")
            status = "failed" if unlisted else "proved"
            evidence = {"theorem": printed, "assumptions": assumptions}
        all_hold &= _claim(
            id=claim_id(name),
            statement=statement,
            method="Coq. What a theorem says of C, it says of what the front end reads from it, "
            "and what it says of a memory, of what Yosys reads from its Verilog. "
            "The time is that of compiling what had changed, for all the theorems together.",
            bounds="All values in the ranges that the theorem states.",
            seconds=seconds,
            status=status,
            evidence=evidence,
        ).record()
    if failure:
        print(f"{failure.output}\nCoq stopped{f' at {failure.lemma}' if failure.lemma else ''}.")
    sys.exit(not all_hold)


@main.command()
def recheck() -> None:
    """Have coqchk, Coq's independent checker, go over the compiled proofs and their libraries."""
    began = time.monotonic()
    done = subprocess.run(["timeout", str(COQCHK_TIMEOUT_SECONDS), *COQCHK], cwd=WORK, check=False)
    holds = _claim(
        id="coq.recheck",
        statement="coqchk accepts Theorems.vo and everything that it depends on.",
        method=" ".join(COQCHK),
        bounds="Every compiled file, the standard library and Coqprime included.",
        seconds=time.monotonic() - began,
        status="failed" if done.returncode else "proved",
    ).record()
    sys.exit(not holds)


@main.command()
def bugs() -> None:
    """Plant a bug for each proof, and require that proof to fail."""
    began = time.monotonic()
    outcomes = catch_bugs(EXTRACTED, WORK)
    holds = _claim(
        id="sanity.coq.bugs",
        statement="Each bug planted for a Coq proof makes it fail, and a planted axiom is named.",
        method="Each bug goes into a copy of the sources, which is read and compiled as usual.",
        seconds=time.monotonic() - began,
        **verdict_on(outcomes),
    ).record()
    sys.exit(not holds)


if __name__ == "__main__":
    main()
