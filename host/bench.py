"""Cycles per operation, the simulator's speed, and the command's peak memory.

Run it with host/python on PYTHONPATH. It prints `measure()` as JSON.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TypedDict

import k1core

SECRET = hashlib.sha256(b"k1core benchmark key").digest()
DIGEST = hashlib.sha256(b"k1core benchmark message").digest()
SIGNING_SECONDS = 3.0
FILE_SIZES = {"1 KiB": 1 << 10, "1 GiB": 1 << 30}

# Linux hands a parent's peak down to its child in ru_maxrss, whereas VmHWM starts afresh at exec.
_SIGN_AND_REPORT_PEAK = """
import pathlib
from k1core._cli import main
assert not main(standalone_mode=False)
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


class Measurements(TypedDict):
    cycles: dict[str, int]
    simulator_signatures_per_second: float
    cli_peak_memory_kib: dict[str, int]


def _cycles(core: k1core.Core) -> dict[str, int]:
    cycles = {}
    key = core.load_key(SECRET)
    cycles["load_key"] = core.last_cycles
    public_key = key.public_key
    cycles["public_key"] = core.last_cycles
    signature = key.sign(DIGEST)
    cycles["sign"] = core.last_cycles
    key.sign(DIGEST, entropy=DIGEST)
    cycles["sign_with_entropy"] = core.last_cycles
    if not core.verify(public_key, DIGEST, signature):
        raise k1core.DeviceError("the core rejected its own signature")
    cycles["verify"] = core.last_cycles
    key.exchange(public_key)
    cycles["ecdh"] = core.last_cycles
    key.erase()
    cycles["erase_key"] = core.last_cycles
    return cycles


def _signatures_per_second(core: k1core.Core) -> float:
    with core.load_key(SECRET) as key:
        count, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < SIGNING_SECONDS:
            key.sign(count.to_bytes(32))
            count += 1
    return round(count / elapsed, 1)


def _peak_memory_kib(file_size: int) -> int:
    """Of `k1core sign` on a sparse file of that size."""
    environment = {**os.environ, "PYTHONPATH": str(Path(k1core.__file__).resolve().parents[1])}
    arguments = ["sign", "--device", "sim", "--key", "key", "-o", "signature", "message"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "key").write_text(SECRET.hex())
        with Path(folder, "message").open("wb") as message:
            message.truncate(file_size)
        command = [sys.executable, "-c", _SIGN_AND_REPORT_PEAK, *arguments]
        return int(subprocess.check_output(command, cwd=folder, env=environment))


def measure() -> Measurements:
    """Takes about ten seconds."""
    with k1core.open("sim") as core:
        cycles, speed = _cycles(core), _signatures_per_second(core)
    return {
        "cycles": cycles,
        "simulator_signatures_per_second": speed,
        "cli_peak_memory_kib": {name: _peak_memory_kib(size) for name, size in FILE_SIZES.items()},
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
