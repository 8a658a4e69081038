"""The status of each link of chain.toml."""

import tomllib
from pathlib import Path

from tools.audit import Json, tree
from tools.audit.records import WORST_FIRST

CHAIN = tomllib.loads(Path(__file__).with_name("chain.toml").read_text(encoding="utf-8"))


def _judge(link: Json, statuses: dict[str, str]) -> Json:
    groups = [
        [name for name in statuses if tree.matches(name, pattern.split("|"))]
        for pattern in link["claims"]
    ]
    names = sorted({name for group in groups for name in group})
    found = [statuses[name] for name in names]
    found += [] if all(groups) else ["not-run"]
    return {key: link[key] for key in ("title", "ends", "column")} | {
        "status": min(found, key=WORST_FIRST.index),
        "claims": names,
        "lacking": [p for p, group in zip(link["claims"], groups, strict=True) if not group],
        "gaps": link.get("gaps", []),
    }


def chain(claims: list[Json]) -> Json:
    statuses = {claim["id"]: claim["status"] for claim in claims if not claim["other_build"]}
    return {"nodes": CHAIN["nodes"], "links": [_judge(link, statuses) for link in CHAIN["links"]]}
