"""Lint each board design, and the simulators' C++: python -m board.sim.lint FOLDER"""

import subprocess
import sys
from pathlib import Path

from k1core import _verilator

from board.cores import SIGNER
from board.design import DECLARED
from board.firmware import WARNINGS
from board.sim import HERE, INCLUDES, write_bench


def _lint_harness(source: Path, top: str, verilog: list[Path], folder: Path) -> None:
    options = _verilator.translate(folder, top, verilog)
    command = ["g++", *options, "-fsyntax-only", *WARNINGS, *INCLUDES, str(source.absolute())]
    subprocess.run(command, cwd=folder, check=True)


if __name__ == "__main__":
    bench = write_bench(work := Path(sys.argv[1]))
    lint = ["verilator", "--lint-only", "-Wall", "--no-timing", "--top-module", "bench"]
    designs = {design.name: design.export(work / design.label) for design in DECLARED}
    for sources in designs.values():
        subprocess.run([*lint, HERE / "lint.vlt", bench, *sources], check=True)
    # The model's pins are the same with any core.
    _lint_harness(HERE / "k1board_sim.cpp", "bench", [bench, *designs[SIGNER.name]], work)
    _lint_harness(Path("host/sim/k1core_sim.cpp"), SIGNER.module, SIGNER.files, work)
