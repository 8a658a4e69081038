"""One core on one board by one flow, and where its files go."""

from collections.abc import Iterator
from pathlib import Path

from board.bitstream.boards import Board, board_names
from board.cores import CORES, Core
from board.flow import FlowError
from evidence import Trust

ROOT = Path("build/board")
OUTPUTS = ("k1core.bit", "k1core.bin", "k1core.dtso", "k1core.dtbo")
SYNTHESIS_RECORD = "synthesis.json"
TRUST = Trust(
    "Below the Verilog",
    "Yosys's cell models, ABC, nextpnr's placing and routing of plain logic, prjxray's database",
)


def netlist_folder(core: Core, root: Path = ROOT) -> Path:
    return root / f"netlist-{core.name}"


class Build:
    def __init__(self, board: Board, core: Core, flow: str = "open", root: Path = ROOT) -> None:
        if flow not in board.flows:
            raise FlowError(f"{board.name} needs FLOW={' or '.join(board.flows)}")
        self.board, self.core, self.flow = board, core, flow
        self.netlist = netlist_folder(core, root) / "netlist.json"
        # No other build writes here.
        self.work = root / f"{flow}-{board.name}-{core.name}"
        self.records = self.work / "claims"
        # The flow's part of the manifest: sources, resources, estimated_mhz and tools.
        self.summary = self.work / "summary.json"
        self.published = root / board.name
        # That of the checks which build and judge it.
        self.goal = f"built/{board.name}-{core.name}-{flow}"
        self.command = f"make bitstream BOARD={board.name} CORE={core.name} FLOW={flow}"

    def __str__(self) -> str:
        return f"the {self.core.name} core on {self.board.name} ({self.board.part})"

    def step(self, name: str) -> str:
        return f"board-{name}-{self.board.name}-{self.core.name}"


def builds(flow: str) -> Iterator[Build]:
    for board in map(Board.read, board_names()):
        yield from (Build(board, core, flow) for core in CORES.values() if flow in board.flows)
