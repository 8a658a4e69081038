"""Finding and running the machine's compilers."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from ._errors import DeviceError

_FAILURE_LINES = 20


def _compiler(variable: str, default: str) -> list[str]:
    return shlex.split(os.environ.get(variable, "")) or [default]


def cxx_compiler() -> list[str]:
    command = _compiler("CXX", "c++")
    if not shutil.which(command[0]):
        raise DeviceError(
            f"k1core compiles itself on first use and found no C++ compiler ('{command[0]}'); "
            "install one (apt install g++) or name it in CXX"
        )
    return command


def c_compiler() -> list[str]:
    """A C++ compiler will do."""
    preferred = _compiler("CC", "cc")
    for command in (preferred, _compiler("CXX", "c++")):
        if shutil.which(command[0]):
            return command
    raise DeviceError(
        f"k1core compiles itself on first use and found no C compiler ('{preferred[0]}'); "
        "install one (apt install gcc) or name it in CC"
    )


def run(work: Path, *command: str | Path) -> str:
    result = subprocess.run(
        command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if result.returncode != 0:
        ending = "\n".join(result.stderr.splitlines()[-_FAILURE_LINES:])
        raise DeviceError(f"{command[0]} failed with status {result.returncode}:\n{ending}")
    return result.stdout
