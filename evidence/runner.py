"""Runs a check: its claims, then its covers and planted bugs, with a record of each."""

import json
import os
import time
import traceback
from collections.abc import Callable, Sequence
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any

from evidence import RECORDS, Check, Claim, Finding, Json, Refuted, Status, Unknown, inputs
from evidence.files import read_json, write_json
from evidence.versions import PINS, version

NOTES = Path("build/steps")
_NO_RUN = {"tools": {}, "seconds": 0}


def note_path(check: Check) -> Path:
    """The note says how the check's latest run ended, which a step without claims cannot."""
    return NOTES / f"{check.name}.json"


def settings_of(check: Check) -> str:
    return json.dumps([check.settings, os.environ.get("TOOLS")], sort_keys=True)


def _record(check: Check, claim: Claim, finding: Finding, read: Json, run: Json) -> None:
    record = {
        "id": claim.id,
        "status": finding.status,
        "statement": claim.statement,
        "method": claim.method or check.method,
        "bounds": finding.bounds or claim.bounds,
        "abstractions": claim.abstractions,
        "rerun": check.rerun(claim),
        "inputs": read["inputs"] | dict(finding.hashes),
        "patterns": read["patterns"],
        **run,
        "finished": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "evidence": finding.evidence,
    }
    # A bitstream's manifest reads its own build's records. The shared folder shows the latest.
    for folder in {check.records, RECORDS}:
        write_json(folder / f"{claim.id}.json", record)


def begin(check: Check, status: Status = "unknown") -> Json:
    """Takes the inputs' hashes, and withdraws the earlier records. A run that dies leaves these."""
    code = inputs.code_of(check.module, __name__)
    read = inputs.snapshot([*check.patterns, *check.find_inputs(), *code, *PINS])
    why = {"why": f"The step {check.name} began, and gave no verdict on this."}
    outcome = "did not finish" if status == "unknown" else None
    write_json(note_path(check), read | {"outcome": outcome, "passed": False})
    for claim in check.all_claims:
        _record(check, claim, Finding(status, why if outcome else {}), read, _NO_RUN)
    return read


def _attempt(action: Callable[[], Any]) -> Any:
    """What the action gives, or the finding that its objection amounts to."""
    try:
        return action()
    except (Refuted, Unknown) as error:
        print(error, flush=True)
        return Finding("failed" if isinstance(error, Refuted) else "unknown", {"why": str(error)})


def _passes(check: Check, read: Json) -> bool:
    began = time.monotonic()
    harness = _attempt(partial(check.harness, check.work or Path("build/checks", check.name)))
    is_stopped = isinstance(harness, Finding)

    def settle(claims: Sequence[Claim], shared_seconds: float) -> bool:
        met = []
        for claim in claims:
            began = time.monotonic() - shared_seconds
            finding = harness if is_stopped else _attempt(partial(claim.decide, harness))
            seconds = round(time.monotonic() - began, 1)
            tools = {tool: version(tool) for tool in check.tools}
            _record(check, claim, finding, read, {"tools": tools, "seconds": seconds})
            print(f"{finding.status:>7}  {claim.id} ({seconds:.0f} s)", flush=True)
            met.append(claim.is_met_by(finding.status))
        return all(met)

    holds = settle(check.claims, time.monotonic() - began) and not is_stopped
    return holds and settle([*check.covers, *check.bugs], 0)


def run(check: Check, *, resumed: bool = False) -> bool:
    """A check is `resumed` if `begin` came before another program did its work."""
    note = read_json(note_path(check)) if resumed else begin(check)
    read = {key: note[key] for key in ("inputs", "patterns")}
    try:
        with inputs.noting_reads(read["inputs"]):
            passed = _passes(check, read)
    except Exception:
        traceback.print_exc()
        passed = False
    ending = {
        "outcome": None if passed else "failed",
        "passed": passed,
        "settings": settings_of(check),
        "products": list(map(str, inputs.files(*check.products))),
    }
    write_json(note_path(check), read | ending)
    return passed
