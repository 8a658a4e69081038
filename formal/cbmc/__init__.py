"""Run CBMC, and say exactly how it ended."""

import json
import subprocess
from collections import Counter
from pathlib import Path

from evidence import Status, Trust

TRUST = Trust("The harnesses for CBMC", "CBMC")
TIMEOUT_SECONDS = 900
ALL_HOLD, SOME_FAIL = 0, 10  # CBMC's exit statuses
UNDEFINED_BEHAVIOUR = [
    *("--bounds-check", "--pointer-check", "--pointer-overflow-check", "--pointer-primitive-check"),
    *("--signed-overflow-check", "--undefined-shift-check", "--div-by-zero-check"),
]


def run(arguments: list[str], folder: Path) -> dict[str, str]:
    """The status of each property, by `name: description`. Empty if CBMC gave no verdict."""
    command = ["cbmc", "--json-ui", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return {}
    (folder / "cbmc.json").write_bytes(done.stdout)
    if done.returncode not in (ALL_HOLD, SOME_FAIL):
        return {}
    rows = [row for message in json.loads(done.stdout) for row in message.get("result", [])]
    return {f"{row['property']}: {row['description']}": row["status"] for row in rows}


def with_status(properties: dict[str, str], status: str, *, covers: bool) -> list[str]:
    """A cover is an assertion of the harness. Its failure shows that its case is reached."""
    return [
        name
        for name, found in properties.items()
        if found == status and (": cover: " in name) == covers
    ]


def verdict(properties: dict[str, str]) -> Status:
    """Proved only if every property holds, and there are covers, all of them reached."""
    if with_status(properties, "FAILURE", covers=False):
        return "failed"
    holding = with_status(properties, "SUCCESS", covers=False)
    reached = with_status(properties, "FAILURE", covers=True)
    return "proved" if reached and len(holding) + len(reached) == len(properties) else "unknown"


def kinds(names: list[str]) -> dict[str, int]:
    """How many properties there are of each kind, such as `overflow`."""
    return dict(Counter(name.partition(":")[0].split(".")[1] for name in names))
