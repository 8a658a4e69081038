"""Runs a `k1core` command on the simulated core, and measures its memory."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import k1core
from k1core import _bench

# Linux hands a parent's peak down to its child in ru_maxrss, whereas VmHWM starts afresh at exec.
_RUN_AND_REPORT_PEAK = """
import pathlib
from k1core._cli import main
assert not main(standalone_mode=False)
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def start(folder: Path, line: str) -> subprocess.Popen[bytes]:
    """The tools' huge pages are switched off, since users' programs have none."""
    package = str(Path(k1core.__file__).resolve().parents[1])
    environment = {**os.environ, "PYTHONPATH": package, "GLIBC_TUNABLES": ""}
    command = [sys.executable, "-c", _RUN_AND_REPORT_PEAK, "--device", "sim", *line.split()]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)


def peak_kib_at_end(process: subprocess.Popen[bytes]) -> int:
    output, _ = process.communicate()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return int(output.split()[-1])


def peak_memory_kib(folder: Path, line: str) -> int:
    return peak_kib_at_end(start(folder, line))


def signing_peak_kib(file_size: int) -> int:
    """Of `k1core sign` on a sparse file of that size."""
    with TemporaryDirectory() as folder:
        Path(folder, "key").write_text(_bench.SECRET.hex())
        with Path(folder, "message").open("wb") as message:
            message.truncate(file_size)
        return peak_memory_kib(Path(folder), "sign --key key -o signature message")
