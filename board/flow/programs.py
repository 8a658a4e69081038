"""Finding the data of the flow's programs, and running them."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from board.flow import FlowError

NEXTPNR = "nextpnr-himbaechel-xilinx"


def shared_data(relative: str) -> Path:
    """A file or folder in the `share` folder of the prefix where nextpnr is installed."""
    program = shutil.which(NEXTPNR)
    if program is None:
        raise FlowError(f"{NEXTPNR} is not on PATH")
    path = Path(program).resolve().parents[1] / "share" / relative
    if not path.exists():
        raise FlowError(f"{path} is not installed")
    return path


def run(command: Sequence[str], folder: Path, timeout_seconds: float) -> str:
    """Gives what the program printed."""
    try:
        result = subprocess.run(
            command, cwd=folder, timeout=timeout_seconds, capture_output=True, text=True
        )
    except subprocess.TimeoutExpired:
        raise FlowError(f"{command[0]} did not finish in {timeout_seconds:g} s") from None
    if result.returncode:
        last_lines = (result.stdout + result.stderr).splitlines()[-10:]
        raise FlowError("\n".join([f"{command[0]} failed:", *last_lines]))
    return result.stdout + result.stderr


def nextpnr_version() -> str:
    """`evidence.versions` reads standard output, and nextpnr answers on standard error."""
    return run([NEXTPNR, "--version"], Path(), 60).strip()
