"""Run the Vitis top and its test bench with g++, as they are and with planted bugs."""

import subprocess
from pathlib import Path

from evidence import Finding, Unknown
from evidence.bugs import Bug, Trial, c_function, trials
from hls.vitis import project

# Vitis compiles C++14.
COMPILER = [
    *("g++", "-std=c++14", "-O1", "-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow"),
    *("-Wconversion", "-fsanitize=undefined", "-fno-sanitize-recover=all"),
]
TIMEOUT_SECONDS = 300
MISMATCH = "mismatch"
BUGS = [
    Bug("p itself passes the range check", "k1_field.c", r"\+ 977u", "+ 976u", MISMATCH),
    Bug(
        "the product folds by a wrong constant",
        "fiat_dettman_32.c",
        r"0x3d10",
        "0x3d00",
        MISMATCH,
        c_function(r"\w+_dettman_mul"),
    ),
    Bug(
        "the operands change places", project.TOP.name, "= a, right = b", "= b, right = a", MISMATCH
    ),
]


def _compile(folder: Path, *arguments: str | Path) -> None:
    if subprocess.run([*COMPILER, *arguments], cwd=folder, check=False).returncode:
        raise Unknown(f"g++ failed in {folder}")


class Bench:
    def __init__(self, work: Path) -> None:
        self._work, self._object = work, work.absolute() / "bench.o"
        project.stage(work)
        _compile(work, "-c", "-o", self._object, project.BENCH.name)

    def _run(self, folder: Path) -> tuple[subprocess.CompletedProcess[str], int, int]:
        """With the numbers of cases and of mismatches."""
        _compile(folder, "-o", "bench", project.TOP.name, self._object)
        done = subprocess.run(
            ["./bench"], cwd=folder, stdout=subprocess.PIPE, text=True, timeout=TIMEOUT_SECONDS
        )
        return done, *project.bench_counts(done.stdout)

    def judge(self) -> Finding:
        done, cases, mismatches = self._run(self._work)
        print(done.stdout, end="")
        has_passed = done.returncode == 0 and cases and not mismatches
        bounds = f"{cases} cases: pairs of edge values, unknown codes and random operands."
        return Finding("tested" if has_passed else "failed", {"output": done.stdout}, bounds)

    def _attempt(self, bug: Bug, folder: Path) -> list[str]:
        """A crash does not count: the bench must report a mismatch, and exit as Vitis needs."""
        project.stage(folder)
        bug.plant_in(folder)
        done, _, mismatches = self._run(folder)
        return [MISMATCH] * (done.returncode == 1 and mismatches > 0)

    def bugs(self) -> list[Trial]:
        return trials(BUGS, self._attempt, self._work)
