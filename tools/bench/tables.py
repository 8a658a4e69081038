"""The results as the terminal, the manual and the audit report all show them."""

import re

from k1core._bench_report import ARM_INSTRUCTIONS_PER_CYCLE, ARM_MHZ

from board.cores import B233, CALCULATORS, SIGNER, SIGNERS, WIDE, Core
from evidence import Json

type Table = list[list[str]]  # The first row has the headings.

PROFILED = (
    "checked_sign",
    "verify",
    "checked_ecdh",
    "checked_sign_schnorr",
    "verify_schnorr",
    "sign",
)
BATCHED = ("checked_sign", "verify")
# Routines with less than this share of an operation's cycles share one row.
SMALL = 0.03
SPELLINGS = {"ecdh": "ECDH", "schnorr": "Schnorr", " low s": ", low S", " x only": ", x-only"}
# The results have each under its name. Those of the first signing core are at the top level.
OTHER_SIGNERS = [core for core in SIGNERS.values() if core is not SIGNER]
WIDE_CORES = [WIDE, B233]

RESOURCES = {"dsp": "DSP48E1", "lut": "LUT", "ff": "Flip-flop", "bram36": "RAMB36"}
AGAINST = ["µs at best", "Ratio", "Ratio with bus"]
UNITS = ("cycles", "µs")  # Of a published figure.

_RATE = {"command": "Command", "frames": "Frames", "frames_per_second": "Frames a second"}
_DELAY = {"what": "Delay", "frames": "Frames in the log", "milliseconds": "Milliseconds"}
_PEAK = {"peak_memory_kib": "Peak memory, KiB"}
# Each has its key in the results, its title, and its columns: a label, and then whole numbers.
LOGS = [
    ("log", "Signed logs", _RATE | _PEAK),
    ("log_delays", "Delays of signed logs", _DELAY | _PEAK),
]


def command_label(name: str) -> str:
    label = name.replace("_", " ").capitalize()
    for plain, written in SPELLINGS.items():
        label = re.sub(plain, written, label, flags=re.I)
    return label


def _operations(results: Json) -> Table:
    mhz = results["clock_mhz"]
    table = [["Command", "Cycles", f"µs at {mhz:g} MHz", "With bus", "Floor", "Occupancy"]]
    for name, row in results["operations"].items():
        cycles, floor, share = row["cycles"], row["floor_cycles"], row["occupancy"]
        timing = [f"{cycles:,}", f"{cycles / mhz:.2f}", f"{row['cycles_with_bus']:,}"]
        multiplier = [f"{floor:,}", f"{share:.0%}"] if floor and share else ["", ""]
        table.append([command_label(name), *timing, *multiplier])
    return table


def _against(row: Json) -> list[str]:
    arm = [f"{row['instructions']:,}", f"{row['best_microseconds']:,.0f}"]
    return [*arm, f"{row['ratio']:.1f}", f"{row['ratio_with_bus']:.1f}"]


def _arm(results: Json) -> Table:
    table = [["Library", "Command", "Instructions", *AGAINST]]
    for library, counts in results["arm"].items():
        for name, row in counts["operations"].items():
            table.append([f"{library} {counts['version']}", command_label(name), *_against(row)])
    return table


def _profile(results: Json) -> Table:
    table = [["Command", "Routine", "Runs", "Cycles", "Floor"]]
    for name in filter(results["profile"].__contains__, PROFILED):
        least, routines = SMALL * results["operations"][name]["cycles"], results["profile"][name]
        rows = {key: share for key, share in routines.items() if share["cycles"] >= least}
        small = [share for key, share in routines.items() if key not in rows]
        rows["The rest"] = {key: sum(x[key] for x in small) for key in ("cycles", "floor_cycles")}
        for routine, row in rows.items():
            cycles = [f"{row['cycles']:,}", f"{row['floor_cycles']:,}"]
            table.append([command_label(name), routine, str(row.get("runs", "")), *cycles])
    return table


def _published(results: Json) -> Table:
    rows = ([row["source"], row["device"], row["result"]] for row in results["published"])
    return [["Source", "Device", "Its authors' figure"], *rows]


def _log(rows: list[Json], columns: dict[str, str]) -> Table:
    label, *numbers = columns
    body = ([row[label], *(f"{row[key]:,}" for key in numbers)] for row in rows)
    return [list(columns.values()), *body]


def _designs(results: Json, built: list[Core]) -> Table:
    cores = [results[core.name] for core in built]
    kinds = [kind for kind in RESOURCES if any(x["resources"][kind] for x in cores)]
    table = [
        ["Figure", *(core.title for core in built)],
        *([RESOURCES[k], *(f"{x['resources'][k]:,g}" for x in cores)] for k in kinds),
        ["Resources are those of the", *(x["resources_of"] for x in cores)],
    ]
    for board in sorted({board for x in cores for board in x["routed"]}):
        clocks = (x["routed"].get(board) for x in cores)
        row = (f"{x['estimated_mhz']:.1f}" if x else "not routed" for x in clocks)
        table.append([f"Estimated MHz on {board}", *row])
    return table


def _calculators(results: Json) -> Table:
    headings, *rows = _designs(results, CALCULATORS)
    cycles = (str(results[core.name]["cycles"]) for core in CALCULATORS)
    return [headings, ["Cycles for any operation", *cycles], *rows]


def _beside_openssl(own: Json) -> Table:
    mhz, openssl = own["clock_mhz"], own["arm"]["OpenSSL"]
    headings = ["Operation", "Cycles", f"µs at {mhz:g} MHz", "With bus"]
    table = [[*headings, f"OpenSSL {openssl['version']}: instructions", *AGAINST]]
    for name, row in own["operations"].items():
        timing = [
            f"{row['cycles']:,}",
            f"{row['cycles'] / mhz:,.0f}",
            f"{row['cycles_with_bus']:,}",
        ]
        table.append([own["labels"][name], *timing, *_against(openssl["operations"][name])])
    return table


def _compared(results: Json) -> Table:
    """Our figure includes the bus, whether or not theirs does."""
    table = [["Source", "Device", "What they timed", "Their figure", "Our row", "Ours", "Ratio"]]
    for row in results.get("compared", []):
        own = results[row["core"]] if row["core"] in (x.name for x in WIDE_CORES) else {}
        if not (operation := own.get("operations", {}).get(row["operation"])):
            continue
        unit, cycles = row["unit"], operation["cycles_with_bus"]
        ours = cycles if unit == "cycles" else cycles / own["clock_mhz"]
        theirs = [row["source"], row["device"], row["result"], f"{row['figure']:,} {unit}"]
        label, ratio = own["labels"][row["operation"]], row["figure"] / ours
        table.append([*theirs, label, f"{ours:,.0f} {unit}", f"{ratio:.2f}"])
    return table


def _scaling(own: Json) -> Table:
    alone, clocks = own["designs"][0]["cycles"], ["Built for MHz", "A second", "Estimated MHz"]
    table = [["Command", "Cores", "Cycles each", "Times one core", *clocks]]
    for name in BATCHED:
        for row in own["designs"]:
            cycles, mhz, reached = row["cycles"][name], row["clock_mhz"], row["estimated_mhz"]
            speed = [f"{cycles:,}", f"{alone[name] / cycles:.2f}"]
            speed += [f"{mhz:g}", f"{mhz * 1e6 / cycles:,.0f}"]
            clock = f"{reached:.1f}" if reached else "not routed"
            table.append([command_label(name), str(row["cores"]), *speed, clock])
    return table


def _driver(own: Json) -> Table:
    table = [["Command", "Instructions", "µs at best"]]
    for name, count in own["driver_instructions"].items():
        best = count / (ARM_MHZ * ARM_INSTRUCTIONS_PER_CYCLE)
        table.append([command_label(name), f"{count:,}", f"{best:.1f}"])
    return table


def part_tables(results: Json) -> dict[str, Table]:
    """Those that need nothing of the signing cores. Each is left out unless its cores are there."""
    found = {}
    if "scaling" in results:
        found["Several cores"] = _scaling(results["scaling"])
        found["The driver on the ARM"] = _driver(results["scaling"])
    if all(core.name in results for core in CALCULATORS):
        found["Fiat-Crypto's C, built in two ways"] = _calculators(results)
    if all(core.name in results for core in WIDE_CORES):
        found |= {f"{x.title} and the ARM": _beside_openssl(results[x.name]) for x in WIDE_CORES}
        found["Designs for RSA and the other curves"] = _designs(results, WIDE_CORES)
        found["Beside published figures"] = _compared(results)
    return found | {"Published, not measured": _published(results)}


def _other_signers(results: Json) -> dict[str, Table]:
    found = {}
    for core in OTHER_SIGNERS:
        if own := results.get(core.name):
            found[f"Cycles on {core.curve.name}"] = _operations(own)
            if own["arm"]:
                found[f"Against the ARM on {core.curve.name}"] = _arm(own)
            found[f"Where the cycles go on {core.curve.name}"] = _profile(own)
    return found


def tables(results: Json) -> dict[str, Table]:
    return {
        "Cycles": _operations(results),
        "Against the ARM": _arm(results),
        "Where the cycles go": _profile(results),
        **_other_signers(results),
        **{title: _log(results[key], columns) for key, title, columns in LOGS if key in results},
        **part_tables(results),
    }


def figure(results: Json) -> Json:
    """For tools.plots.py, in the default mode. Mbed TLS would leave the other bars too short."""
    rows, counted = [], results["arm"]["libsecp256k1"]["operations"]
    for name, arm in counted.items():
        if f"checked_{name}" in counted:
            continue
        label = command_label(name)
        own = results["operations"][name]["cycles_with_bus"] / results["clock_mhz"]
        rival = round(arm["best_microseconds"])
        rows.append({"label": f"{label}, k1core with bus", "value": round(own)})
        for design in results["scaling"]["designs"][1:] if "scaling" in results else []:
            if cycles := design["cycles"].get(name):
                each = round(cycles / design["clock_mhz"])
                rows.append({"label": f"{label}, {design['cores']} cores", "value": each})
        rows.append({"label": f"{label}, libsecp256k1", "value": rival, "rival": True})
    return {"unit": "µs", "rows": rows}
