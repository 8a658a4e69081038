"""Rates, delays and peak memory of `k1core log`, on the simulated core."""

import os
import random
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

from k1core import _bench
from k1core._log import segments

from evidence import Json
from tools.bench.command import peak_kib_at_end, peak_memory_kib, start

FRAME_BYTES = 1024
FRAME_COUNTS = (100_000, 1_000_000)
_PICTURES = 100
_FFMPEG = f"ffmpeg -nostdin -v error -f lavfi -i testsrc=size=32x24 -frames {_PICTURES} -f mjpeg -"
_FOLLOWED_FILES = 10
_CAMERA_SECONDS = 0.04
_TAIL_BYTES = 16384
"""The lines of a second of frames and their seal fit in this."""

type Cost = tuple[float, int]  # Seconds, and the peak of memory in KiB.

_SIGN_FOLDER = "sign --key key -o folder.log --rotate 4M frames"
_SIGN_MJPEG = "sign --key key -o mjpeg.log --rotate 4M --frames mjpeg --record recording"
_RATES = {
    "Sign, a folder": _SIGN_FOLDER,
    "Verify, a folder": "verify --pub pub folder.log frames",
    "Sign, a stream": f"sign --key key -o stream.log --frame-size {FRAME_BYTES} stream",
    "Verify, a stream": "verify --pub pub stream.log stream",
    "Sign and record, MJPEG": f"{_SIGN_MJPEG} mjpeg",
    "Verify, MJPEG": "verify --pub pub mjpeg.log recording",
}
_RESTARTS = {
    "Restart, MJPEG": f"{_SIGN_MJPEG} /dev/null",
    "Looking for changes in a folder": _SIGN_FOLDER,
}
_RESTART_FOLLOW = "Restart, following a folder"
_FOLLOW = "Follow, from a file to its seal"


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
    pictures = subprocess.check_output(_FFMPEG.split())
    with (folder / "mjpeg").open("wb") as stream:
        stream.writelines([pictures] * (count // _PICTURES))
    peak_memory_kib(folder, "log sign --key key -o compiled.log --frames lines pub")
    os.sync()  # Or the first command's flushes would wait for all of this.


def _timed(folder: Path, line: str) -> Cost:
    """The time is that of the whole command, start-up included."""
    began = time.perf_counter()
    peak = peak_memory_kib(folder, f"log {line}")
    return time.perf_counter() - began, peak


def _is_sealed(log: Path, name: str) -> bool:
    """Whether one of the last frames has a name that begins so, and a seal."""
    with Path(segments.files(str(log))[-1]).open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return b'"signature"' in file.read().partition(f'"{name}'.encode())[2]


def _follow(folder: Path) -> dict[str, Cost]:
    """A camera writes all through the start. Then lone files wait for their seals, the first of
    them while the signer may still be listing the folder."""
    log, began, waits = folder / "folder.log", time.perf_counter(), []
    signer = start(folder, f"log {_SIGN_FOLDER} --follow")
    try:
        while signer.poll() is None and not _is_sealed(log, "early"):
            (folder / f"frames/early{time.perf_counter_ns()}").write_text("picture")
            time.sleep(_CAMERA_SECONDS)
        restart = time.perf_counter() - began
        for name in (f"live{number}" for number in range(_FOLLOWED_FILES)):
            (folder / "frames" / name).write_text(name)
            began = time.perf_counter()
            while signer.poll() is None and not _is_sealed(log, name):
                time.sleep(0.005)
            waits.append(time.perf_counter() - began)
    finally:
        signer.terminate()
    peak = peak_kib_at_end(signer)
    return {_RESTART_FOLLOW: (restart, peak), _FOLLOW: (max(waits), peak)}


def _costs(count: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        _lay_out(folder := Path(name), count)
        timed = {what: _timed(folder, line) for what, line in (_RATES | _RESTARTS).items()}
        return timed | _follow(folder)


def measure_log() -> Json:
    """The rows of `tables.LOGS`."""
    costs = {count: _costs(count) for count in FRAME_COUNTS}
    rates, delays = [], []
    for what, count in product([*_RATES, *_RESTARTS, _RESTART_FOLLOW, _FOLLOW], FRAME_COUNTS):
        seconds, peak = costs[count][what]
        row = {"frames": count, "peak_memory_kib": peak}
        if what in _RATES:
            rates.append({"command": what, "frames_per_second": round(count / seconds), **row})
        else:
            delays.append({"what": what, "milliseconds": round(1000 * seconds), **row})
    return {"log": rates, "log_delays": delays}
