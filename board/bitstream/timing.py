"""Whether the routed design meets the board's clock."""

import re
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from board.bitstream import route
from board.bitstream.build import SYNTHESIS_RECORD, Build
from board.flow import FlowError, report
from board.flow.routing import Routing
from board.flow.timing import TimedPath, Timing, analyse
from evidence import Finding
from evidence.bugs import Trial
from evidence.files import read_json, write_if_changed, write_json
from evidence.inputs import sha256

PLANTED_NS = 0.05


class Analysis:
    """Writes timing.json and paths.txt and, if the clock is met, the build's summary."""

    def __init__(self, build: Build, work: Path) -> None:
        build.summary.unlink(missing_ok=True)
        self.build, self.routed = build, read_json(work / route.RECORD)
        wanted = {"netlist": sha256(build.netlist), "part": build.board.part}
        if any(self.routed[name] != value for name, value in wanted.items()):
            raise FlowError(f"{work} was routed from another netlist or for another part")
        self.routing = Routing.read(work / "routing.json")
        self.timing = analyse(self.routing, build.clock_mhz)
        write_json(work / "timing.json", asdict(self.timing))
        write_if_changed(work / "paths.txt", report.every_path(self.timing))

    def _misses(self, timing: Timing) -> list[str]:
        wanted = self.build.clock_mhz
        return [f"{timing.mhz:.2f} MHz misses {wanted}"] * (timing.mhz < wanted)

    def judge(self) -> Finding:
        timing, build = self.timing, self.build
        synthesised = read_json(build.netlist.with_name(SYNTHESIS_RECORD))
        evidence = {
            "mhz": timing.mhz,
            "resources": synthesised["resources"],
            "nextpnr": self.routed["nextpnr"],
            "worst_ns": {kind: path.ns for kind, path in timing.worst.items()},
            "critical_path": report.describe_path(timing.critical).splitlines(),
            "asynchronous": timing.asynchronous,
        }
        bounds = f"One placement (seed {self.routed['seed']}); the slow corner."
        print(report.summary(timing))
        for miss in self._misses(timing):
            print(f"{miss}; see {build.work}/paths.txt. ROUTE_SEED=N tries another placement.")
            return Finding("failed", evidence | {"why": miss}, bounds)
        nextpnr = re.sub(r".*\(Version (.*)\)", r"\1", self.routed["nextpnr"])
        tools = synthesised["tools"] | {"nextpnr": nextpnr}
        write_json(
            build.summary, synthesised | {"estimated_mhz": round(timing.mhz, 1), "tools": tools}
        )
        return Finding("tested", evidence, bounds)

    def _just_too_slow(self, path: TimedPath) -> list[str]:
        """With a delay added to the last connection of the path."""
        mhz, end = self.build.clock_mhz, path.steps[-1].pin
        ns = 1000 / mhz - path.ns + PLANTED_NS
        slowed = [
            replace(x, ns=x.ns + ns) if str(x.sink) == end else x for x in self.routing.connections
        ]
        return self._misses(analyse(replace(self.routing, connections=slowed), mhz))

    def bugs(self) -> list[Trial]:
        return [
            Trial(
                f"a {kind} path {PLANTED_NS} ns late",
                "routing.json",
                partial(self._just_too_slow, path),
            )
            for kind, path in self.timing.worst.items()
            # A path between a block's own registers has no connection to slow.
            if len(path.steps) > 1
        ]
