"""A figure's bars, as SVG to go inside the page or to stand alone."""

import io
import re
import warnings

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from evidence import Json
from evidence.status import holds
from evidence.text import one_line

CURRENT, RIVAL, OUTDATED, TRACK = "#33608f", "#d08a3c", "#a9a9a9", "#e9ecef"
LABEL_CHARACTERS = 24


def _caption(row: Json, unit: str) -> str:
    amount = f"{row['value']:,}" + (f" of {row['limit']:,g}" if "limit" in row else "")
    share = f" ({row['value'] / row['limit']:.0%})" if "limit" in row else ""
    return one_line(f"{amount} {unit}".strip() + share)


def _draw(figure: Json) -> Figure:
    rows = figure["rows"]
    most = max(row["value"] for row in rows) or 1
    places, shares = range(len(rows)), [row["value"] / row.get("limit", most) for row in rows]
    drawn = Figure(figsize=(9, 0.27 * len(rows)))
    axes = drawn.add_axes(
        (0.19, 0, 0.58, 1), xlim=(0, max(1, *shares)), ylim=(len(rows) - 0.5, -0.5)
    )
    axes.barh(places, [int("limit" in row) for row in rows], height=0.7, color=TRACK)
    colours = [RIVAL if row.get("rival") else CURRENT for row in rows]
    axes.barh(places, shares, height=0.7, color=colours if holds(figure) else OUTDATED)
    for place, row in enumerate(rows):
        end = axes.get_xlim()[1] if "limit" in row else shares[place]
        axes.text(-0.015, place, one_line(row["label"])[:LABEL_CHARACTERS], ha="right", va="center")
        axes.text(end + 0.015, place, _caption(row, figure["unit"]), va="center")
    axes.set_axis_off()
    return drawn


def _svg(figure: Json, salt: str | None) -> str:
    """Labels stay text: they are not read as mathematics, and the browser supplies the glyphs."""
    svg = io.StringIO()
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}),
        matplotlib.rc_context({"svg.hashsalt": salt}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        _draw(figure).savefig(svg, format="svg", metadata=metadata, transparent=True)
    return svg.getvalue()


def plot(figure: Json) -> Markup:
    # Every plot gives its groups the same ids, and HTML needs no prolog or namespaces.
    text = re.sub(r'<g id="[^"]*"', "<g", _svg(figure, salt=None))
    return Markup(re.sub(r'(?s)\A.*?<svg [^>]*(viewBox="[^"]*")[^>]*>', r"<svg \1>", text))


def svg_file(figure: Json) -> str:
    """The same for the same figure. It is on white, since a viewer's page may be dark."""
    text = _svg(figure, salt="k1core").partition("<svg ")[2]
    return '<svg style="background: white" ' + re.sub(r"(?m) +$", "", text)
