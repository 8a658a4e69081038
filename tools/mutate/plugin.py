"""A pytest plugin that tells a test's wrong answer from a tool's failure."""

import json
import re
from collections.abc import Generator
from pathlib import Path

import pytest

REPORT = "failure.json"  # The fields of a `trial.Verdict`.
# By name, since the copy under test has its own classes. `Error` is the k1core package's.
VERDICTS = {
    "builtins.AssertionError",
    "builtins.Failed",
    "bluespec.microcode.model.Hazard",
    "k1core._errors.Error",
}
# A driver or a test bench that gives up waiting has only timed out, even in simulated time.
GAVE_UP = re.compile("did not finish in time|stays busy|SimTimeoutError")


def _is_verdict(error: BaseException, log: str) -> bool:
    if isinstance(error, BaseExceptionGroup):
        return any(_is_verdict(member, log) for member in error.exceptions)
    if isinstance(error, SystemExit):  # cocotb's runner, however the simulation went wrong
        return bool(re.search(r"Failed \d+ of \d+ tests", log))
    return any(f"{x.__module__}.{x.__name__}" in VERDICTS for x in type(error).__mro__)


def _judge(error: pytest.ExceptionInfo[BaseException], report: pytest.TestReport) -> dict[str, str]:
    compiling = any(Path(entry.path).name == "_native.py" for entry in error.traceback)
    # cocotb prints its test's own error, and then its runner exits.
    printed = error.errisinstance(SystemExit) and re.search(r"\w+Error\b.*", report.capstdout)
    message = (printed[0] if printed else error.exconly()).splitlines()[0]
    excluded = compiling or GAVE_UP.search(message)
    is_caught = not excluded and _is_verdict(error.value, report.caplog)
    return {"outcome": "caught" if is_caught else "unknown", "reason": message[:120]}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    path = Path(item.config.rootpath, REPORT)
    if report.failed and call.excinfo and not path.exists():
        verdict = {"by": item.nodeid, "kind": "test", **_judge(call.excinfo, report)}
        path.write_text(json.dumps(verdict), encoding="utf-8")
    return report
