"""Lint each board design, and the simulators' C++: python -m board.sim.lint FOLDER"""

import subprocess
import sys
from pathlib import Path

from k1core import _verilator

from board import sim
from board.cores import ISOLATED, SIGNER
from board.design import DECLARED
from board.firmware import WARNINGS


def _lint_harness(
    source: Path, top: str, verilog: list[Path], flags: list[str], work: Path
) -> None:
    options = _verilator.translate(work, top, verilog)
    command = ["g++", *options, "-fsyntax-only", *WARNINGS, *flags, str(source.absolute())]
    subprocess.run(command, cwd=work, check=True)


if __name__ == "__main__":
    work = Path(sys.argv[1])
    lint = ["verilator", "--lint-only", "-Wall", "--no-timing", "--top-module", "bench"]
    for design in DECLARED:
        folder = work / design.label
        sources = [sim.write_bench(design, folder), *design.export(folder)]
        subprocess.run([*lint, sim.HERE / "lint.vlt", *sources], check=True)
        if design.cores == (ISOLATED,):  # It has every pin that any other has.
            _lint_harness(sim.HERE / "k1board_sim.cpp", "bench", sources, sim.flags(design), work)
    _lint_harness(Path("host/sim/k1core_sim.cpp"), SIGNER.module, SIGNER.files, sim.INCLUDES, work)
