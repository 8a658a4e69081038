"""A claim's record, and its status today."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, get_args

from tools import claims
from tools.audit import AuditError, Json, shape, steps, tree
from tools.audit.shape import NULL, NUMBER

CI_LIST = Path("tools/claims-ci.txt")
WORST_FIRST = ("failed", "unknown", "stale", "not-run", "tested", "proved")
RECORD = {
    **dict.fromkeys(["id", "statement", "method", "bounds", "abstractions", "rerun"], str),
    "status": set(get_args(claims.Status)),
    "inputs": {str: (str, NULL)},
    "tools": {str: str},
    "seconds": NUMBER,
    "finished": str,
    "evidence": {},
}
MUTANT = {
    **dict.fromkeys(["id", "target", "file", "change", "by", "reason"], str),
    "line": (int, NULL),
    "outcome": {"caught", "harmless", "survived", "unknown"},
    "kind": {"proof", "test", ""},
}
# The evidence that tables and plots are drawn from, where a record has it.
DRAWN: dict[str, Json] = {
    "sanity.mutation*": {"mutants": [MUTANT]},
    "sim.cycles": {"cycles": {str: int}},
    "board.timing": {"worst_ns": {str: NUMBER}},
}


def holds(claim: Json) -> bool:
    return claim["status"] in claims.HOLDING


def anonymous(value: Any) -> Any:
    """Without the paths of this checkout and this home folder, which tools' errors often give."""
    if isinstance(value, dict):
        return {anonymous(key): anonymous(item) for key, item in value.items()}
    if isinstance(value, list):
        return [anonymous(item) for item in value]
    if isinstance(value, str) and "/" in value:
        for folder, short in (Path.cwd(), ""), (Path.home(), "~/"):
            value = re.sub(rf"(?<![\w./~-]){re.escape(str(folder))}/", short, value)
    return value


def _command(claim_id: str) -> str:
    for step in steps.STEPS:
        if tree.matches(claim_id, step.claims) and step.suites in (["prove"], ["equiv"]):
            return f"make {step.suites[0]}"
    return "make"


def _load(path: Path) -> Json:
    record = shape.read_json(path)
    shape.require(record, RECORD | {"id": {path.stem}}, str(path))
    for pattern, parts in DRAWN.items():
        if tree.matches(path.stem, [pattern]):
            present = {key: part for key, part in parts.items() if key in record["evidence"]}
            shape.require(record["evidence"], present, f"{path}: evidence")
    if holds(record) and not record["inputs"]:
        raise AuditError(f"{path} names no inputs")
    return {key: record[key] for key in RECORD}


class Reader:
    """Hashes each file once, however many claims read it."""

    def __init__(self) -> None:
        self.sha256 = cache(lambda name: tree.sha256(Path(name)))
        self._outdated = cache(steps.outdated)

    def staleness(self, inputs: dict[str, str | None]) -> str:
        """Why a result about these files is out of date; empty if it is not."""
        changed = [name for name, digest in inputs.items() if self.sha256(name) != digest]
        reasons = [f"Changed since: {', '.join(changed)}."] if changed else []
        generators = [
            generator
            for folder, generator in steps.GENERATORS.items()
            if any(name.startswith(folder) for name in inputs)
        ]
        # Whatever is generated comes from the extracted C.
        reasons += map(self._outdated, dict.fromkeys(generators and ["extract", *generators]))
        return " ".join(filter(None, reasons))

    def _judge(self, record: Json) -> tuple[str, str]:
        finished = datetime.fromisoformat(record["finished"]).timestamp()
        if reason := self.staleness(record["inputs"]):
            return "stale", reason
        if claims.falls_short(record["id"], record["status"]):
            return "unknown", "It was only tested, and must be proved."
        for step in steps.STEPS:
            is_own = holds(record) and tree.matches(record["id"], step.claims)
            if is_own and finished < (step.begun() or 0):
                return "unknown", f"The step {step.name} has since run and given no verdict on it."
        return record["status"], ""

    def claim(self, claim_id: str, folder: Path = claims.FOLDER) -> Json:
        """The record's fields, if it has a readable one, with `status` as it stands today."""
        path = folder / f"{claim_id}.json"
        bare = {"id": claim_id, "recorded_status": None, "rerun": _command(claim_id)}
        if not path.exists():
            return bare | {"status": "not-run", "reason": "It has no record."}
        try:
            record = _load(path)
            status, reason = self._judge(record)
            found = record | {"recorded_status": record["status"], "status": status}
        except (AuditError, OSError, ValueError) as error:
            found, reason = bare | {"status": "unknown"}, f"Its record is unreadable: {error}."
        return dict(anonymous(found | {"reason": reason}))
