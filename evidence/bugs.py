"""Planted bugs, and the claim that a check catches each of them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from evidence import Claim, Finding, Json
from evidence.parallel import in_parallel


@dataclass(frozen=True)
class Trial:
    """A bug, and the run of a check on it. A timeout names no failure, and so catches nothing."""

    description: str
    file: str
    attempt: Callable[[], Iterable[str]]
    """Gives the names of what failed."""
    caught_by: str = "*"
    """A glob pattern of the lemma, assertion or property that must be among them."""


@dataclass(frozen=True)
class Bug:
    """Replaces the last match of `pattern`, inside the first match of `scope` if there is one."""

    description: str
    file: str
    pattern: str
    replacement: str
    caught_by: str
    scope: str = r".*"

    def plant(self, text: str) -> str:
        scope = re.search(self.scope, text, re.S)
        places = list(re.compile(self.pattern).finditer(text, *scope.span())) if scope else []
        if not places:
            raise LookupError(f"no place in {self.file} for the planted bug: {self.description}")
        place = places[-1]
        return text[: place.start()] + place.expand(self.replacement) + text[place.end() :]

    def among(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Files' texts by their names, with this bug in its own."""
        return {**texts, self.file: self.plant(texts[self.file])}

    def plant_in(self, folder: Path) -> None:
        path = folder / self.file
        path.write_text(self.plant(path.read_text(encoding="utf-8")), encoding="utf-8")


def c_function(name: str) -> str:
    """A scope: the definition of the C function whose name matches."""
    return rf"void {name}\([^;]*?\{{.*?\n\}}"


def trials(
    bugs: Iterable[Bug],
    attempt: Callable[[Bug, Path], Iterable[str]],
    work: Path,
    match: str = "{}",
) -> list[Trial]:
    """Each bug gets a folder of its own. `match` makes a glob pattern of its `caught_by`."""

    def trial(bug: Bug, folder: Path) -> Trial:
        pattern = match.format(bug.caught_by)
        return Trial(bug.description, bug.file, lambda: attempt(bug, folder), pattern)

    return [trial(bug, work / f"bug{number}") for number, bug in enumerate(bugs)]


def _outcome(trial: Trial) -> Json:
    failures = list(trial.attempt())
    by = [failure for failure in failures if fnmatchcase(failure, trial.caught_by)]
    # One write, since trials end in parallel.
    print(
        f"{'caught' if by else 'MISSED'}: {trial.file}: {trial.description}\n", end="", flush=True
    )
    return {"file": trial.file, "bug": trial.description, "caught": bool(by), "by": by or failures}


def catch(chosen: Iterable[Trial], *, in_turn: bool = False) -> Finding:
    outcomes = list(map(_outcome, chosen)) if in_turn else in_parallel(_outcome, chosen)
    is_sound = outcomes and all(outcome["caught"] for outcome in outcomes)
    bounds = f"{len(outcomes)} chosen bugs."
    return Finding("tested" if is_sound else "failed", {"bugs": outcomes}, bounds)


def planted(
    claim_id: str,
    statement: str,
    choose: Callable[[Any], Iterable[Trial]],
    method: str = "",
    *,
    in_turn: bool = False,
) -> Claim:
    """`choose` gets the check's harness. Trials that share anything must run `in_turn`."""
    return Claim(
        claim_id, statement, lambda harness: catch(choose(harness), in_turn=in_turn), method=method
    )
