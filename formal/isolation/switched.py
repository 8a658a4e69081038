"""Planted bugs behind a switch. Yosys takes longer than a search, so one job holds them all.

Such a job has the harness's own covers, and a cover `bug_N` in which the Nth bug breaks its rule.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evidence import Finding
from evidence.bugs import Bug, Trial
from formal import sby
from formal.isolation.design import Design

SWITCH = "planted_bug"


@dataclass(frozen=True)
class Rewiring:
    """Gives some nets of a module new values, in which `@` stands for the old one.

    A name that starts with a dot is an instance's input, for a net that no `assign` drives.
    """

    description: str
    module: str
    caught_by: str
    nets: dict[str, str]

    @property
    def file(self) -> str:
        return f"{self.module}.v"


def with_switches(design: Design, bugs: Sequence[Rewiring]) -> Design:
    """The harness drives each module's switch with a bug's number, counted from one.

    A net's bugs stand side by side. Nested, each would double its expression.
    """
    for module in {bug.module for bug in bugs}:
        own = [(number, x.nets) for number, x in enumerate(bugs, 1) if x.module == module]
        text = design.verilog[f"{module}.v"]
        for net in {net for _, nets in own for net in nets}:
            choices = "".join(f"{SWITCH} == {n} ? ({x[net]}) : " for n, x in own if net in x)
            value = f"{choices}@".replace("@", r"(\2)")
            name = re.escape(net)
            place = rf"({name}\()([^)]*)" if net[0] == "." else rf"(assign {name} =)([^;]*)"
            text = Bug(net, module, place, rf"\1 {value}", "").plant(text)
        text = text.replace("  // register ", f"  wire [7:0] {SWITCH};\n  // ", 1)
        design = design.with_module(module, text)
    return design


def _reached(job: sby.Job, result: sby.Result) -> set[str]:
    is_decided = result.verdict == "pass" or result.failed
    return {*job.labels("cover")} - {*result.failed} if is_decided else set()


def covers_in(runs: Iterable[sby.Run]) -> Finding:
    covers, unreached = [], []
    for job, result in runs:
        covers += (own := [x for x in job.labels("cover") if not x.startswith("bug_")])
        unreached += [label for label in own if label not in _reached(job, result)]
        if result.verdict != "pass":
            print(sby.describe(job, result))
    return Finding("failed" if unreached else "tested", {"covers": covers, "unreached": unreached})


def trials_in(bugs: Sequence[Bug | Rewiring], job: sby.Job, result: sby.Result) -> list[Trial]:
    """A bug that names no rule of the harness has no cover, and so is missed."""
    found = _reached(job, result)
    return [
        Trial(bug.description, bug.file, ([bug.caught_by] * (f"bug_{number}" in found)).copy)
        for number, bug in enumerate(bugs, 1)
    ]
