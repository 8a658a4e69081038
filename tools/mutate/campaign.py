"""Judge each group's quota of mutants, and sum up."""

import tomllib
from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import islice, repeat
from pathlib import Path

from tools.mutate.mutant import Mutant, read, shuffled
from tools.mutate.targets import Group
from tools.mutate.trial import BrokenCheck, Verdict, judge

ARGUED = Path("tools/mutate/argued.toml")
MOST_TRIES = 20  # for each mutant that compiles
COLUMNS = ["by proof", "by test", "harmless", "survived", "unknown"]


@dataclass(frozen=True)
class Row:
    target: str
    mutant: Mutant
    verdict: Verdict

    @property
    def settled(self) -> bool:
        return self.verdict.outcome in ("caught", "harmless")

    def evidence(self) -> dict[str, object]:
        mutant, verdict = self.mutant, self.verdict
        return {
            "id": mutant.id,
            "target": self.target,
            "file": str(mutant.file),
            "line": mutant.line,
            "change": mutant.change,
            **{name: getattr(verdict, name) for name in ("outcome", "by", "kind", "reason")},
        }

    def __str__(self) -> str:
        mutant, verdict = self.mutant, self.verdict
        lines = [f"{verdict.outcome} {mutant.id}", f"{mutant.file}:{mutant.line}", mutant.change]
        return "\n  ".join([*lines, f"{verdict.by} {verdict.reason}".strip()])


def row_of(group: Group, mutant: Mutant, verdict: Verdict) -> Row:
    """An argument counts only for a mutant that every check has passed."""
    for entry in tomllib.loads(read(ARGUED)).get("mutant", []):
        listed = (entry["file"], entry["change"]) == (str(mutant.file), mutant.change)
        if listed and verdict.outcome == "survived":
            argument = " ".join(entry["argument"].split())
            reason = f"Model-argued, not proved: {argument}"
            verdict = replace(verdict, outcome="harmless", reason=reason)
    return Row(group.target, mutant, verdict)


def run(groups: list[Group], seed: int, pool: Executor) -> list[Row]:
    """A mutant that does not compile gives its place to the next in the seed's order."""
    rows: list[Row] = []
    total = sum(group.quota for group in groups)
    for group in groups:
        order = shuffled(group.files, group.sites, seed)
        candidates, goal = islice(order, group.quota * MOST_TRIES), len(rows) + group.quota
        while batch := list(islice(candidates, goal - len(rows))):
            verdicts = pool.map(judge, batch, repeat(group.plan))
            for mutant, verdict in zip(batch, verdicts, strict=True):
                if verdict.outcome != "discarded":
                    rows.append(row_of(group, mutant, verdict))
                    outcome = rows[-1].verdict.outcome
                    print(f"{len(rows)}/{total} {outcome} {mutant.id} {verdict.by}", flush=True)
        if len(rows) < goal:
            raise BrokenCheck(f"too few mutants of {group.files[0]} and its group compile")
    return rows


def summary(rows: list[Row]) -> str:
    targets = {row.target: [x for x in rows if x.target == row.target] for row in rows}
    lines = [["target", "mutants", *COLUMNS, "CPU s"]]
    for name, members in (targets | {"all": rows}).items():
        verdicts = [row.verdict for row in members]
        counts = Counter(f"by {x.kind}" if x.kind else x.outcome for x in verdicts)
        seconds = round(sum(x.cpu_seconds for x in verdicts))
        lines.append([name, *map(str, (len(members), *(counts[x] for x in COLUMNS), seconds))])
    return "\n".join(f"{name:16}" + "".join(f"{x:>10}" for x in cells) for name, *cells in lines)
