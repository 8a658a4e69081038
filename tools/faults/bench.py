"""Builds bench.cpp around the committed Verilog, and speaks its protocol."""

import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from k1core import _verilator

from board.cores import SIGNER, Core
from evidence.files import write_if_changed
from evidence.inputs import files
from extracted.curves import CURVES, SECP256K1, Curve
from tools.faults.state import Element


@dataclass(frozen=True)
class Signing:
    """One call of the driver. The keys are seeded test data, and fill the slots."""

    checked: bool
    keys: tuple[bytes, ...]
    slot: int
    digest: bytes
    entropy: bytes | None
    curve: Curve = SECP256K1
    schnorr: bool = False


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


def build(state: Sequence[Element], folder: Path, core: Core = SIGNER) -> Path:
    verilog = [write_access(state, folder), *core.files]
    harness = files("tools/faults/bench.cpp", "host/sim/*.cpp", "host/driver/*.c")
    includes = [f"-I{Path(x).absolute()}" for x in ("host/driver", "host/sim")]
    flags = [*includes, "-Wall", "-Wextra", "-Werror"]
    return _verilator.build(folder / "bench", core.module, verilog, harness, flags=flags)


def run(
    bench: Path, signing: Signing, flips: Sequence[Flip] = (), watched: Sequence[str] = ()
) -> Transcript:
    """`flips` are in the order of their cycles."""
    numbers = (*signing.keys, signing.digest, signing.entropy)
    lines = [
        f"{CURVES.index(signing.curve)} {signing.schnorr:d} {signing.checked:d} {signing.slot}",
        " ".join(x.hex() if x else "-" for x in numbers),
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
                returned = bytes.fromhex(signature), bytes.fromhex(reads)
                answers.append(Answer(int(status), int(cycles), *returned))
    if len(answers) != len(flips) + 1:
        raise RuntimeError(f"{len(answers)} answers to {len(flips)} flips and a run without")
    return Transcript(answers[:-1], answers[-1], changes)
