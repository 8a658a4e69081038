"""Every declared check, and the lists that follow from the declarations."""

import importlib
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from evidence import Check, Claim

_ROOT = Path(__file__).parents[1]
_NOT_SOURCES = ("build", "venv")


@cache
def checks() -> dict[str, Check]:
    paths = [path for depth in ("*", "*/*") for path in _ROOT.glob(f"{depth}/checks.py")]
    found: dict[str, Check] = {}
    for parts in (path.relative_to(_ROOT).with_suffix("").parts for path in sorted(paths)):
        if parts[0] not in _NOT_SOURCES and not parts[0].startswith("."):
            for check in importlib.import_module(".".join(parts)).CHECKS:
                if found.setdefault(check.name, check) is not check:
                    raise ValueError(f"two checks are called {check.name}")
    return found


@cache
def claims() -> dict[str, tuple[Check, Claim]]:
    """Each build of a bitstream has its own records of the same claims. This gives the first's."""
    found: dict[str, tuple[Check, Claim]] = {}
    for check in checks().values():
        for claim in check.all_claims:
            other, declared = found.setdefault(claim.id, (check, claim))
            if declared is not claim and other.records == check.records:
                raise ValueError(f"{claim.id} is declared twice")
    return found


def of_goals(goals: Collection[str]) -> list[Check]:
    return [check for check in checks().values() if {*goals} & {*check.goals}]


def claim_folders(chosen: Iterable[Check]) -> dict[str, Path]:
    """The ids of their claims, each with the folder of its record."""
    return dict(sorted((claim.id, x.records) for x in chosen for claim in x.all_claims))


@cache
def _makers_of(name: str) -> set[Check]:
    return {x for x in checks().values() for made in x.products if fnmatchcase(name, str(made))}


def makers(patterns: Collection[str]) -> list[Check]:
    """The checks that make one of these, in the order of their declarations."""
    found = {x for name in patterns if name.startswith("build/") for x in _makers_of(name)}
    return [check for check in checks().values() if check in found]


def needs(check: Check) -> list[Check]:
    return [*makers(check.patterns), *(checks()[name] for name in check.after)]


def with_needs(chosen: Iterable[Check]) -> list[Check]:
    found = list(chosen)
    for check in found:
        found += [other for other in needs(check) if other not in found]
    return found
