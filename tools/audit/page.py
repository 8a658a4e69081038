"""The report as one page of HTML."""

import re
from collections import defaultdict
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from evidence import WORST_FIRST, Json
from evidence.status import holds
from evidence.text import visible
from tools.audit import drawing, tree
from tools.plots import plot


def _as_text(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    """The Markdown of soundness.toml: code is marked, and a link is only its words."""
    words = escape(visible(re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", text)))
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(words)))


def _is_table(value: object) -> bool:
    """Whether evidence is a list of objects with the same keys."""
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        return False
    return len({tuple(row) for row in value}) == 1


def _lapses(claims: list[Json]) -> list[Json]:
    """The claims that do not hold, worst first; those that lapse for one reason are together."""
    groups: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: WORST_FIRST.index(claim["status"])):
        if not holds(claim):
            groups[claim["status"], claim["reason"]].append(claim)
    return [{"status": key[0], "reason": key[1], "claims": group} for key, group in groups.items()]


def _in_reading_order(report: Json) -> list[Json]:
    """The required first; down the chain, and then what shows that the checks can fail."""
    chained = [name for link in report["chain"]["links"] for name in link["claims"]]

    def place(claim: Json) -> tuple[bool, int, bool]:
        name = claim["id"]
        return not claim["required"], [*chained, name].index(name), name.startswith("sanity.")

    return sorted(report["claims"], key=place)


def _input_sets(claims: list[Json]) -> list[Json]:
    """Claims that read the very same files share one list of hashes."""
    sets: dict[str, Json] = {}
    for claim in claims:
        if inputs := claim.get("inputs"):
            group = sets.setdefault(tree.digest(inputs), {"inputs": inputs, "ids": []})
            group["ids"].append(claim["id"])
    return list(sets.values())


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": _prose, "plot": plot, "lapses": _lapses, "digest": tree.digest}
    environment.tests["table"] = _is_table
    return environment.get_template(name)


def render_chain(chain: Json) -> str:
    """The picture alone, as a file of SVG."""
    return _template("chain.svg.j2").render(drawing=drawing.lay_out(chain), is_alone=True) + "\n"


def render(report: Json) -> str:
    """`report` is without its `files`, and the page bears its digest."""
    claims = _in_reading_order(report)
    sets = _input_sets(claims)
    return _template("report.html.j2").render(
        report=report,
        claims=claims,
        anchors={claim["id"]: f"claim-{number}" for number, claim in enumerate(claims, 1)},
        input_sets=sets,
        set_of={name: number for number, group in enumerate(sets, 1) for name in group["ids"]},
        drawing=drawing.lay_out(report["chain"]),
    )
