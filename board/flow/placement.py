"""Places a packed design with the program in `anneal/`.

nextpnr's placers scatter carry chains when they make a placement legal, and cannot bring them back.
On an arithmetic datapath the result is slow, or too congested to route.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from board.flow import programs
from board.flow.arcs import output_multiplexer
from board.flow.blocks import Block, SiteKind, group
from board.flow.graph import Graph
from board.flow.routing import Connection, Pin, Routing
from evidence.elaboration import digest
from evidence.files import write_if_changed

ANNEALER = Path(__file__).parent / "anneal/main.cpp"
# Fused multiply-adds would make the result depend on the processor.
_FLAGS = ["-std=c++20", "-O2", "-pthread", "-ffp-contract=off", "-Wall", "-Wextra"]
_SOLUTIONS = Path("build/cache/placements")
NONE = -1
LAUNCH, CAPTURE = 0, 1  # the first two nodes of the timing graph

# Wiring inside a slice, along a carry chain or up a DSP cascade; and to a cell in no block.
DEDICATED_NS, UNKNOWN_NS = 0.05, 1.0
# The router takes a net's later sinks by longer ways, and a block RAM's pins are far apart. Both
# are fitted to its results.
NS_PER_DOUBLING, AT_A_MEMORY_NS = 0.035, 0.2

KIND_OF_BEL = {
    "CARRY4": SiteKind.SLICE,
    "DSP48E1_DSP48E1": SiteKind.DSP,
    "RAMB36E1_RAMB36E1": SiteKind.BLOCK_RAM,
}


@dataclass(frozen=True)
class Site:
    kind: SiteKind
    name: str
    x: int
    y: int  # grows downwards
    above: int  # how many more sites a chain can reach from here


def _sites(bels_by_type: Mapping[str, Sequence[str]]) -> Iterator[Site]:
    """Column by column, from the bottom up."""
    for bel_type, kind in KIND_OF_BEL.items():
        columns = defaultdict(list)
        for bel in bels_by_type[bel_type]:
            x, y, site_x, site_y = map(int, re.findall(r"[XY](\d+)", bel)[:4])
            # A DSP or RAM tile is five rows high, and is named after its lowest.
            middle = {SiteKind.SLICE: y, SiteKind.DSP: y - 1 - 2 * site_y}.get(kind, y - 2)
            columns[x, site_x].append((middle, bel.partition(".")[0]))
        for (x, _), column in sorted(columns.items()):
            # A chain crosses the row that carries a region's clocks, but no wider gap.
            widest_step = 2 if kind is SiteKind.SLICE else 4
            downwards: list[Site] = []
            for y, name in sorted(column):
                continues = downwards and y - downwards[-1].y <= widest_step
                downwards.append(
                    Site(kind, name, x, y, downwards[-1].above + 1 if continues else 0)
                )
            yield from reversed(downwards)


def _listed(records: Iterable[Iterable[object]]) -> str:
    lines = [" ".join(map(str, record)) for record in records]
    return "\n".join([str(len(lines)), *lines])


def _block_record(block: Block, inputs: Mapping[int, set[Pin]]) -> list[object]:
    rows = [
        (row.slots, NONE if row.control_set is None else row.control_set, len(inputs[height]))
        for height, row in enumerate(block.rows)
    ]
    return [int(block.kind), int(block.one_lane), int(block.stores), _listed(rows)]


class _Wiring:
    """The annealer's wires, and the timing graph over them."""

    def __init__(
        self, packing: Routing, blocks: Sequence[Block], ps7_pins: Mapping[str, Sequence[int]]
    ) -> None:
        self.graph, self.ps7_pins = Graph(packing), ps7_pins
        self.places = {
            name: (index, height, lane)
            for index, block in enumerate(blocks)
            for height, row in enumerate(block.rows)
            for name, (lane, _) in row.cells.items()
        }
        self.fan_out = Counter(connection.source for connection in packing.connections)
        self.nodes: dict[Pin, int] = {}
        self.wires: list[Sequence[object]] = []
        self.edges: list[Sequence[object]] = []
        # By block and row, what comes in through the switch box, less what a whole slice shares.
        self.inputs: list[dict[int, set[Pin]]] = [defaultdict(set) for _ in blocks]
        self._add_edges()

    def _end(self, pin: Pin) -> Sequence[int] | None:
        if pin.cell in self.places:
            return [*self.places[pin.cell][:2], 0, 0]
        if self.graph.cells[pin.cell].primitive == "PS7" and pin.name in self.ps7_pins:
            return [NONE, 0, *self.ps7_pins[pin.name]]
        return None

    def _is_dedicated(self, source: Pin, sink: Pin) -> bool:
        if re.fullmatch(r"[ABP]?CIN\d*", sink.name):
            return True
        if self.graph.cells[sink.cell].type == "CARRY4":
            return sink.name != "CYINIT"
        from_logic = self.graph.cells[source.cell].type in ("SLICE_LUTX", "CARRY4")
        same_row = self.places.get(source.cell, ())[:2] == self.places.get(sink.cell, (NONE,))[:2]
        return sink.name == "D" and from_logic and same_row

    def _node(self, pin: Pin) -> int:
        return self.nodes.setdefault(pin, CAPTURE + 1 + len(self.nodes))

    def _sink_node(self, connection: Connection) -> int:
        """Adds the connection's edge on first use, which keeps the edges in topological order."""
        source, sink = connection.source, connection.sink
        if sink not in self.nodes:
            start, end = self._end(source), self._end(sink)
            if self._is_dedicated(source, sink):
                wire, ns = NONE, DEDICATED_NS
            elif start is None or end is None:
                wire, ns = NONE, UNKNOWN_NS
            else:
                from_carry = self.graph.cells[source.cell].type == "CARRY4"
                wire, ns = len(self.wires), output_multiplexer(source.name) if from_carry else 0
                ns += round(NS_PER_DOUBLING * math.log2(self.fan_out[source]), 3)
                ns += AT_A_MEMORY_NS * sum(
                    self.graph.cells[pin.cell].type.startswith("RAMB") for pin in (source, sink)
                )
                # A tree over n sinks is about as long as the square root of n separate wires.
                self.wires.append([*start, *end, round(self.fan_out[source] ** -0.5, 4)])
                if end[0] != NONE and sink.name not in ("CE", "SR"):
                    self.inputs[end[0]][end[1]].add(source)
            self.edges.append([self._node(source), self._node(sink), wire, ns])
        return self.nodes[sink]

    def _add_edges(self) -> None:
        for output in self.graph.outputs_in_order():
            arcs = self.graph.arcs[output.cell]
            if (ns := arcs.clock_to_out.get(arcs.port_of(output.name))) is not None:
                self.edges.append([LAUNCH, self._node(output), NONE, ns])
            for connection, ns in self.graph.feeding(output):
                self.edges.append([self._sink_node(connection), self._node(output), NONE, ns])
        for cell, arcs in self.graph.arcs.items():
            for connection in self.graph.inputs[cell]:
                if (ns := arcs.setup.get(arcs.port_of(connection.sink.name))) is not None:
                    self.edges.append([self._sink_node(connection), CAPTURE, NONE, ns])


def _bel(site: Site, lane: int, element: str) -> str:
    if element == "RAMB18E1":
        return site.name.replace("RAMB36_X0Y0", "RAMB18_X0Y1") + ".RAMB18E1"
    return f"{site.name}.{element.format(lane='ABCD'[lane])}"


def _anneal(problem: str, settings: list[str], folder: Path, timeout_seconds: float) -> str:
    """It takes most of a build's time, so each solution is kept under all that decides it."""
    sources = (path.read_text(encoding="utf-8") for path in sorted(ANNEALER.parent.iterdir()))
    kept = _SOLUTIONS / digest(" ".join([*_FLAGS, *settings, *sources, problem]))
    if not kept.exists():
        (folder / "anneal.in").write_text(problem, encoding="utf-8")
        # A compiler's cache keeps only what is compiled apart from linking.
        for step in (["-c", str(ANNEALER), "-o", "anneal.o"], ["anneal.o", "-o", "anneal"]):
            programs.run(["g++", *_FLAGS, *step], folder, timeout_seconds)
        log = programs.run(
            ["./anneal", *settings, "anneal.in", "anneal.out"], folder, timeout_seconds
        )
        (folder / "anneal.log").write_text(log, encoding="utf-8")
        write_if_changed(kept, (folder / "anneal.out").read_text(encoding="utf-8"))
    return kept.read_text(encoding="utf-8")


def place(folder: Path, seed: int, effort: float, timeout_seconds: float) -> None:
    """From the files of `hooks.export.packing` to that of `hooks.prepare.apply_placement`."""
    packing = Routing.read(folder / "packing.json")
    device = json.loads((folder / "device.json").read_bytes())
    sites, blocks = list(_sites(device["sites"])), group(packing)
    wiring = _Wiring(packing, blocks, device["ps7_pins"])
    storing = set(device["storing_slices"])
    problem = [
        _listed([int(x.kind), x.x, x.y, x.above, int(x.name in storing)] for x in sites),
        _listed(map(_block_record, blocks, wiring.inputs)),
        _listed(wiring.wires),
        str(CAPTURE + 1 + len(wiring.nodes)),
        _listed(wiring.edges),
    ]
    solution = _anneal("\n".join(problem) + "\n", [str(seed), str(effort)], folder, timeout_seconds)

    bels = {}
    for block, line in zip(blocks, solution.splitlines(), strict=True):
        lowest, first_lane = map(int, line.split())
        for site, row in zip(sites[lowest:], block.rows, strict=False):
            for name, (lane, element) in row.cells.items():
                bels[name] = _bel(site, first_lane + lane, element)
    (folder / "placement.json").write_text(json.dumps(bels), encoding="utf-8")
