"""Reading the saved results, which may be missing, damaged or of other sources."""

from board.cores import CALCULATORS, SIGNER
from evidence import Json, Status, shape
from evidence.inputs import code_of
from evidence.shape import NULL, NUMBER, Malformed
from evidence.status import Reader
from tools.bench import RESULTS
from tools.bench.tables import LOGS, OTHER_SIGNERS, RESOURCES

BOARD = "pynq-z2"  # Its file gives the clock that the design is built for.
_OPERATION = {
    **dict.fromkeys(["cycles", "cycles_with_bus"], int),
    **dict.fromkeys(["floor_cycles", "occupancy"], (*NUMBER, NULL)),
}
_AGAINST = dict.fromkeys(["instructions", "best_microseconds", "ratio", "ratio_with_bus"], NUMBER)
_CALCULATOR = {
    "cycles": int,
    "resources": dict.fromkeys(RESOURCES, NUMBER),
    "resources_of": str,
    "routed": {str: {"estimated_mhz": NUMBER}},
}
_SIGNER = {
    "clock_mhz": NUMBER,
    "operations": {str: _OPERATION},
    "profile": {str: {str: dict.fromkeys(["runs", "cycles", "floor_cycles"], int)}},
    "arm": {str: {"version": str, "operations": {str: _AGAINST}}},
}
_SHOWN = {
    **_SIGNER,
    "inputs": {str: str},
    "published": [dict.fromkeys(["source", "device", "result"], str)],
}


def input_patterns() -> list[str]:
    """What the cycles, the profile, the ARM's counts and the other cores' figures depend on."""
    code = code_of("tools.bench.profile", "tools.bench.arm.libraries", "k1core._bench_report")
    design = [*SIGNER.patterns, f"board/boards/{BOARD}.toml", "host/driver/*.[ch]", "host/sim/*.*"]
    design += [pattern for core in (*OTHER_SIGNERS, *CALCULATORS) for pattern in core.patterns]
    # The package's copy of the results is no cause of them.
    return [*design, *(name for name in code if not name.endswith(".json"))]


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
        shape.require(signer, _SIGNER, str(RESULTS))
        compared = (name for counts in signer["arm"].values() for name in counts["operations"])
        for name in (*signer["profile"], *compared):
            shape.require(signer["operations"], {name: {}}, f"{RESULTS}: operations")
        if signer["clock_mhz"] < 1:
            raise Malformed(f"{RESULTS} gives a clock below 1 MHz")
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
