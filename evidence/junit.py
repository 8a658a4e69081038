"""Writes build/junit/GOAL.xml from the records."""

import fcntl
import json
from collections.abc import Iterable
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

from evidence import HOLDING, Json, catalogue, status
from evidence.text import one_line, visible

FOLDER = Path("build/junit")


def _case(suite: str, name: str, verdict: str, message: str, text: str, seconds: float) -> TestCase:
    case = TestCase(name, f"k1core.{suite}", seconds)
    if verdict in HOLDING:
        case.system_out = visible(f"{verdict}: {message}\n{text}")
    else:
        result = (Failure if verdict == "failed" else Error)(
            one_line(f"{verdict}: {message}"), verdict
        )
        result.text = visible(text)
        case.result = [result]
    return case


def _claim_case(suite: str, claim: Json) -> TestCase:
    lines = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value)}"
        for key, value in (claim.get("evidence", {}) | {"rerun": claim["rerun"]}).items()
    ]
    message, seconds = claim["reason"] or claim["statement"], claim.get("seconds", 0)
    return _case(suite, claim["id"], claim["status"], message, "\n".join(lines), seconds)


def _write(name: str) -> None:
    suite, reader, checks = TestSuite(name), status.Reader(), catalogue.of_goals([name])
    for claim_id in catalogue.claim_folders(checks):
        suite.add_testcase(_claim_case(name, reader.claim(claim_id)))
    for mishap in filter(None, map(status.mishap, catalogue.with_needs(checks))):
        title, outcome = f"step {mishap['step']}", mishap["outcome"]
        suite.add_testcase(_case(name, title, "unknown", outcome, mishap["log"], 0))
    document = JUnitXml("k1core")
    document.add_testsuite(suite)
    document.update_statistics()  # type: ignore[no-untyped-call]
    partial = FOLDER / f"{name}.partial"
    document.write(str(partial), pretty=True)
    partial.replace(FOLDER / f"{name}.xml")


def write(goals: Iterable[str]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    # Steps end in parallel, and the last to write must be the last to have read.
    with (FOLDER / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name in goals:
            _write(name)
