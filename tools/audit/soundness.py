"""The threat model, the claims, the trusted base and the gaps, for the report and the manual."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from board.design import DECLARED
from evidence import Check, Claim, Json, Trust, catalogue
from evidence.inputs import code_of, files, sha256

SOURCE = Path("tools/audit/soundness.toml")
_HARNESSES = (".sv.j2", ".sv", ".c.j2")
_FIRST = ("proofs", "formal", "hls", "board")
_MEANING = Trust(
    "The specification, the theorems' statements, and the register map with its order of operands",
    "The standards that they cite",
)
_VERDICT = Trust(
    "The records, and the verdict on them", "Python, make and the machine that ran them"
)


def _written() -> Json:
    return tomllib.loads(SOURCE.read_text(encoding="utf-8"))


def _down_the_chain() -> list[Check]:
    def depth(check: Check) -> int:
        folder = check.module.partition(".")[0]
        return [*_FIRST, folder].index(folder)

    return sorted(catalogue.checks().values(), key=depth)


def _trusted() -> dict[Trust, list[Path]]:
    """All the code that has a say in a verdict, and the specifications. Each file is listed once,
    and planted bugs are not, since they can make no claim hold."""
    patterns: dict[Trust, set[str]] = {_MEANING: set()}
    code = cache(code_of)
    for check in _down_the_chain():
        if check.trust:
            patterns[_MEANING].update(check.specification)
            patterns.setdefault(check.trust, set()).update(code(check.module))
    verdict = files(
        "evidence/*.*", "tools/audit/bitstream.py", "tools/audit/chain.*", "tools/audit/report.py"
    )
    parts, seen = {}, {*verdict}
    for trust, own in patterns.items():
        parts[trust] = [x for x in files(*own) if x not in seen and not x.stem.endswith("bugs")]
        seen.update(parts[trust])
    return parts | {_VERDICT: verdict}


def _file(path: Path) -> Json:
    return {"path": str(path), "lines": len(path.read_bytes().splitlines()), "sha256": sha256(path)}


def describe() -> Json:
    """The report's part: the trusted base file by file, and the text of what gives the theorems
    and the assertions their meaning."""
    trusted, proofs = _trusted(), [x for x in catalogue.checks().values() if x.trust]
    quoted = files(*(pattern for check in proofs for pattern in check.specification))
    quoted += [x for paths in trusted.values() for x in paths if x.name.endswith(_HARNESSES)]
    return _written() | {
        "trusted": [{**vars(x), "files": list(map(_file, paths))} for x, paths in trusted.items()],
        "quoted": {str(path): path.read_bytes().decode(errors="replace") for path in quoted},
    }


def _listed(words: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(words))


def _places(paths: list[Path]) -> str:
    """Their folders, but a file that is alone in its own by name."""
    folders = [Path(*path.parent.parts[:2]) for path in paths]
    pairs = zip(paths, folders, strict=True)
    return _listed(
        f"`{x}`" if folders.count(folder) == 1 else f"`{folder}/`" for x, folder in pairs
    )


def _claims(reach: str) -> list[list[str]]:
    """Claims with one summary share a row. Those about the checks themselves have none,
    and those about a list of cores are left to the page's text."""
    of_lists = tuple(design.claim_suffix for design in DECLARED if design.has_switch)
    rows: dict[str, list[Claim]] = {}
    declared = {claim.id: claim for check in _down_the_chain() for claim in check.claims}
    for claim in declared.values():
        if claim.reach == reach and not claim.id.endswith(of_lists):
            rows.setdefault(claim.summary or claim.statement, []).append(claim)
    return [["Claim", "What it says", "Gaps"]] + [
        [_listed(f"`{x.id}`" for x in claims), text, _listed(gap for x in claims for gap in x.gaps)]
        for text, claims in rows.items()
    ]


def tables() -> dict[str, list[list[str]]]:
    """Those of docs/soundness.md."""
    written = _written()
    trusted = [[x.part, _places(paths), x.tools] for x, paths in _trusted().items()]
    gaps = [[gap[key] for key in ("id", "gap", "narrowed", "remains")] for gap in written["gaps"]]
    return {
        "threats": [["", ""], *map(list, written["threats"].items())],
        "proved": _claims("proved"),
        "tested": _claims("tested"),
        "trusted": [["Part", "Our code, in", "Tools and data"], *trusted],
        "gaps": [["", "Gap", "What narrows it", "What remains"], *gaps],
    }
