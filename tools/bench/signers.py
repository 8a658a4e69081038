"""A signing core's cycles, where they go, and its lead over the ARM."""

from collections.abc import Mapping

import k1core
from k1core import _bench
from k1core._bench_report import Counts, derive

from bluespec.microcode.image import read_image
from board.cores import SIGNERS
from evidence import Json
from extracted.curves import Curve
from tools.bench.design import clock_mhz
from tools.bench.profile import profiles


def measure(core: k1core.Core, curve: Curve, seconds: float, arm: Mapping[str, Counts]) -> Json:
    """`arm` has the libraries' counts for that curve."""
    operations = _bench.measure(core, seconds, curve.name)
    cycles = {name: figures["cycles"] for name, figures in operations.items()}
    profile = profiles(read_image(curve), cycles)
    floors = {name: sum(x["floor_cycles"] for x in row.values()) for name, row in profile.items()}
    derived = derive(operations, floors, arm, clock_mhz(SIGNERS[curve]))
    return {"cycles": cycles, **derived, "profile": profile}
