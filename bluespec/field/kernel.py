"""The generated part of the field core: k1_field, as the proofs' front end reads it."""

from bluespec.field.dataflow import Dataflow
from bluespec.field.print_bluespec import bluespec_package
from bluespec.field.schedule import Schedule
from extracted import FOLDER
from extracted.frontend.flatten import inlined
from extracted.frontend.reader import Source

# As in src/Signature.bsv.
PARAMETERS = ["result", "status", "operation", "a", "b"]
# Each takes four DSP blocks. Beyond six, the C's chain of carries sets the pace.
MULTIPLIERS = 6


def field_packages() -> dict[str, str]:
    flow = Dataflow(inlined(Source(FOLDER / "k1_field.c").function("k1_field")))
    return {"Schedule.bsv": bluespec_package(Schedule(flow, MULTIPLIERS), PARAMETERS)}
