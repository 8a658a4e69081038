"""The datapath kernels: one description, printed for each curve as C and as Bluespec."""

from functools import cache

from extracted.curves import Curve
from extracted.kernels.adder import adder
from extracted.kernels.inverter import inverter
from extracted.kernels.multiplier import multiplier
from extracted.kernels.pipeline import Recurrence, Unit


@cache
def units(curve: Curve) -> tuple[Unit, Unit, Recurrence]:
    """Their names, requests and timing are the same for every curve."""
    return multiplier(curve), adder(curve), inverter(curve)


def pipelines(curve: Curve) -> dict[str, Unit]:
    return {unit.name: unit for unit in units(curve) if isinstance(unit, Unit)}
