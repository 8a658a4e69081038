"""Files of the test suite as checks."""

import json
import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

from formal.mutate.mutant import read
from formal.mutate.trial import Check, Finding, files

TIMEOUT_SECONDS = 1800
# A mutant's simulator runs for a moment, so it is cheaper to build it with less optimisation.
COMPILER = "bash -c 'exec %s c++ \"${@/#-O2/-Og}\"' -" % (
    "ccache" if shutil.which("ccache") else ""
)
SIMULATOR = files(
    *("bluespec/verilog/*.v", "host/driver/*", "host/sim/*", "host/python/k1core/*.py")
)


def _with_imports(test: Path) -> list[Path]:
    """The test and its fixtures, with the modules that they import and the files they name."""
    found = [test, *files(*(f"{folder}/conftest.py" for folder in test.parents))]
    for path in found:
        text = read(path) if path.suffix == ".py" else ""
        names = [path.with_name(name) for name in re.findall(r'"(\w+\.\w+)"', text)]
        for package, members in re.findall(r"^from ([\w.]+) import (\([^)]*|.*)", text, re.M):
            folder = Path(*package.split("."))
            names += [folder.with_suffix(".py"), folder / "__init__.py", *folder.glob("*.toml")]
            names += [folder / f"{member}.py" for member in re.findall(r"\w+", members)]
        found += [name for name in dict.fromkeys(names) if name.is_file() and name not in found]
    return found


def run_tests(test: str, chosen: str, tree: Path) -> Finding:
    report = tree / "failure.json"
    report.unlink(missing_ok=True)
    caches = {"K1CORE_NATIVE_CACHE": "native", "CCACHE_DIR": "ccache"}
    environment = {name: str(tree.parent / folder) for name, folder in caches.items()}
    with (tree / f"{Path(test).stem}.log").open("w") as log:
        done = subprocess.run(
            [
                *(
                    "timeout",
                    str(TIMEOUT_SECONDS),
                    "pytest",
                    "-x",
                    "--tb=short",
                    test,
                    "-k",
                    chosen,
                ),
                *("-p", "formal.mutate.plugin", "--basetemp", tree / "temporary"),
            ],
            cwd=tree,
            env=os.environ | environment | {"CXX": COMPILER, "PYTHON_CPU_COUNT": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            check=False,
        )
    if done.returncode == 0:
        return Finding("pass")
    if done.returncode != 1 or not report.exists():
        return Finding("unknown", f"pytest ended with status {done.returncode}")
    failure = json.loads(report.read_bytes())
    if not failure["is_verdict"]:
        return Finding("unknown", failure["message"])
    return Finding("fail", failure["message"], failure["test"], "test")


def tests(test: str, design: list[Path], chosen: str = "") -> Check:
    """`chosen` is as for pytest's -k."""
    reads = [
        *design,
        *_with_imports(Path(test)),
        *files("formal/mutate/suite.py", "formal/mutate/plugin.py"),
    ]
    return Check(f"{test} {chosen}".strip(), partial(run_tests, test, chosen), reads)


# The tests of the signing core's Verilog. The slow ones build simulators of their own.
QUICK_TESTS = [
    tests(f"tests/host/test_{name}.py", SIMULATOR)
    for name in ("pitfalls", "timing", "registers", "reference")
]
WIPING = tests("tests/engine/test_wipe.py", SIMULATOR)
# Only these reach the second run and the parity checks.
GUARDS = [
    tests("tests/host/test_checked.py", SIMULATOR),
    tests("tests/faults/test_guards.py", [*SIMULATOR, *files("tools/faults/*.h")]),
]
SLOW_TESTS = [tests("tests/bus/test_axi.py", SIMULATOR), WIPING]
