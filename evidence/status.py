"""The one meaning of "holds": a claim's status today, for make, the audit and the manifest."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from evidence import HOLDING, RECORDS, WORST_FIRST, Check, Json, catalogue, inputs, runner, shape
from evidence.shape import NULL, NUMBER, Malformed

_LOG_LINES, _LOG_CHARACTERS = 30, 4000
_READ = {"inputs": {str: (str, NULL)}, "patterns": [str]}
_NOTE = _READ | {"outcome": (str, NULL), "passed": bool}
_RECORD = _READ | {
    **dict.fromkeys(["id", "statement", "method", "bounds", "abstractions", "rerun"], str),
    "status": set(WORST_FIRST),
    "tools": {str: str},
    "seconds": NUMBER,
    "finished": str,
    "evidence": {},
}


def holds(claim: Json) -> bool:
    """Of a claim as `Reader` gives it."""
    return claim["status"] in HOLDING


def is_enough(claim_id: str, status: str) -> bool:
    """Whether the status is one that the claim's declaration asks for."""
    declared = catalogue.claims().get(claim_id)
    return declared[1].is_met_by(status) if declared else status in HOLDING


def anonymous(value: Any) -> Any:
    """Without the paths of this checkout and this home folder, which tools' errors often give."""
    shortened = {f"{Path.cwd()}/": "", f"{Path.home()}/": "~/"}
    folders = re.compile(rf"(?<![\w./~-])(?:{'|'.join(map(re.escape, shortened))})")

    def without(part: Any) -> Any:
        if isinstance(part, dict):
            return {without(key): without(item) for key, item in part.items()}
        if isinstance(part, list):
            return [without(item) for item in part]
        return folders.sub(lambda x: shortened[x[0]], part) if isinstance(part, str) else part

    return without(value)


def _note(check: Check) -> Json:
    try:
        shape.require(note := shape.read_json(runner.note_path(check)), _NOTE, "the note")
    except Malformed:
        return {"outcome": None, "passed": False}
    return note


def mishap(check: Check) -> Json | None:
    """How its latest run went wrong, with the end of its log."""
    if not (outcome := _note(check)["outcome"]):
        return None
    log = Path(f"build/logs/{check.name}.log")
    lines = log.read_bytes().decode(errors="replace").splitlines() if log.exists() else []
    ending = "\n".join(lines[-_LOG_LINES:])[-_LOG_CHARACTERS:]
    return {"step": check.name, "outcome": outcome, "log": anonymous(ending)}


class Reader:
    """Hashes each file once, however many claims read it. `evidence` has the shapes that the
    caller relies on in some claims' evidence, by their ids."""

    def __init__(self, evidence: dict[str, Json] | None = None) -> None:
        self.sha256 = cache(inputs.sha256)
        self._outdated = cache(self._outdated_products)
        self._evidence = evidence or {}

    def _outdated_products(self, maker: Check) -> str:
        if not (note := _note(maker))["passed"]:
            return f"The step {maker.name} has not succeeded on these sources."
        return self.staleness(note, f" the step {maker.name} ran")

    def staleness(self, then: Json, since: str = "") -> str:
        """Why a result about a snapshot is out of date; empty if it is not. So it is, too, if an
        input was made by a step whose own inputs have changed."""
        changed = map(Path, inputs.changes(then, self.sha256))
        names = [path.name if path.is_absolute() else str(path) for path in changed]
        reasons = [f"Changed since{since}: {', '.join(names)}."] if names else []
        reasons += [self._outdated(x) for x in catalogue.makers(then["inputs"]) if not x.claims]
        return " ".join(filter(None, dict.fromkeys(reasons)))

    def _load(self, path: Path) -> Json:
        (record := shape.read_json(path)).setdefault("patterns", [])
        shape.require(record, _RECORD | {"id": {path.stem}}, str(path))
        datetime.fromisoformat(record["finished"])
        for key, part in self._evidence.get(path.stem, {}).items():
            if key in record["evidence"]:
                shape.require(record["evidence"][key], part, f"{path}: {key}")
        if holds(record) and not record["inputs"]:
            raise Malformed(f"{path} names no inputs")
        return {key: record[key] for key in _RECORD}

    def _judge(self, record: Json) -> tuple[str, str]:
        if reason := self.staleness(record):
            return "stale", reason
        if holds(record) and not is_enough(record["id"], record["status"]):
            return "unknown", "It was only tested, and must be proved."
        return record["status"], ""

    def claim(self, claim_id: str, folder: Path = RECORDS) -> Json:
        """The record's fields, if it has a readable one, with `status` as it stands today."""
        path, declared = folder / f"{claim_id}.json", catalogue.claims().get(claim_id)
        rerun = declared[0].rerun(declared[1]) if declared else "make"
        bare = {"id": claim_id, "recorded_status": None, "rerun": rerun}
        if not path.exists():
            return bare | {"status": "not-run", "reason": "It has no record."}
        try:
            record = self._load(path)
            status, reason = self._judge(record)
            found = record | {"recorded_status": record["status"], "status": status}
        except (Malformed, OSError, ValueError, NotImplementedError) as error:
            found, reason = bare | {"status": "unknown"}, f"Its record is unreadable: {error}."
        return dict(anonymous(found | {"reason": reason}))

    def status(self, claim_id: str, folder: Path = RECORDS) -> str:
        return str(self.claim(claim_id, folder)["status"])

    def is_current(self, check: Check) -> bool:
        """Whether to run it again would change nothing."""
        note = _note(check)
        return (
            note["passed"]
            and note["settings"] == runner.settings_of(check)
            and all(Path(name).exists() for name in note["products"])
            and not self.staleness(note)
            and all(holds(self.claim(claim.id, check.records)) for claim in check.all_claims)
        )
