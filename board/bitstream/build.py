"""One core on one board by one flow, and where its files go."""

from collections.abc import Iterator
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Build:
    board: Board
    core: Core
    flow: str = "open"
    root: Path = ROOT

    def __post_init__(self) -> None:
        if self.flow not in self.board.flows:
            raise FlowError(f"{self.board.name} needs FLOW={' or '.join(self.board.flows)}")

    def __str__(self) -> str:
        return f"the {self.core.name} core on {self.board.name} ({self.board.part})"

    @property
    def netlist(self) -> Path:
        return netlist_folder(self.core, self.root) / "netlist.json"

    @property
    def work(self) -> Path:
        """No other build writes here."""
        return self.root / f"{self.flow}-{self.board.name}-{self.core.name}"

    @property
    def records(self) -> Path:
        return self.work / "claims"

    @property
    def summary(self) -> Path:
        """The flow's part of the manifest: sources, resources, estimated_mhz and tools."""
        return self.work / "summary.json"

    @property
    def published(self) -> Path:
        return self.root / self.board.name

    @property
    def goal(self) -> str:
        """That of the checks which build and judge it."""
        return f"built/{self.board.name}-{self.core.name}-{self.flow}"

    @property
    def command(self) -> str:
        return f"make bitstream BOARD={self.board.name} CORE={self.core.name} FLOW={self.flow}"

    def step(self, name: str) -> str:
        return f"board-{name}-{self.board.name}-{self.core.name}"


def builds(flow: str) -> Iterator[Build]:
    for board in map(Board.read, board_names()):
        yield from (Build(board, core, flow) for core in CORES.values() if flow in board.flows)
