"""Cycles per operation, the simulator's speed, and the command's peak memory."""

import tempfile
from pathlib import Path
from typing import TypedDict

import k1core
from k1core import _bench

from tools.bench.command import peak_memory_kib

SECONDS_EACH = 1.0
FILE_SIZES = {"1 KiB": 1 << 10, "1 GiB": 1 << 30}


class Measurements(TypedDict):
    cycles: dict[str, int]
    operations: dict[str, _bench.Figures]
    simulator_signatures_per_second: float
    cli_peak_memory_kib: dict[str, int]


def _peak_memory_kib(file_size: int) -> int:
    """Of `k1core sign` on a sparse file of that size."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "key").write_text(_bench.SECRET.hex())
        with Path(folder, "message").open("wb") as message:
            message.truncate(file_size)
        return peak_memory_kib(Path(folder), "sign --key key -o signature message")


def measure() -> Measurements:
    """Takes about ten seconds."""
    with k1core.open("sim") as core:
        operations = _bench.measure(core, SECONDS_EACH)
    return {
        "cycles": {name: figures["cycles"] for name, figures in operations.items()},
        "operations": operations,
        "simulator_signatures_per_second": operations["sign"]["per_second"],
        "cli_peak_memory_kib": {name: _peak_memory_kib(size) for name, size in FILE_SIZES.items()},
    }
