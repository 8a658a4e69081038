"""A planted bug: one edit to the text of a file that a proof reads."""

import re
from dataclasses import dataclass
from typing import TypedDict

from tools.claims import Status


class Outcome(TypedDict):
    file: str
    bug: str
    caught: bool
    by: list[str]


class Verdict(TypedDict):
    """The fields of a claim about planted bugs."""

    status: Status
    bounds: str
    evidence: dict[str, object]


@dataclass(frozen=True)
class Bug:
    """Replaces the last match of `pattern`, inside the first match of `scope` if there is one."""

    description: str
    file: str
    pattern: str
    replacement: str
    # The lemma, assertion or property that must be the one to fail.
    caught_by: str
    scope: str = r".*"

    def plant(self, text: str) -> str:
        scope = re.search(self.scope, text, re.S)
        places = list(re.compile(self.pattern).finditer(text, *scope.span())) if scope else []
        if not places:
            raise LookupError(f"no place in {self.file} for the planted bug: {self.description}")
        place = places[-1]
        return text[: place.start()] + place.expand(self.replacement) + text[place.end() :]

    def outcome(self, caught: bool, failures: list[str]) -> Outcome:
        print(f"{'caught' if caught else 'MISSED'}: {self.file}: {self.description}", flush=True)
        return {"file": self.file, "bug": self.description, "caught": caught, "by": failures}


def verdict_on(outcomes: list[Outcome]) -> Verdict:
    return {
        "status": "tested" if outcomes and all(row["caught"] for row in outcomes) else "failed",
        "bounds": f"{len(outcomes)} chosen bugs.",
        "evidence": {"bugs": outcomes},
    }


def c_function(name: str) -> str:
    """A scope: the definition of the C function whose name matches."""
    return rf"void {name}\([^;]*?\{{.*?\n\}}"
