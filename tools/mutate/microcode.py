"""Mutants of the microcode, its constants and its table meet Coq, and then the simulated core."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from proofs import build
from tools.mutate import coq
from tools.mutate.mutant import Mutant
from tools.mutate.rom import MEMORIES, TABLE
from tools.mutate.suite import QUICK_TESTS, SLOW_TESTS
from tools.mutate.trial import Check, Excuse, Finding


def _coq(memory: Path, tree: Path) -> Finding:
    checker = "Microcode/TableChecked" if memory == TABLE else "Microcode/RomChecked"
    return coq.recompile(tree, partial(build.import_memory, tree / memory), [checker])


def plan(mutant: Mutant, tree: Path) -> Iterator[Check | Excuse]:
    """The theorems say nothing of the cycle counts, nor of what is left inside the units."""
    yield Check(f"Coq on {mutant.file.name}", partial(_coq, mutant.file), MEMORIES + coq.sources())
    yield from QUICK_TESTS + SLOW_TESTS
    yield Excuse("Proved: every theorem holds of the mutant too, so it gives the same results.")
