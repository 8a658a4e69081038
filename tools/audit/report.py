"""Gather the contents of report.json. docs/audit.md gives its format."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from board.bitstream import release
from board.design import DECLARED, BoardDesign
from evidence import CI_GOALS, RECORDS, Json, catalogue
from evidence.shape import NULL, NUMBER
from evidence.status import Reader, holds, mishap
from tools.audit import FORMAT, bom, chain, figures, mutation, soundness, tree
from tools.audit.bitstream import Published

# The evidence that tables and plots are drawn from, where a record has it.
_MUTANT = {
    **dict.fromkeys(["id", "target", "file", "change", "by", "reason"], str),
    "line": (int, NULL),
    "outcome": {"caught", "harmless", "survived", "unknown"},
    "kind": {"proof", "test", ""},
}
DRAWN: dict[str, Json] = {
    **{name: {"mutants": [_MUTANT]} for name in mutation.RUNS},
    "sim.cycles": {"cycles": {str: int}},
    "board.timing": {"worst_ns": {str: NUMBER}},
}
VERSION_FILE = Path("host/python/k1core/__init__.py")


def _of_designs(designs: Iterable[BoardDesign]) -> dict[str, Path]:
    """What CI checks of them. `make` leaves those with proofs of their own not run."""
    goals = [design.goal(goal) for design in designs for goal in CI_GOALS]
    return catalogue.claim_folders(catalogue.of_goals(goals))


def _claims(required: list[str], published: Published, reader: Reader) -> list[Json]:
    own = published.claim_ids()
    if not published.manifest:
        own &= set(required)
    outputs = published.manifest["outputs"] if published.manifest else None
    recorded = {path.stem for path in RECORDS.glob("*.json")}
    found = []
    for name in sorted({*required, *own, *recorded, *_of_designs(DECLARED)}):
        claim = published.claim(name) if name in own else reader.claim(name)
        # A test on a board names the outputs that were loaded.
        loaded = claim.get("evidence", {}).get("outputs")
        is_of_this = outputs and (name in own or loaded == outputs)
        other_build = release.is_of_board(name) and not is_of_this
        found.append(claim | {"required": name in required, "other_build": other_build})
    return found


def _products(found: list[Json], reader: Reader) -> dict[str, str]:
    """The build products that the claims read, as they are now."""
    names = {name for claim in found for name in claim.get("inputs", {})}
    built = sorted(name for name in names if name.startswith("build/") and tree.is_plain(name))
    return {name: digest for name in built if (digest := reader.sha256(name))}


def gather(board: str, *, for_release: bool) -> Json:
    reader = Reader(DRAWN)
    published = Published(board, reader)
    build, of_ci = published.build, catalogue.claim_folders(catalogue.of_goals(CI_GOALS))
    required = list(release.required(build) if for_release else of_ci)
    found = _claims(required, published, reader)
    # Each check but those of another build.
    checks = [
        check
        for check in catalogue.checks().values()
        if build.goal in check.goals or not any(goal.startswith("built/") for goal in check.goals)
    ]
    # The picture is of the default curve's chain, and of that of the build's cores.
    own = {build.design, *map(BoardDesign.of, build.design.cores)}
    aside = _of_designs(x for x in DECLARED if x.goal("equiv") != "equiv" and x not in own)
    pictured = [claim for check in checks for claim in check.claims if claim.id not in aside]
    steps = catalogue.with_needs(x for x in checks if x.all_claims and not x.is_external)
    statuses = {claim["id"]: claim["status"] for claim in found if not claim["other_build"]}

    problems = [] if required else ["No claim is declared, so none is known to hold."]
    problems += published.problems if for_release else []
    has_passed = not problems and all(holds(claim) for claim in found if claim["required"])
    bitstream = published.describe()
    report = {
        "format": FORMAT,
        "version": re.findall(r'__version__ = "(.*)"', VERSION_FILE.read_text(encoding="utf-8"))[0],
        "generated": datetime.now(UTC).isoformat(timespec="seconds"),
        "verdict": "pass" if has_passed else "fail",
        "list": "release" if for_release else "ci",
        "board": board,
        "problems": problems,
        "warnings": [] if for_release else published.problems,
        "steps": list(filter(None, map(mishap, steps))),
        "claims": found,
        "chain": chain.chain(pictured, statuses),
        **soundness.describe(),
        "figures": figures.figures(found, bitstream),
        "benchmark": figures.benchmark(reader),
        "mutation": mutation.summaries(found),
        "bitstream": bitstream,
        "sources": tree.sources(Path()),
        "products": _products(found, reader),
    }
    return report | {"components": bom.components(report)}
