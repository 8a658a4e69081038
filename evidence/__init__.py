"""What a check is: its declaration, running it, its record, and when a claim holds.

A file called checks.py lists its checks in CHECKS; CONTRIBUTING.md shows how to add one. To declare
and run a check takes only the standard library of Python 3.10, which is what a board has.
"""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Json = dict[str, Any]
# "proved" is for all inputs and unbounded time; a bounded or sampled check is "tested".
Status = Literal["failed", "unknown", "stale", "not-run", "tested", "proved"]
WORST_FIRST: tuple[Status, ...] = ("failed", "unknown", "stale", "not-run", "tested", "proved")
HOLDING = ("proved", "tested")

RECORDS = Path("build/claims")
# A release needs the claims of these targets of make, and those of its own build. CI needs these.
RELEASE_GOALS = ("prove", "equiv")
CI_GOALS = (*RELEASE_GOALS, "hls-testbench", "cycles")


class Unknown(Exception):
    """A check can neither show its claim nor refute it. The text says where it stopped."""


class Refuted(Exception):
    """What a check looked at is wrong. The text says how."""


@dataclass(frozen=True)
class Finding:
    """What a harness found out about one claim."""

    status: Status
    evidence: Json = field(default_factory=dict)
    """What the tool printed: theorems, assertions, assumptions, or why it failed."""
    bounds: str = ""
    """In place of the claim's own, where only the run can tell them."""
    hashes: Mapping[str, str | None] = field(default_factory=dict)
    """Of further files that the claim is about, such as those that the check made."""

    def __and__(self, other: "Finding") -> "Finding":
        status = min(self.status, other.status, key=WORST_FIRST.index)
        return Finding(status, self.evidence | other.evidence, self.bounds or other.bounds)


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    decide: Callable[[Any], Finding]
    """It gets the check's harness."""
    bounds: str = "None reached."
    abstractions: str = "None."
    method: str = ""
    """If it is not the check's."""
    reach: Literal["proved", "tested"] = "tested"
    """The least status with which it holds."""
    link: str = ""
    """Its place in the picture of the chain, which tools/audit/chain.toml lays out."""
    gaps: Sequence[str] = ()
    """Those of the soundness page that it leans on."""
    summary: str = ""
    """For that page's table, if the statement is long. Claims with one summary share a row."""

    def is_met_by(self, status: str) -> bool:
        return status in ("proved", self.reach)


@dataclass(frozen=True)
class Trust:
    """A part of the trusted base. Its files are the code and the specifications of its checks."""

    part: str
    tools: str


@dataclass(frozen=True, eq=False)
class Check:
    """One step of make. Without claims it only makes files, or only passes or fails."""

    module: str
    """`__name__`. That module, all that it imports and their templates count as inputs."""
    name: str
    harness: Callable[[Path], Any] = lambda work: work
    """It gets the folder `work`, and does what the claims have in common."""
    claims: Sequence[Claim] = ()
    covers: Sequence[Claim] = ()
    """That the claims' assumptions can be met. Like `bugs`, tried only once the claims hold."""
    bugs: Sequence[Claim] = ()
    """That the check can fail: see `evidence.bugs.planted`."""
    method: str = ""
    tools: Sequence[str] = ()
    trust: Trust | None = None

    inputs: Sequence[str | Path] = ()
    """Files or glob patterns of what is checked. Whatever else Python reads is noticed."""
    find_inputs: Callable[[], Sequence[str]] = tuple
    """Gives further inputs, which take time to work out."""
    specification: Sequence[str] = ()
    """Inputs that say what is meant. They are trusted, and the report quotes them."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """It runs again when one of these changes."""
    products: Sequence[str | Path] = ()
    """Patterns of what it makes. It runs before any check that has one of them as an input."""
    after: Sequence[str] = ()
    """The names of further checks that must pass first."""

    goals: Sequence[str] = ()
    """Each is a target of make, goal/NAME, that runs it."""
    command: str = ""
    """What runs it, if `make claim` is not enough."""
    is_external: bool = False
    """Only `command` can run it."""
    is_shown: bool = False
    """Its output goes to the terminal as well as to its log."""
    work: Path | None = None
    records: Path = RECORDS

    @property
    def all_claims(self) -> list[Claim]:
        return [*self.claims, *self.covers, *self.bugs]

    @property
    def patterns(self) -> list[str]:
        return [*map(str, self.inputs), *self.specification]

    def rerun(self, claim: Claim) -> str:
        options = (shlex.quote(f"{name}={value}") for name, value in self.settings.items())
        return self.command or " ".join([f"make claim ID={claim.id}", *options])


def option(name: str, default: str = "") -> str:
    """A variable from make's command line. In the environment, a name like SEED is not ours."""
    return os.environ.get(f"K1CORE_GIVEN_{name}") or default


def number_option(name: str, default: int, least: int = 0) -> int:
    if not (text := option(name, str(default))).isdecimal() or int(text) < least:
        raise Unknown(f"{name} must be a whole number, from {least}")
    return int(text)


def given(*names: str) -> dict[str, str]:
    """Those of these options that were given, as a check's `settings`."""
    return {name: option(name) for name in names if option(name)}
