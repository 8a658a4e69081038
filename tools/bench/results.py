"""Reading the saved results, which may be missing, damaged or of other sources."""

from pathlib import Path

from tools.audit import AuditError, Json, shape
from tools.audit.records import Reader
from tools.audit.shape import NULL, NUMBER
from tools.bench import RESULTS
from tools.claims import Status

BOARD = "pynq-z2"  # Its file gives the clock that the design is built for.
# What the cycles, the profile and the ARM's counts depend on.
INPUTS = (
    *("bluespec/verilog/*.v", "bluespec/microcode/*.py", f"board/boards/{BOARD}.toml"),
    *("host/driver/*.[ch]", "host/sim/*.*", "host/python/k1core/_bench*.py"),
    *("tools/bench/arm/*.*", "tools/bench/profile.py", "tools/bench/published.toml"),
)
_OPERATION = {
    **dict.fromkeys(["cycles", "cycles_with_bus"], int),
    **dict.fromkeys(["floor_cycles", "occupancy"], (*NUMBER, NULL)),
}
_AGAINST = dict.fromkeys(["instructions", "best_microseconds", "ratio", "ratio_with_bus"], NUMBER)
_SHOWN = {
    "inputs": {str: str},
    "clock_mhz": NUMBER,
    "operations": {str: _OPERATION},
    "profile": {str: {str: dict.fromkeys(["runs", "cycles", "floor_cycles"], int)}},
    "arm": {str: {"version": str, "operations": {str: _AGAINST}}},
    "published": [dict.fromkeys(["source", "device", "result"], str)],
}
_LOG = {"command": str, **dict.fromkeys(["frames", "frames_per_second", "peak_memory_kib"], int)}
_DELAY = {"what": str, **dict.fromkeys(["frames", "milliseconds", "peak_memory_kib"], int)}


def input_files() -> list[Path]:
    return [path for pattern in INPUTS for path in Path().glob(pattern)]


def _load() -> Json:
    found = shape.read_json(RESULTS)
    shape.require(found, _SHOWN, str(RESULTS))
    shape.require(found.get("log", []), [_LOG], f"{RESULTS}: log")
    shape.require(found.get("log_delays", []), [_DELAY], f"{RESULTS}: log_delays")
    shape.require(found["arm"], {"libsecp256k1": {}}, f"{RESULTS}: arm")
    for name in (*found["profile"], *found["arm"]["libsecp256k1"]["operations"]):
        shape.require(found["operations"], {name: {}}, f"{RESULTS}: operations")
    if found["clock_mhz"] < 1:
        raise AuditError(f"{RESULTS} gives a clock below 1 MHz")
    return found


def read(reader: Reader) -> tuple[Status, str, Json | None]:
    """The status, the reason that it is not `tested`, and the results if they can be shown."""
    if not RESULTS.exists():
        return "not-run", f"There is no {RESULTS}.", None
    try:
        found = _load()
    except AuditError as error:
        return "unknown", f"The results are unreadable: {error}.", None
    reason = reader.staleness(dict.fromkeys(map(str, input_files())) | found["inputs"])
    return "stale" if reason else "tested", reason, found
