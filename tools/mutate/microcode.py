"""Mutants of the microcode, its constants and its table meet Coq, and then the simulated core."""

from functools import partial
from pathlib import Path

from proofs import build
from tools.mutate import coq
from tools.mutate.mutant import Mutant
from tools.mutate.rom import MEMORIES, TABLE
from tools.mutate.suite import QUICK_TESTS, SLOW_TESTS
from tools.mutate.trial import Detector, Steps, Verdict


def _coq(memory: Path, tree: Path) -> Verdict:
    of_rom = ["Microcode/RomChecked", "Microcode/RomConfirmed", "Chosen/Bip340Checked"]
    checkers = ["Microcode/TableChecked"] if memory == TABLE else of_rom
    return coq.recompile(tree, partial(build.import_memory, tree / memory), checkers)


def plan(mutant: Mutant, tree: Path) -> Steps:
    """The theorems say nothing of the cycle counts, nor of what is left inside the units."""
    reads = MEMORIES + coq.sources()
    yield Detector(f"Coq on {mutant.file.name}", partial(_coq, mutant.file), reads)
    yield from QUICK_TESTS + SLOW_TESTS
    yield coq.ALL_HOLD
