"""A pytest plugin that tells a test's wrong answer from a tool's failure."""

import json
import re
from collections.abc import Generator
from pathlib import Path

import pytest

REPORT = "failure.json"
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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    path = Path(item.config.rootpath, REPORT)
    if report.failed and call.excinfo and not path.exists():
        compiling = any(Path(entry.path).name == "_native.py" for entry in call.excinfo.traceback)
        # cocotb prints its test's own error, and then its runner exits.
        printed = (
            re.findall(r"\w+Error\b.*", report.capstdout)
            if call.excinfo.errisinstance(SystemExit)
            else []
        )
        message = [*printed, call.excinfo.exconly()][0].splitlines()[0]
        excluded = compiling or GAVE_UP.search(message)
        failure = {
            "test": item.nodeid,
            "is_verdict": not excluded and _is_verdict(call.excinfo.value, report.caplog),
            "message": message[:120],
        }
        path.write_text(json.dumps(failure), encoding="utf-8")
    return report
