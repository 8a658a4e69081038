"""Builds bench.cpp around the committed Verilog, and speaks its protocol."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tools.faults.state import TOP, VERILOG, Element
from tools.files import write_if_changed

DRIVER = sorted(Path("host/driver").glob("*.[ch]"))
SOURCES = [
    *map(Path, ("tools/faults/bench.cpp", "tools/faults/signals.h")),
    *sorted(Path("host/sim").glob("k1core_sim.*")),
]


@dataclass(frozen=True)
class Signing:
    """One call of the driver. The keys are seeded test data, and fill the slots."""

    checked: bool
    keys: tuple[bytes, ...]
    slot: int
    digest: bytes
    entropy: bytes | None


class Flip(NamedTuple):
    """Happens just after that clock edge of the call."""

    cycle: int
    name: str
    word: int
    bit: int


class Answer(NamedTuple):
    status: int  # the driver's
    cycles: int
    signature: bytes  # r, s and the recovery id, as the driver returned them
    reads: bytes  # r and s, as the bus gave them


@dataclass(frozen=True)
class Transcript:
    flipped: list[Answer]
    fault_free: Answer
    # Without a flip: each watched signal's new values, by their cycles.
    changes: dict[str, dict[int, int]]


def write_access(state: Sequence[Element], folder: Path) -> Path:
    """Only what must be reached is made public, which lets Verilator optimise the rest."""
    leaves = sorted({element.name.rpartition(".")[2] for element in state})
    access = [f'public_flat_rw -module "*" -var "{leaf}"' for leaf in leaves]
    access.append('public_flat_rd -module "k1_*" -var "address"')
    write_if_changed(folder / "access.vlt", "\n".join(["`verilator_config", *access, ""]))
    return folder / "access.vlt"


def build(state: Sequence[Element], folder: Path) -> Path:
    access, folder = write_access(state, folder), folder.resolve()
    driver = folder / "driver.o"
    c_files = [path for path in DRIVER if path.suffix == ".c"]
    subprocess.run(["cc", "-std=c99", "-O1", "-r", "-o", driver, *c_files], check=True)
    (folder / "bench").unlink(missing_ok=True)  # Verilator's makefile does not watch the driver.
    includes = " ".join(f"-I{Path(x).resolve()}" for x in ("host/driver", "host/sim"))
    subprocess.run(
        [
            *("verilator", "--cc", "--exe", "--build", "-j", "0", "--top-module", TOP, "-O3"),
            *("-DBSV_NO_INITIAL_BLOCKS", "--x-assign", "fast", "--x-initial", "fast"),
            *("-Wno-fatal", "--Mdir", str(folder), "-o", "bench", "-MAKEFLAGS", "OPT_FAST=-O2"),
            *("-CFLAGS", f"{includes} -Wall -Wextra -Werror"),
            *(access, *VERILOG),
            *(path.resolve() for path in SOURCES if path.suffix == ".cpp"),
            driver,
        ],
        check=True,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"MAKEFLAGS": ""},  # An outer make's job server is out of reach.
    )
    return folder / "bench"


def run(
    bench: Path, signing: Signing, flips: Sequence[Flip] = (), watched: Sequence[str] = ()
) -> Transcript:
    """`flips` are in the order of their cycles."""
    numbers = (*signing.keys, signing.digest, signing.entropy)
    lines = [
        f"{signing.checked:d} {signing.slot} {' '.join(x.hex() if x else '-' for x in numbers)}",
        *(f"watch {name}" for name in watched),
        *(f"flip {' '.join(map(str, flip))}" for flip in flips),
    ]
    output = subprocess.check_output([bench], input="\n".join(lines), text=True)
    answers = []
    changes: dict[str, dict[int, int]] = defaultdict(dict)
    for line in output.splitlines():
        match line.split():
            case ["value", cycle, name, value]:
                changes[name][int(cycle)] = int(value)
            case ["signed", status, cycles, signature, reads]:
                answers.append(
                    Answer(int(status), int(cycles), *map(bytes.fromhex, (signature, reads)))
                )
    if len(answers) != len(flips) + 1:
        raise RuntimeError(f"{len(answers)} answers to {len(flips)} flips and a run without")
    return Transcript(answers[:-1], answers[-1], changes)
