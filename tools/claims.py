"""The records that checks leave in build/claims, and the test that the required ones all hold."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

import click

from tools.files import write_if_changed
from tools.versions import version

FOLDER = Path("build/claims")

# "proved" is for all inputs and unbounded time; a bounded or sampled check is "tested".
Status = Literal["proved", "tested", "failed", "unknown", "stale", "not-run"]
HOLDING = ("proved", "tested")
# The ids for which "tested" is not enough. The package carries them, for `k1core deploy`.
_PROOFS = Path(__file__).parents[1] / "host/python/k1core/_deploy/must-be-proved.txt"


def falls_short(claim_id: str, status: str) -> bool:
    """Whether a claim that must be proved was only tested."""
    patterns = _PROOFS.read_text(encoding="utf-8").split() if status == "tested" else []
    return any(fnmatch(claim_id, pattern) for pattern in patterns)


def _hash(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else None


def hashes(paths: Iterable[Path]) -> dict[str, str | None]:
    """Take these before a check runs: a file that is edited meanwhile was not the one checked."""
    return {str(path): _hash(path) for path in sorted(paths)}


@dataclass(kw_only=True)
class Claim:
    id: str
    statement: str
    method: str
    bounds: str
    abstractions: str = "None."
    rerun: str
    inputs: dict[str, str | None]
    tools: list[str]
    seconds: float
    status: Status
    # What the tool printed: theorems, assertions, assumptions, or why it failed.
    evidence: dict[str, object] = field(default_factory=dict)

    def record(self, folder: Path | None = None) -> bool:
        """Write the record, print its verdict, and say whether the claim holds."""
        fields = asdict(self) | {
            "tools": {tool: version(tool) for tool in self.tools},
            "seconds": round(self.seconds, 1),
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        path = (folder or FOLDER) / f"{self.id}.json"
        write_if_changed(path, json.dumps(fields, indent=2) + "\n")
        print(f"{self.status:>7}  {self.id} ({self.seconds:.0f} s)", flush=True)
        return self.status in HOLDING and not falls_short(self.id, self.status)


def current_status(claim_id: str, folder: Path = FOLDER) -> Status:
    path = folder / f"{claim_id}.json"
    if not path.exists():
        return "not-run"
    record = json.loads(path.read_bytes())
    if hashes(map(Path, record["inputs"])) != record["inputs"]:
        return "stale"
    status: Status = record["status"]
    return "unknown" if falls_short(claim_id, status) else status


def read_list(path: Path) -> list[str]:
    """One id a line. `include FILE PATTERN...` adds the ids of another list that match."""
    claim_ids = []
    for line in path.read_text(encoding="utf-8").splitlines():
        match line.partition("#")[0].split():
            case ["include", other, *patterns]:
                listed = read_list(path.parent / other)
                claim_ids += [name for name in listed if any(fnmatch(name, p) for p in patterns)]
            case words:
                claim_ids += words
    return list(dict.fromkeys(claim_ids))


@click.command()
@click.argument("required", type=click.Path(exists=True, path_type=Path))
@click.option("--folder", type=click.Path(path_type=Path), default=FOLDER)
def main(required: Path, folder: Path) -> None:
    """Fail unless every claim that the file REQUIRED names has a current record and holds."""
    statuses = {claim_id: current_status(claim_id, folder) for claim_id in read_list(required)}
    for claim_id, status in statuses.items():
        print(f"{status:>7}  {claim_id}")
    if lapsed := [claim_id for claim_id, status in statuses.items() if status not in HOLDING]:
        raise click.ClickException(f"required, and not holding: {', '.join(lapsed)}")


if __name__ == "__main__":
    main()
