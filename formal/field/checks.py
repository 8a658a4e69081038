"""The Verilog that bsc made from our schedule equals the field kernel's C."""

from dataclasses import replace
from pathlib import Path

from bluespec.field import RTL
from bluespec.field.kernel import DESIGN, PACKAGE
from evidence import Unknown
from extracted.checks import FIAT_C
from formal.hls.bugs import IN_BLUESPEC
from formal.hls.checks import declare

_CHECK = declare("field", "kernel", str(RTL.parent), slips=IN_BLUESPEC)


def _prove(work: Path) -> object:
    """The lemmas follow the C step by step, so against other C they would fail, and slowly."""
    if FIAT_C and PACKAGE in DESIGN.stale_files():
        raise Unknown(f"{RTL} was made from other C. Run `make bluespec` with the same FIAT_C.")
    return _CHECK.harness(work)


CHECKS = [replace(_CHECK, module=__name__, harness=_prove)]
