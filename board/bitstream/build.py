"""One design on one board by one flow, and where its files go."""

from collections.abc import Iterator
from pathlib import Path

from board.bitstream.boards import Board, board_names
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


class Build:
    def __init__(
        self, board: Board, design: BoardDesign, flow: str = "open", root: Path = BUILDS
    ) -> None:
        if flow not in board.flows:
            raise FlowError(f"{board.name} needs FLOW={' or '.join(board.flows)}")
        self.board, self.design, self.flow = board, design, flow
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
        yield from (Build(board, design, flow) for design in DECLARED if flow in board.flows)
