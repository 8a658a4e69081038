"""A core's resources and routed clocks, from the records that are of today's Verilog."""

from pathlib import Path

from board.bitstream import manifest
from board.bitstream.boards import Board, board_names
from board.bitstream.build import SYNTHESIS_RECORD, Build, netlist_folder
from board.cores import Core
from board.design import BoardDesign
from board.flow.netlist import count_resources
from board.flow.synthesis import Design, count_cells
from evidence import Json
from evidence.elaboration import read_verilog
from evidence.files import read_json
from evidence.inputs import hashes
from evidence.status import Reader
from tools.bench.results import BOARD

TIMING_CLAIMS = ("board.timing", "vivado.timing")


def _current(design: BoardDesign, path: Path) -> Json | None:
    record = read_json(path) if path.exists() else None
    return record if record and record["sources"] == hashes(design.sources) else None


def routed(design: BoardDesign, board: Board) -> Json | None:
    """A build has a summary well before it has a manifest. Each has its claims beside it."""
    builds = [Build(board, design, flow) for flow in board.flows]
    for path in builds[0].published / manifest.NAME, *(build.summary for build in builds):
        timed = (Reader().status(claim, path.with_name("claims")) for claim in TIMING_CLAIMS)
        if (record := _current(design, path)) and "tested" in timed:
            return {"part": board.part} | {k: record[k] for k in ("estimated_mhz", "resources")}
    return None


def clock_mhz(*cores: Core) -> int:
    """What their design is built for, on the board that the figures are of."""
    return Build(Board.read(BOARD), BoardDesign(cores)).clock_mhz


def cells(core: Core, stop_before: str = "") -> dict[str, int]:
    """Of the core alone, by type, at the end of synthesis or before one of its labelled steps."""
    alone = Design(core.module, read_verilog(*core.files), core.wide_sums, core.mhz)
    return count_cells(alone, stop_before)


def describe(core: Core) -> Json:
    """If no record is current, the core is synthesised alone."""
    design = BoardDesign.of(core)
    boards = {name: x for name in board_names() if (x := routed(design, Board.read(name)))}
    record = _current(design, netlist_folder(design) / SYNTHESIS_RECORD)
    record = record or next(iter(boards.values()), None)
    return {
        "resources": record["resources"] if record else count_resources(cells(core)),
        "resources_of": "board design" if record else "core alone",
        "routed": boards,
    }
