"""The claim that the routed design meets the board's clock."""

import re
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from board.bitstream import planting, route, synthesis
from board.bitstream.build import Build, code, read_json, sha256, write_json
from board.flow import FlowError, report
from board.flow.routing import Routing
from board.flow.timing import TimedPath, Timing, analyse
from tools.files import write_if_changed

FLOW = Path("board/flow")
PLANTED_NS = 0.05


def _require_clock(timing: Timing, build: Build) -> None:
    if timing.mhz < build.board.clock_mhz:
        raise FlowError(
            f"{timing.mhz:.2f} MHz misses {build.board.clock_mhz}; see {build.work}/paths.txt. "
            "ROUTE_SEED=N tries another placement."
        )


def _slowed(routing: Routing, path: TimedPath, ns: float) -> Routing:
    """With a delay added to the last connection of the path."""
    end = path.steps[-1].pin
    connections = [
        replace(connection, ns=connection.ns + ns) if str(connection.sink) == end else connection
        for connection in routing.connections
    ]
    return replace(routing, connections=connections)


def _check_just_too_slow(build: Build, routing: Routing, path: TimedPath) -> None:
    mhz = build.board.clock_mhz
    _require_clock(analyse(_slowed(routing, path, 1000 / mhz - path.ns + PLANTED_NS), mhz), build)


def check_timing(build: Build) -> None:
    """Also writes timing.json, paths.txt and the build's summary."""
    build.summary.unlink(missing_ok=True)
    board, work = build.board, build.work
    routed = read_json(work / route.RECORD)
    wanted = {"netlist": sha256(build.netlist), "part": board.part}
    if any(routed[name] != value for name, value in wanted.items()):
        raise FlowError(f"{work} was routed from another netlist or for another part")
    synthesised = read_json(build.netlist.with_name(synthesis.RECORD))

    inputs = [build.netlist, work / "routing.json", work / "design.fasm", *build.core.sources]
    inputs += [*code("timing"), *FLOW.rglob("*.py"), *FLOW.glob("anneal/*")]
    claim = build.claim(
        "board.timing",
        inputs,
        statement=f"Routed, {build} meets an estimated {board.clock_mhz} MHz.",
        method="Yosys and nextpnr, then static timing analysis of the routed design with the cell "
        "delays of prjxray's database, through fabric, DSP, LUT RAM, block RAM and the PS7.",
        bounds=f"One placement (seed {routed['seed']}); the slow corner.",
        abstractions="An estimate from the open tools' delay models, calibrated against neither "
        "Vivado nor hardware. Hold times, clock jitter, fan-out load and speed grade are not "
        "modelled. The pins listed as asynchronous are not timed.",
    )
    with build.checking(claim) as found:
        routing = Routing.read(work / "routing.json")
        timing = analyse(routing, board.clock_mhz)
        write_json(work / "timing.json", asdict(timing))
        write_if_changed(work / "paths.txt", report.every_path(timing))
        found |= {
            "mhz": timing.mhz,
            "resources": synthesised["resources"],
            "nextpnr": routed["nextpnr"],
            "worst_ns": {kind: path.ns for kind, path in timing.worst.items()},
            "critical_path": report.describe_path(timing.critical).splitlines(),
            "asynchronous": timing.asynchronous,
        }
        print(report.summary(timing))
        _require_clock(timing, build)

    bugs = {
        f"a {kind} path {PLANTED_NS} ns late": partial(_check_just_too_slow, build, routing, path)
        for kind, path in timing.worst.items()
        # A path between a block's own registers has no connection to slow.
        if len(path.steps) > 1
    }
    planting.require_caught(build, claim, bugs)

    nextpnr = re.sub(r".*\(Version (.*)\)", r"\1", routed["nextpnr"])
    tools = synthesised["tools"] | {"nextpnr": nextpnr}
    write_json(build.summary, synthesised | {"estimated_mhz": round(timing.mhz, 1), "tools": tools})
