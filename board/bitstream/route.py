"""Placing and routing a design's netlist for one board."""

import os
from dataclasses import replace
from pathlib import Path

from board.bitstream.build import SYNTHESIS_RECORD, Build
from board.design import TOP
from board.flow import FlowError, programs, timing
from board.flow.netlist import Netlist
from board.flow.place_and_route import Options, place_and_route, route_placed
from evidence import Json
from evidence.files import read_json, write_if_changed, write_json
from evidence.inputs import sha256

RECORD = "route.json"
# Above this share of the clock, a miss is down to detours that the router can take back.
NEAR_MISS = 0.8
# While it routes, nextpnr takes paths to be faster than timing.py does, so it must aim higher.
# With 1.06 it finds little to mend, and from 1.09 it may not converge.
HEADROOM = 1.08
REROUTES = 5


def settings(build: Build) -> Json:
    """What decides the result, besides the netlist and the tools."""
    usual = build.board.seeds.get(build.design.name, Options.seed)
    seed = os.environ.get("ROUTE_SEED") or str(usual)
    pins = build.board.constraints(name for *_, name in build.design.ports)
    chosen = {"part": build.board.part, "mhz": build.clock_mhz, "seed": seed}
    return chosen | ({"pins": pins} if pins else {})


def meet_clock(netlist: Netlist, options: Options, work: Path) -> None:
    routed = place_and_route(netlist, options, work)
    for seed in range(options.seed, options.seed + REROUTES):
        mhz = timing.analyse(routed.routing, options.mhz).mhz
        if not NEAR_MISS * options.mhz < mhz < options.mhz:
            return
        print(f"This route gives {mhz:.1f} MHz. Routing again, for speed.", flush=True)
        again = replace(options, mhz=round(HEADROOM * options.mhz), seed=seed, insists=True)
        routed = route_placed(netlist.top, again, work)


def route(build: Build, work: Path) -> None:
    """Writes design.fasm and routing.json, and last a record of the settings."""
    board, chosen = build.board, settings(build)
    if not (chosen["seed"].isdecimal() and int(chosen["seed"])):
        raise FlowError("ROUTE_SEED must be a whole number, from 1")
    (work / RECORD).unlink(missing_ok=True)
    resources = read_json(build.netlist.with_name(SYNTHESIS_RECORD))["resources"]
    board.require_room(resources)
    use = f"The netlist takes {board.describe_use(resources)} of the {board.part}"
    print(use, flush=True)
    record = chosen | {"netlist": sha256(build.netlist), "nextpnr": programs.nextpnr_version()}
    write_if_changed(work / "board.xdc", str(chosen.get("pins", "")))
    options = Options(
        constraints=work / "board.xdc",
        part=board.part,
        mhz=build.clock_mhz,
        seed=int(chosen["seed"]),
        # The work grows faster than the design.
        timeout_seconds=Options.timeout_seconds * len(build.design.cores) ** 2,
    )
    try:
        meet_clock(Netlist.read(build.netlist, TOP), options, work)
    except FlowError as error:
        raise FlowError(f"{error}\n{use}, before placement adds LUTs of its own.") from None
    write_json(work / RECORD, record)
