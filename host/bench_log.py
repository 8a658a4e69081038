"""Frames a second and peak memory of `k1core log`, on the simulated core."""

import random
import tempfile
import time
from pathlib import Path
from typing import TypedDict

from k1core import _bench

from host.bench_command import peak_memory_kib

FRAME_BYTES = 1024
FRAME_COUNTS = (10_000, 100_000)


class Row(TypedDict):
    command: str
    frames: int
    frames_per_second: int
    peak_memory_kib: int


_COMMANDS = {
    "sign, a folder": "sign --key key -o folder.log frames",
    "verify, a folder": "verify --pub pub folder.log frames",
    "sign, a stream": f"sign --key key -o stream.log --frame-size {FRAME_BYTES} stream",
    "verify, a stream": "verify --pub pub stream.log stream",
}


def _lay_out(folder: Path, count: int) -> None:
    contents = random.Random(0)
    (folder / "key").write_text(_bench.SECRET.hex())
    peak_memory_kib(folder, "pubkey --key key -o pub")
    (folder / "frames").mkdir()
    with (folder / "stream").open("wb") as stream:
        for number in range(count):
            content = contents.randbytes(FRAME_BYTES)
            stream.write(content)
            (folder / f"frames/{number}.raw").write_bytes(content)
    peak_memory_kib(folder, "log sign --key key -o compiled.log --frame-size 1 /dev/null")


def measure_log() -> list[Row]:
    """Each time is that of the whole command, start-up included."""
    rows = []
    for count in FRAME_COUNTS:
        with tempfile.TemporaryDirectory() as folder:
            _lay_out(Path(folder), count)
            for name, line in _COMMANDS.items():
                began = time.perf_counter()
                peak = peak_memory_kib(Path(folder), f"log {line}")
                rate = round(count / (time.perf_counter() - began))
                rows.append(
                    Row(command=name, frames=count, frames_per_second=rate, peak_memory_kib=peak)
                )
    return sorted(rows, key=lambda row: list(_COMMANDS).index(row["command"]))
