"""The cycles of the wide core and the B-233 core, and their lead over the ARM."""

import k1core
from k1core import _bench_report, _bench_wide

from board.cores import Core
from evidence import Json
from tools.bench import design
from tools.bench.arm import wide as arm
from tools.bench.tables import WIDE_CORES, command_label


def _label(name: str, operation: _bench_wide.Operation) -> str:
    job, subject = arm.job_of(name, operation), operation.subject
    if job == "modexp":
        return f"Modexp, {subject:,} bits"
    subject = subject if isinstance(subject, str) else f"RSA-{subject}"
    command = command_label(f"checked_{job}" if operation.checked else job)
    return f"{subject}, {command if command.isupper() else command.lower()}"


def _measure(built: Core) -> Json:
    with k1core.open(f"sim:{built.name}") as core:
        curves, measured = _bench_report.measure(core, seconds=0)
        operations = {name: _bench_wide.operations(curves)[name] for name in measured}
        counts = arm.count(core, operations)
    return {
        **_bench_report.derive(measured, {}, counts, design.clock_mhz(built)),
        "labels": {name: _label(name, operation) for name, operation in operations.items()},
        **design.describe(built),
    }


def measure() -> Json:
    return {core.name: _measure(core) for core in WIDE_CORES}
