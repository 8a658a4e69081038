"""The test suite, by area. An area is a folder here. It runs again when it changes, or code that it
imports, or anything listed for it. The Python package counts only for the areas that list it."""

import os
import subprocess
from functools import partial
from pathlib import Path

from bluespec import b233
from board import cores
from evidence import Check, Refuted
from evidence.inputs import code_of

C = ["build/extracted/*"]
DRIVER = ["host/driver/*", "host/service/k1core_many.*"]
SIGNER = [*(x for core in cores.SIGNERS.values() for x in core.patterns), "host/sim/*", *DRIVER]
CALCULATOR = [x for core in cores.CALCULATORS for x in core.patterns]
CALCULATOR += ["hls/bus/*", "hls/*.h", "host/field/*"]
DESIGN = [*SIGNER, *CALCULATOR, "board/rtl/*", "board/boards/*"]
BUILDER = [f"host/python/k1core/_{name}.py" for name in ("compilers", "native", "verilator")]
PACKAGE = [*SIGNER, "host/python/**/*", "host/linux/*", "host/log/*", "tests/host/standin/*"]
PACKAGE += ["host/wide/*"]
WIDE = [*b233.PATTERNS, "host/wide/*"]
WIDE_PAGES = ["docs/python.md", "docs/performance.md"]
LIBRARIES = [
    *SIGNER,
    "tests/host/standin/*",
    *(f"host/{x}/*" for x in ("link", "linux", "service")),
]
HELD = [f"host/{x}/**/*" for x in ("openssl", "pkcs11", "psa")]
MAKE = ["Makefile", "*/rules.mk", "*/*/rules.mk", "evidence/*", "tools/step.sh"]
ON_A_BOARD = [*MAKE, "host/*", "board/hardware/*"]
DECLARATIONS = [*MAKE, "*/checks.py", "*/*/checks.py"]

# The slowest come first.
AREAS = {
    "board": [*DESIGN, *WIDE, *MAKE, "board/**/*"],
    "host": [*PACKAGE, *LIBRARIES, "host/*"],
    "hls": [*C, *SIGNER, *CALCULATOR, "hls/vitis/*", "docs/hls-interface.md"],
    "log": [*PACKAGE, "docs/log.md"],
    "engine": SIGNER,
    "bus": [*SIGNER, *CALCULATOR],
    "deploy": [*PACKAGE, *DESIGN, *ON_A_BOARD],
    "isolation": SIGNER,
    "firmware": [*DESIGN, "board/firmware/**/*", "host/log/*", "host/random/*", "docs/firmware.md"],
    "sequencer": [*SIGNER, "proofs/Spec/*.v", "proofs/Checker/Interval.v"],
    "evidence": [*C, *DECLARATIONS, "tools/*.py", "CONTRIBUTING.md", "pyproject.toml"],
    "audit": [*DECLARATIONS, "tools/audit/**/*"],
    "extraction": [*C, "proofs/Spec/StraightLine.v"],
    "tooling": [*C, *SIGNER, *CALCULATOR, "bluespec/**/*", "formal/driver/harness/*", *MAKE],
    "bench": [*DESIGN, *PACKAGE, "docs/performance.md"],
    "faults": SIGNER,
    "arithmetic": [*C, *SIGNER],
    "mutate": SIGNER,
    "wallets": [*PACKAGE, "docs/wallets.md"],
    "random": [*SIGNER, "host/random/*"],
    "proofs": [*C, "proofs/**/*.v", "bluespec/verilog/k1_*.v"],
    "install": ["host/**/*", *PACKAGE, "pyproject.toml", "tools/wheel.py", "*.md", "docs/*.md"],
    "mbedtls": [*LIBRARIES, "host/mbedtls/**/*", "host/random/*"],
    "wide": [*PACKAGE, *WIDE, *ON_A_BOARD, "board/rtl/*", "board/sim/*", *WIDE_PAGES],
    "several": [*PACKAGE, *DESIGN, *WIDE, *DECLARATIONS, "board/sim/*", "docs/several-cores.md"],
    "tls": [*LIBRARIES, *PACKAGE, *WIDE, "host/service/**/*", "host/openssl/**/*", "docs/tls.md"],
    "isolated": [
        *PACKAGE,
        *cores.ISOLATED.patterns,
        *DESIGN,
        "host/isolated/*",
        "docs/isolated.md",
    ],
    "kit": [*SIGNER, *CALCULATOR, *WIDE, *MAKE, "board/kit/**/*", "docs/kit.md"],
    "held": [*LIBRARIES, *PACKAGE, *HELD, "docs/held.md", "docs/pkcs11.md", "docs/mbedtls.md"],
}
OWN_GOALS = ("proofs", "install", "mbedtls", "tls", "held", "wide", "several", "isolated", "kit")


def run(area, work):
    """Several areas compile the same simulators and the annealer. Users have g++."""
    cache = {
        "CCACHE_DIR": str(Path("build/cache/ccache").absolute()),
        "CXX": "ccache c++" if area == "install" else "ccache clang++",
        "PATH": f"/usr/lib/ccache:{os.environ['PATH']}",
    }
    command = ["pytest", "-q", f"--junitxml={work}.xml", "-o", f"cache_dir={work}", f"tests/{area}"]
    if subprocess.run(command, env=os.environ | cache).returncode:
        raise Refuted(f"tests/{area} failed")


def imported(area):
    modules = [".".join(path.with_suffix("").parts) for path in Path("tests", area).glob("*.py")]
    return [x for x in code_of("tests.conftest", *modules) if not x.startswith("host/python/")]


def declare(area):
    return Check(
        __name__,
        f"test-{area}",
        partial(run, area),
        inputs=[f"tests/{area}/**/*", *BUILDER, *AREAS.get(area, [*PACKAGE, *DESIGN, *C])],
        find_inputs=partial(imported, area),
        settings={name: os.environ.get(name) for name in ("K1CORE_VECTORS", "K1CORE_MBEDTLS")},
        goals=[f"test-{area}" if area in OWN_GOALS else "test"],
    )


FOLDERS = sorted(path.parent.name for path in Path("tests").glob("*/test_*.py"))
CHECKS = list(map(declare, dict.fromkeys([*AREAS, *FOLDERS])))
