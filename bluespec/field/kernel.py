"""The field core as a design for bsc, from k1_field as the proofs' front end reads it."""

from bluespec.design import Design
from bluespec.field import PARAMETERS, RTL
from bluespec.field.dataflow import Dataflow
from bluespec.field.print_bluespec import bluespec_package
from bluespec.field.schedule import Schedule
from extracted import FOLDER
from extracted.frontend.flatten import inlined
from extracted.frontend.reader import Source

PACKAGE = "Schedule.bsv"
# Each takes four DSP blocks. Beyond six, the C's chain of carries sets the pace.
MULTIPLIERS = 6


def _packages() -> dict[str, str]:
    flow = Dataflow(inlined(Source(FOLDER / "k1_field.c").function("k1_field")))
    return {PACKAGE: bluespec_package(Schedule(flow, MULTIPLIERS), PARAMETERS)}


DESIGN = Design(
    RTL.parents[1] / "src", RTL.parent, ["-no-show-version", "Field.bsv"], _packages, reset_level=1
)
