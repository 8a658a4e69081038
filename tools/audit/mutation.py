"""What became of the machine-chosen bugs, by target."""

from collections import Counter

from evidence import Json

RUNS = ("sanity.mutation", "sanity.mutation.sample")
FATES = ("proof", "test", "harmless", "survived", "unknown")


def _fate(mutant: Json) -> str:
    """A catch that names no kind of check counts for nothing."""
    return str(
        (mutant["kind"] or "unknown") if mutant["outcome"] == "caught" else mutant["outcome"]
    )


def _count(mutants: list[Json]) -> dict[str, int]:
    fates = Counter(map(_fate, mutants))
    return {"planted": len(mutants)} | {fate: fates[fate] for fate in FATES}


def _summary(claim: Json) -> Json:
    mutants = claim.get("evidence", {}).get("mutants", [])
    targets = dict.fromkeys(mutant["target"] for mutant in mutants)
    return {
        "claim": claim["id"],
        "status": claim["status"],
        "targets": {name: _count([m for m in mutants if m["target"] == name]) for name in targets},
        "total": _count(mutants),
    }


def summaries(claims: list[Json]) -> list[Json]:
    return [_summary(claim) for claim in claims if claim["id"] in RUNS]
