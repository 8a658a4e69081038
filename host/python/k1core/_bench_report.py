"""What follows from the measured cycles: the multiplier's share, and the lead over the ARM."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from . import _bench, _bench_wide, _catalogue
from ._core import Core
from ._curves import B233, SECP256K1, WIDE
from ._transports import Simulator

Json = dict[str, Any]

# What a device cannot measure. `make performance` writes it.
RECORDED = Path(__file__).with_name("recorded.json")
_NOTHING_RECORDED: Json = {"cycles": {}, "floor_cycles": {}, "arm": {}}
# The Zynq's Cortex-A9 at its best: it decodes no more than two instructions a cycle.
ARM_MHZ, ARM_INSTRUCTIONS_PER_CYCLE = 667, 2


class Counts(TypedDict):
    """One library's, on the ARM."""

    version: str
    instructions: dict[str, int]


def _with_floor(figures: _bench.Figures, floor: int | None) -> Json:
    occupancy = None if floor is None else round(floor / figures["cycles"], 3)
    return {**figures, "floor_cycles": floor, "occupancy": occupancy}


def _against(instructions: int, figures: _bench.Figures, mhz: float | None) -> Json:
    best = instructions / ARM_INSTRUCTIONS_PER_CYCLE / ARM_MHZ

    def ratio(cycles: int | None) -> float | None:
        return round(best * mhz / cycles, 2) if mhz and cycles else None

    return {
        "instructions": instructions,
        "best_microseconds": round(best, 2),
        "ratio": ratio(figures["cycles"]),
        "ratio_with_bus": ratio(figures["cycles_with_bus"]),
    }


def derive(
    measured: Mapping[str, _bench.Figures],
    floors: Mapping[str, int],
    arm: Mapping[str, Counts],
    mhz: float | None,
) -> Json:
    """Whatever rests on a floor or a clock that is not known is None."""

    def against(counts: Mapping[str, int]) -> Json:
        """A library has one mode, which stands against both of the core's."""
        both = {
            x: counts[name] for name in counts for x in (f"checked_{name}", name) if x in measured
        }
        return {x: _against(both[x], measured[x], mhz) for x in _bench.default_first(both)}

    return {
        "clock_mhz": mhz,
        "operations": {
            x: _with_floor(measured[x], floors.get(x)) for x in _bench.default_first(measured)
        },
        "arm": {
            library: {"version": counts["version"], "operations": against(counts["instructions"])}
            for library, counts in arm.items()
        },
    }


def measure(
    core: Core, seconds: float, curve: str | None = None
) -> tuple[list[str], dict[str, _bench.Figures]]:
    """The rows of the core for `curve`, or of the first, and before them the curves they are on."""
    info = core.info(curve)
    curves = [_catalogue.find(info.curve).name]
    if info.core == WIDE:
        curves = curves if curve else list(_bench_wide.CURVES)
        return curves, _bench_wide.measure(core, seconds, curves)
    if info.core == B233.build:
        return curves, _bench_wide.measure_curves(core, seconds, curves)
    return curves, _bench.measure(core, seconds, curves[0])


def report(core: Core, seconds: float, curve: str | None = None) -> Json:
    """The recorded floors apply only to a core that takes exactly the recorded cycles."""
    info, recorded = core.info(curve), json.loads(RECORDED.read_bytes())
    if info.core != SECP256K1.build:
        recorded |= recorded.get(info.core, _NOTHING_RECORDED)
    design, simulated = _bench.design_of(core), isinstance(core._connection.transport, Simulator)
    curves, measured = measure(core, seconds, curve)
    same = all(row["cycles"] == recorded["cycles"].get(name) for name, row in measured.items())
    mhz = design.clock_mhz if design else recorded["clock_mhz"] if simulated else None
    return {
        "device": info.device,
        "core": info.core,
        "curve": ", ".join(curves),
        **derive(measured, recorded["floor_cycles"] if same else {}, recorded["arm"], mhz),
        "bus": "simulated" if simulated else "wall time" if design else None,
        "design": design
        and {key: getattr(design, key) for key in ("part", "estimated_mhz", "resources")},
    }


def _cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def table(found: Json) -> list[str]:
    columns = {
        "cycles": ("cycles", 8, "d"),
        "per_second": ("per second", 12, ".1f"),
        "cycles_with_bus": ("with bus", 11, "d"),
        "floor_cycles": ("floor", 8, "d"),
        "occupancy": ("occupancy", 11, ".0%"),
    }
    heading = "".join(title.rjust(width) for title, width, _ in columns.values())
    first = max(26, *(len(name) + 1 for name in found["operations"]))
    lines = [f"device: {found['device']}", f"{'operation':<{first}}{heading}"]
    for name, row in found["operations"].items():
        cells = (_cell(row[key], form).rjust(width) for key, (_, width, form) in columns.items())
        lines.append(f"{name:<{first}}{''.join(cells)}")
    return lines


def notes(found: Json) -> list[str]:
    """The clock, the design and the ratios."""
    if design := found["design"]:
        used = ", ".join(f"{count:g} {kind}" for kind, count in design["resources"].items())
        lines = [
            f"with bus: wall time, Python included, at the manifest's {found['clock_mhz']:g} MHz",
            f"design: {design['part']}, routed at an estimated {design['estimated_mhz']:g} MHz",
            f"resources: {used or 'not in the manifest'}",
        ]
    elif found["bus"]:
        lines = [
            "with bus: simulated AXI4-Lite transfers, without the processor's own latency",
            f"design: simulated, not routed; the ratios assume {found['clock_mhz']:g} MHz",
        ]
    else:
        lines = ["design: no manifest from `k1core deploy`, so the clock and resources are unknown"]
    lines.append(f"curve: {found['curve']}")
    lines.append("floors and ARM instructions are as `make bench` recorded them, not measured here")
    for library, counts in found["arm"].items():
        lines.append(f"against {library} {counts['version']} on the ARM at its best:")
        first = max([8, *(len(name) + 1 for name in counts["operations"])])
        lines += [
            f"  {name:<{first}}{row['instructions']:>10} instructions"
            f", ratio {_cell(row['ratio'], '.1f')}, with bus {_cell(row['ratio_with_bus'], '.1f')}"
            for name, row in counts["operations"].items()
        ]
    return lines
