"""Running a script of Yosys, and what its cells are."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from evidence import Unknown

TIMEOUT_SECONDS = 900
# Cells whose output is a function of their inputs, defined for all of them.
LOGIC = (
    r"\$(add|sub|mul|neg|pos|not|and|or|xn?or|s?sh[lr]|shift|[pb]?mux|eq|ne|[lg][te]|logic_\w+"
    r"|reduce_\w+)"
)


class YosysError(Unknown):
    """The script stopped at an error of its own, and not for lack of time."""


def run(script: Sequence[str], folder: Path, subject: str) -> str:
    """Gives what the script wrote to no file. `subject` names what it reads, for an error."""
    command = ["yosys", "-qq", "-p", "; ".join(script)]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Unknown(f"Yosys ran out of time on {subject}") from None
    if done.returncode:
        raise YosysError(f"Yosys cannot take {subject}: {done.stderr.strip()}")
    return done.stdout
