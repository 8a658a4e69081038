"""The status of each link of chain.toml, from the claims that name it."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from evidence import WORST_FIRST, Claim, Json

CHAIN = tomllib.loads(Path(__file__).with_name("chain.toml").read_text(encoding="utf-8"))


def _judge(link: Json, declared: list[Claim], statuses: dict[str, str]) -> Json:
    found = [statuses.get(claim.id, "not-run") for claim in declared]
    return link | {
        "status": min(found or ["not-run"], key=WORST_FIRST.index),
        "claims": sorted(claim.id for claim in declared if claim.id in statuses),
        "lacking": sorted(claim.id for claim in declared if claim.id not in statuses),
        "gaps": sorted({gap for claim in declared for gap in claim.gaps}, key=lambda x: int(x[1:])),
    }


def chain(declared: Iterable[Claim], statuses: dict[str, str]) -> Json:
    """A link has the worst status of its claims."""
    on_link: dict[str, list[Claim]] = {name: [] for name in CHAIN["links"]}
    for claim in declared:
        if claim.link:
            on_link[claim.link].append(claim)
    links = [_judge(link, on_link[name], statuses) for name, link in CHAIN["links"].items()]
    return {"nodes": CHAIN["nodes"], "links": links}
