"""Finding and running the machine's compilers."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from ._errors import DeviceError

_FAILURE_LINES = 20
_DEFAULTS = {"CC": "cc", "CXX": "c++"}


def _find(language: str, package: str, *variables: str) -> list[str]:
    """The first compiler that exists, of those that these environment variables name."""
    commands = [shlex.split(os.environ.get(name, "")) or [_DEFAULTS[name]] for name in variables]
    for command in commands:
        if shutil.which(command[0]):
            return command
    raise DeviceError(
        f"k1core compiles itself on first use and found no {language} compiler "
        f"('{commands[0][0]}'); install one (apt install {package}) or name it in {variables[0]}"
    )


def cxx_compiler() -> list[str]:
    return _find("C++", "g++", "CXX")


def c_compiler() -> list[str]:
    """A C++ compiler will do."""
    return _find("C", "gcc", "CC", "CXX")


def run(work: Path, *command: str | Path) -> str:
    result = subprocess.run(
        command, cwd=work, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if result.returncode != 0:
        ending = "\n".join(result.stderr.splitlines()[-_FAILURE_LINES:])
        raise DeviceError(f"{command[0]} failed with status {result.returncode}:\n{ending}")
    return result.stdout
