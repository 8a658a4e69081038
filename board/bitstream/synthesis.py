"""The board design's netlist. It is the same for every board."""

from pathlib import Path

from board.bitstream.build import SYNTHESIS_RECORD
from board.design import TOP, BoardDesign
from board.flow import report
from board.flow.netlist import count_resources
from board.flow.synthesis import Design, synthesise
from evidence.files import write_json
from evidence.versions import version


def synthesise_design(design: BoardDesign, folder: Path) -> None:
    """Writes netlist.json, and last a record of what it was made from."""
    (folder / SYNTHESIS_RECORD).unlink(missing_ok=True)
    record = design.record()
    netlist = synthesise(Design(TOP, design.verilog(), design.wide_sums, design.mhz), folder)
    resources = count_resources(netlist.cell_counts())
    print(report.describe_resources(resources))
    record |= {"resources": resources, "tools": {"yosys": version("yosys")}}
    write_json(folder / SYNTHESIS_RECORD, record)
