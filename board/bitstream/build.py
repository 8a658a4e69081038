"""One design on one board by one flow, and where its files go."""

from collections.abc import Iterator
from pathlib import Path

from k1core._abi import ISOLATED_CLOCK_MHZ

from board.bitstream.boards import FOLDER, Board, board_names
from board.cores import ISOLATED, USUAL_MHZ
from board.design import BUILDS, DECLARED, BoardDesign
from board.flow import FlowError
from evidence import Trust

OUTPUTS = ("k1core.bit", "k1core.bin", "k1core.dtso", "k1core.dtbo")
SYNTHESIS_RECORD = "synthesis.json"
TRUST = Trust(
    "Below the Verilog",
    "Yosys's cell models, ABC, nextpnr's placing and routing of plain logic, prjxray's database",
)


def netlist_folder(design: BoardDesign, root: Path = BUILDS) -> Path:
    return root / f"netlist-{design.label}"


def clock_mhz(board: Board, design: BoardDesign, flow: str = "open") -> int:
    """Only the open flow, and only with one core, is known to reach more than the usual clock."""
    if board.clock_mhz is not None:
        return board.clock_mhz
    return design.mhz if flow == "open" and not design.has_switch else USUAL_MHZ


def objection(board: Board, design: BoardDesign, flow: str) -> str | None:
    """Why there is no such build."""
    if flow not in board.flows:
        return f"{board.name} needs FLOW={' or '.join(board.flows)}"
    if lacking := [
        name for _, width, name in design.ports if len(board.pins.get(name, [])) != width
    ]:
        return f"{FOLDER / board.name}.toml gives no pins for {', '.join(lacking)}"
    timed = flow, clock_mhz(board, design, flow)
    if design.cores == (ISOLATED,) and timed != ("open", ISOLATED_CLOCK_MHZ):
        return f"CORE={design.name} needs FLOW=open, and a clock of {ISOLATED_CLOCK_MHZ} MHz"
    return None


class Build:
    def __init__(
        self, board: Board, design: BoardDesign, flow: str = "open", root: Path = BUILDS
    ) -> None:
        if reason := objection(board, design, flow):
            raise FlowError(reason)
        self.board, self.design, self.flow = board, design, flow
        self.clock_mhz = clock_mhz(board, design, flow)
        self.netlist = netlist_folder(design, root) / "netlist.json"
        # No other build writes here.
        self.work = root / f"{flow}-{board.name}-{design.label}"
        self.records = self.work / "claims"
        # The flow's part of the manifest: sources, resources, estimated_mhz and tools.
        self.summary = self.work / "summary.json"
        self.published = root / board.name
        # That of the checks which build and judge it.
        self.goal = f"built/{board.name}-{design.label}-{flow}"
        self.command = f"make bitstream BOARD={board.name} CORE={design.name} FLOW={flow}"

    def __str__(self) -> str:
        return f"{self.design} on {self.board.name} ({self.board.part})"

    def step(self, name: str) -> str:
        return f"board-{name}-{self.board.name}-{self.design.label}"


def builds(flow: str) -> Iterator[Build]:
    for board in map(Board.read, board_names()):
        yield from (Build(board, x, flow) for x in DECLARED if not objection(board, x, flow))
