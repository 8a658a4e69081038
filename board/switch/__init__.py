"""The switch, through which several cores share the bridge of GP0."""

import re
from collections.abc import Mapping
from pathlib import Path

from evidence.templates import render

TEMPLATE = Path("board/switch/templates/switch.v.j2")
_PLACE_OF_A_CORE = re.compile(r"  K1_CORE core \((.*?)\n  \);\n", re.S)


def put_in(top: str, modules: Mapping[str, str]) -> str:
    """The top level, with the switch and these instances in the place of its one core.

    The bridge knows one window, so the addresses of the others reach it as if they were that one's.
    """
    count = len(modules)
    for bus in ("gp0_awaddr", "gp0_araddr"):
        page = f"{bus}[13:12] < 2'd{count} ? 2'd0 : {bus}[13:12]"
        top = top.replace(f"addr({bus})", f"addr({{{bus}[31:14], {page}, {bus}[11:0]}})")
    top = top.replace("wire clock, irq;", f"wire clock;\n  wire [{count - 1}:0] irq;")
    top = top.replace("{19'd0, irq}", f"{{{20 - count}'d0, irq}}")
    return _PLACE_OF_A_CORE.sub(
        lambda place: render(__file__, "switch.v", modules=modules, connections=place[1]), top
    )
