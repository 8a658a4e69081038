"""Reading the saved results, which may be missing, damaged or of other sources."""

from collections.abc import Sequence

from board.cores import ACCELERATORS, CALCULATORS, Core
from evidence import Json, Status, shape
from evidence.inputs import code_of
from evidence.shape import NULL, NUMBER, Malformed
from evidence.status import Reader
from tools.bench import RESULTS
from tools.bench.tables import BATCHED, LOGS, OTHER_SIGNERS, RESOURCES, UNITS, WIDE_CORES

BOARD = "pynq-z2"  # Its file gives the clock that the design is built for.
_OPERATION = {
    **dict.fromkeys(["cycles", "cycles_with_bus"], int),
    **dict.fromkeys(["floor_cycles", "occupancy"], (*NUMBER, NULL)),
}
_AGAINST = dict.fromkeys(["instructions", "best_microseconds", "ratio", "ratio_with_bus"], NUMBER)
_DESIGN = {
    "resources": dict.fromkeys(RESOURCES, NUMBER),
    "resources_of": str,
    "routed": {str: {"estimated_mhz": NUMBER}},
}
_CALCULATOR = {**_DESIGN, "cycles": int}
_MEASURED = {
    "clock_mhz": NUMBER,
    "operations": {str: _OPERATION},
    "arm": {str: {"version": str, "operations": {str: _AGAINST}}},
}
_SIGNER = {
    **_MEASURED,
    "profile": {str: {str: dict.fromkeys(["runs", "cycles", "floor_cycles"], int)}},
}
_WIDE = {**_MEASURED, **_DESIGN, "labels": {str: str}}
_PUBLISHED = dict.fromkeys(["source", "device", "result"], str)
_COMPARED = {**_PUBLISHED, "figure": NUMBER, "unit": {*UNITS}, "core": str, "operation": str}
_SCALING = {
    "designs": [
        {
            "cores": int,
            "cycles": dict.fromkeys(BATCHED, int),
            "clock_mhz": NUMBER,
            "estimated_mhz": (*NUMBER, NULL),
        }
    ],
    "driver_instructions": {str: int},
}
_SHOWN = {
    **_SIGNER,
    "inputs": {str: str},
    "published": [_PUBLISHED],
}


def input_patterns(without: Sequence[Core] = ()) -> list[str]:
    """What the cycles, the profile, the ARM's counts and the other cores' figures depend on."""
    code = code_of("tools.bench.profile", "tools.bench.arm.wide", "k1core._bench_report")
    design = [
        f"board/boards/{BOARD}.toml",
        "host/driver/*.[ch]",
        "host/wide/*.[ch]",
        "host/sim/*.*",
        "host/service/k1core_many.[ch]",
        "board/rtl/*",
    ]
    design += [x for core in ACCELERATORS.values() if core not in without for x in core.patterns]
    # The package's copy of the results is no cause of them.
    return [*design, *(name for name in code if not name.endswith(".json"))]


def _require_measured(own: Json, wanted: Json) -> None:
    shape.require(own, wanted, str(RESULTS))
    compared = (name for counts in own["arm"].values() for name in counts["operations"])
    for name in (*(own["profile"] if "profile" in wanted else ()), *compared):
        shape.require(own["operations"], {name: {}}, f"{RESULTS}: operations")
    if own["clock_mhz"] < 1:
        raise Malformed(f"{RESULTS} gives a clock below 1 MHz")


def _require_wide(own: Json) -> None:
    _require_measured(own, _WIDE)
    rows = {"operations": dict.fromkeys(own["operations"], _AGAINST)}
    labels = dict.fromkeys(own["operations"], str)
    shape.require(own, {"arm": {"OpenSSL": rows}, "labels": labels}, str(RESULTS))
    if any(row["cycles_with_bus"] < 1 for row in own["operations"].values()):
        raise Malformed(f"{RESULTS} gives an operation that takes no time")


def _require_scaling(own: Json) -> None:
    shape.require(own, _SCALING, f"{RESULTS}: scaling")
    counts = [x for design in own["designs"] for x in design["cycles"].values()]
    clocks = [design["clock_mhz"] for design in own["designs"]]
    if min([*counts, *own["driver_instructions"].values(), *clocks, len(counts)]) < 1:
        raise Malformed(f"{RESULTS} gives a batch that takes no time")


def _load() -> Json:
    found = shape.read_json(RESULTS)
    shape.require(found, _SHOWN, str(RESULTS))
    for key, _, (label, *numbers) in LOGS:
        row = {label: str} | dict.fromkeys(numbers, int)
        shape.require(found.get(key, []), [row], f"{RESULTS}: {key}")
    for name in found.keys() & {core.name for core in CALCULATORS}:
        shape.require(found[name], _CALCULATOR, f"{RESULTS}: {name}")
    shape.require(found["arm"], {"libsecp256k1": {}}, f"{RESULTS}: arm")
    for signer in (found, *(found[core.name] for core in OTHER_SIGNERS if core.name in found)):
        _require_measured(signer, _SIGNER)
    for name in found.keys() & {core.name for core in WIDE_CORES}:
        _require_wide(found[name])
    if "scaling" in found:
        _require_scaling(found["scaling"])
    shape.require(found.get("compared", []), [_COMPARED], f"{RESULTS}: compared")
    return found


def read(reader: Reader) -> tuple[Status, str, Json | None]:
    """The status, the reason that it is not `tested`, and the results if they can be shown."""
    if not RESULTS.exists():
        return "not-run", f"There is no {RESULTS}.", None
    try:
        found = _load()
    except Malformed as error:
        return "unknown", f"The results are unreadable: {error}.", None
    reason = reader.staleness({"inputs": found["inputs"], "patterns": input_patterns()})
    return "stale" if reason else "tested", reason, found
