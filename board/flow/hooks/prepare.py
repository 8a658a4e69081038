"""Changes to the design between nextpnr's steps."""

import json
from pathlib import Path
from typing import Any


def restore_types(context: Any) -> None:
    """Before packing: takes away the suffixes that chose the timing arcs of DSP blocks and the PS7.

    nextpnr looks a cell's arcs up by its type on loading, and keeps them when the type changes.
    """
    for _, cell in context.cells:
        cell.type = cell.type.partition("$arcs")[0]


def apply_placement(context: Any) -> None:
    """Before placing: fixes the cells of placement.json. nextpnr checks that each is legal."""
    for name, bel in json.loads(Path("placement.json").read_bytes()).items():
        context.cells[name].setAttr("BEL", bel)
