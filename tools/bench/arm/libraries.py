"""Each library's instructions for sign, verify and ECDH, on inputs that the core has answered."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import k1core
from k1core._bench_report import Counts

from tools.bench import BenchError
from tools.bench.arm import programs
from tools.bench.arm.emulator import Emulator

CASES = 8
OPERATIONS = ("sign", "verify", "ecdh")


@dataclass(frozen=True)
class Case:
    secret: bytes
    digest: bytes
    point: bytes
    given: bytes  # A signature by the owner of `point`.
    # The core's answers.
    valid: bool
    signature: bytes
    shared: bytes


def _compact(signature: k1core.Signature) -> bytes:
    return signature.r.to_bytes(32) + signature.s.to_bytes(32)


def answered_case(
    core: k1core.Core, seed: int, curve: str = "secp256k1", *, forged: bool = False
) -> Case:
    draw = random.Random(seed).randbytes
    secret, digest = draw(32), draw(32)
    with core.load_key(draw(32), curve=curve) as peer:
        point, given = peer.public_key, peer.sign(draw(32) if forged else digest)
    with core.load_key(secret, curve=curve) as key:
        valid = core.verify(point, digest, given, curve=curve)
        answers = valid, _compact(key.sign(digest)), key.exchange(point)
    return Case(secret, digest, point, _compact(given), *answers)


def _succeed(emulator: Emulator, function: str) -> None:
    if not emulator.call(function).result:
        raise BenchError(f"{function} failed")


def _run(emulator: Emulator, case: Case) -> dict[str, int]:
    emulator.write("inputs", case.secret + case.digest + case.point + case.given)
    _succeed(emulator, "job_load")
    calls = {name: emulator.call(f"job_{name}") for name in OPERATIONS}
    _succeed(emulator, "job_store")
    outputs = emulator.read("outputs", 96)
    agreement = {
        "sign": calls["sign"].result and outputs[:64] == case.signature,
        "verify": calls["verify"].result == case.valid,
        "ecdh": calls["ecdh"].result and outputs[64:] == case.shared,
    }
    if differing := [name for name, agrees in agreement.items() if not agrees]:
        raise BenchError(f"the ARM and the core disagree on {', '.join(differing)}")
    return {name: call.instructions for name, call in calls.items()}


def lowest_counts(emulator: Emulator, warm_up: Case, cases: Sequence[Case]) -> dict[str, int]:
    _succeed(emulator, "job_open")
    _run(emulator, warm_up)
    runs = [_run(emulator, case) for case in cases]
    return {name: min(run[name] for run in runs) for name in OPERATIONS}


def count(core: k1core.Core, curve: str = "secp256k1", cases: int = CASES) -> dict[str, Counts]:
    """For the libraries of `curve`. The warm-up is forged, so both verdicts are compared."""
    warm_up = answered_case(core, 0, curve, forged=True)
    counted = [answered_case(core, seed, curve) for seed in range(1, cases + 1)]
    versions = programs.package_versions()
    found: dict[str, Counts] = {}
    with TemporaryDirectory() as scratch:
        counter = programs.compile_counter(Path(scratch))
        for name, library in programs.LIBRARIES.items():
            if library.curve != curve:
                continue
            emulator = Emulator(programs.link(library, Path(scratch)), counter)
            instructions = lowest_counts(emulator, warm_up, counted)
            found[name] = {"version": versions[library.package], "instructions": instructions}
    return found
