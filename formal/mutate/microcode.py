"""Mutants of the microcode, its constants and its table meet Coq, and then the simulated core."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from formal.mutate import coq
from formal.mutate.mutant import Mutant
from formal.mutate.rom import MEMORIES, TABLE
from formal.mutate.suite import QUICK_TESTS, SLOW_TESTS
from formal.mutate.trial import Check, Excuse, Finding
from proofs import build


def _coq(memory: Path, tree: Path) -> Finding:
    checker = "Microcode/TableChecked" if memory == TABLE else "Microcode/RomChecked"
    return coq.recompile(tree, partial(build.import_memory, tree / memory), [checker])


def plan(mutant: Mutant, tree: Path) -> Iterator[Check | Excuse]:
    """The theorems say nothing of the cycle counts, nor of what is left inside the units."""
    yield Check(f"Coq on {mutant.file.name}", partial(_coq, mutant.file), MEMORIES + coq.sources())
    yield from QUICK_TESTS + SLOW_TESTS
    yield Excuse("Proved: every theorem holds of the mutant too, so it gives the same results.", [])
