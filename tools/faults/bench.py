"""Builds bench.cpp around the committed Verilog, and speaks its protocol."""

import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from k1core import _verilator

from bluespec.microcode.affine import times_g
from bluespec.regmap import Command
from board.cores import SIGNER, Core
from evidence.files import write_if_changed
from evidence.inputs import files
from extracted.curves import CURVES, Curve
from tools.faults.state import Element


@dataclass(frozen=True)
class Call:
    """One call of the driver. The keys are seeded test data, and fill the slots."""

    curve: Curve
    command: Command
    checked: bool
    keys: tuple[bytes, ...]
    """An empty one leaves its slot for a derived key."""
    slot: int
    digest: bytes
    entropy: bytes
    peer_secret: int

    @property
    def secret(self) -> int:
        return int.from_bytes(self.keys[self.slot])


class Flip(NamedTuple):
    """Happens just after that clock edge of the call."""

    cycle: int
    name: str
    word: int
    bit: int


class Answer(NamedTuple):
    status: int  # the driver's
    cycles: int
    results: bytes  # two numbers and the recovery id, as the driver returned them
    reads: bytes  # the numbers, as the bus gave them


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
    bench: Path, call: Call, flips: Sequence[Flip] = (), watched: Sequence[str] = ()
) -> Transcript:
    """`flips` are in the order of their cycles."""
    peer = b"\x04" + b"".join(x.to_bytes(32) for x in times_g(call.curve, call.peer_secret))
    lines = [
        f"{CURVES.index(call.curve)} {call.command.code} {call.checked:d} {call.slot}",
        " ".join(x.hex() or "-" for x in (*call.keys, call.digest, call.entropy, peer)),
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
            case ["answer", status, cycles, results, reads]:
                returned = bytes.fromhex(results), bytes.fromhex(reads)
                answers.append(Answer(int(status), int(cycles), *returned))
    if len(answers) != len(flips) + 1:
        raise RuntimeError(f"{len(answers)} answers to {len(flips)} flips and a run without")
    return Transcript(answers[:-1], answers[-1], changes)
