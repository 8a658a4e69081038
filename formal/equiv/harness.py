"""Build both halves of a unit's proof from one description, so that they cannot drift apart.

A stage lemma shows that a Verilog module and a C function agree on every input. The composition
cuts out those same modules and functions, and assumes just that of them, on the same pins.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bluespec.microcode.isa import FIELD_BITS
from evidence import Unknown
from evidence.elaboration import describe
from evidence.templates import render
from extracted.frontend.print_verilog import input_name, output_name, verilog_modules
from extracted.frontend.program import Call, Function
from extracted.frontend.reader import Source
from extracted.kernels.pipeline import Recurrence, Unit
from extracted.kernels.values import Record, Stage
from formal.sby import Job, flat_job

type MakeJob = Callable[[dict[str, str], Source], Job]


class Mismatch(Unknown):
    """The Verilog, the C and the unit's description do not even have the same shape."""

    def __str__(self) -> str:
        return f"{super().__str__()}. Is the Verilog current? See `make lint`."


@dataclass(frozen=True)
class Pin:
    """A port of a C function, and the field of a packed Verilog record that it stands for."""

    port: str
    width: int  # the C's, to which the field is zero-extended
    record: str
    field: str
    bits: str


@dataclass(frozen=True)
class Pins:
    inputs: list[Pin]
    outputs: list[Pin]


def _pin(port: str, width: int, name: str, record: Record, cell: int) -> Pin:
    # Bluespec packs a struct's first field at the top.
    fields = list(record.widths.items())
    field, own_width = fields[cell]
    if own_width > width:
        raise Mismatch(f"{record.name}.{field} is wider in the Verilog than in the C")
    low = sum(later for _, later in fields[cell + 1 :])
    return Pin(port, width, name, field, f"[{low + own_width - 1}:{low}]")


def _pins(function: Function, inputs: dict[str, Record], output: Record) -> Pins:
    """For `void function(output *out, const input *first, ...)`."""
    if list(function.outputs) != [(0, cell) for cell in range(len(output.widths))]:
        raise Mismatch(f"{function.name} does not write exactly the fields of {output.name}")
    if any(port.parameter == 0 for port in function.inputs):
        raise Mismatch(f"{function.name} reads its output")
    parameters = list(inputs.items())
    return Pins(
        [
            _pin(input_name(port), value.width, *parameters[port.parameter - 1], port.cell)
            for port, value in function.inputs.items()
        ],
        [
            _pin(output_name(port), value.width, "out", output, port.cell)
            for port, value in function.outputs.items()
        ],
    )


def _stage_pins(stage: Stage, c: Source) -> Pins:
    return _pins(c.function(f"k1_{stage.name}"), stage.inputs, stage.output)


def stage_file(stage: Stage) -> str:
    return f"module_{stage.name}.v"


def unit_file(unit: Unit | Recurrence) -> str:
    return f"mk{unit.name.title()}.v"


def _unit_harness(template: str, unit: Unit | Recurrence, **values: object) -> str:
    module = unit_file(unit).removesuffix(".v")
    return render(
        __file__, template, values, unit=unit, module=module, tag_bits=FIELD_BITS["destination"]
    )


def unit_files(unit: Unit | Recurrence) -> list[str]:
    return [unit_file(unit), *map(stage_file, unit.stages)]


def stage_job(stage: Stage, verilog: dict[str, str], c: Source) -> Job:
    harness = render(__file__, "stage.sv", stage=stage, pins=_stage_pins(stage, c))
    files = {name: verilog[name] for name in map(stage_file, (stage, *stage.callees))}
    beside = {"c.v": verilog_modules([c.function(f"k1_{stage.name}")])}
    # With state of its own, a module could agree with the C only for a while.
    stateless = ["select -assert-none t:$*ff* t:$*latch* t:$mem*"]
    return flat_job(stage.name, files, harness, 1, beside=beside, before=stateless)


def control_job(unit: Unit, verilog: dict[str, str], _: Source) -> Job:
    files = {name: verilog[name] for name in unit_files(unit)}
    harness = _unit_harness("control.sv", unit)
    return flat_job(f"{unit.name}_control", files, harness, unit.depth + 2)


def _instances(
    unit: Unit | Recurrence, stages: list[Stage], verilog: dict[str, str]
) -> dict[str, str]:
    children = describe(unit_file(unit), verilog[unit_file(unit)]).children
    instances = [(module.removeprefix("module_"), name) for name, module in children.items()]
    if sorted(name for name, _ in instances) != sorted(stage.name for stage in stages):
        raise Mismatch(f"{unit_file(unit)} does not hold each stage exactly once")
    return dict(instances)


def recurrence_job(unit: Recurrence, verilog: dict[str, str], _: Source) -> Job:
    stages = [unit.start, unit.step, unit.read]
    harness = _unit_harness("recurrence.sv", unit, instances=_instances(unit, stages, verilog))
    files = {name: verilog[name] for name in unit_files(unit)}
    cuts = [f"cutpoint module_{stage.name}" for stage in stages]
    return flat_job(f"{unit.name}_recurrence", files, harness, 3, cuts=cuts)


def composition_job(unit: Unit, verilog: dict[str, str], c: Source) -> Job:
    function = c.function(f"k1_{unit.name}")
    callees = [step.callee.name for step in function.body if isinstance(step, Call)]
    if callees != [f"k1_{step.stage.name}" for step in unit.steps]:
        raise Mismatch(f"{function.name} does not call the {unit.name}'s stages in their order")

    harness = _unit_harness(
        "composition.sv",
        unit,
        instances=_instances(unit, unit.stages, verilog),
        pins=_pins(function, {"request": unit.request}, unit.response),
        pins_of={stage.name: _stage_pins(stage, c) for stage in unit.stages},
    )
    # An initial value would narrow "any state" down to one.
    before = [f"select -assert-none {unit_file(unit).removesuffix('.v')}/a:init"]
    # A Verilog stage may give anything in any cycle. A C stage is given one input for all time.
    cuts = [f"cutpoint module_{stage.name} k1_{stage.name}" for stage in unit.stages]
    cuts += [f"chtype -map $anyseq $anyconst k1_{stage.name}" for stage in unit.stages]
    files = {name: verilog[name] for name in unit_files(unit)}
    name, beside = f"{unit.name}_composition", {"c.v": verilog_modules([function])}
    return flat_job(name, files, harness, unit.depth + 1, beside=beside, before=before, cuts=cuts)


def job_makers(unit: Unit | Recurrence) -> list[MakeJob]:
    """The unit's whole proof. The composition is the longest job, so it goes first."""
    whole: list[MakeJob] = (
        [partial(recurrence_job, unit)]
        if isinstance(unit, Recurrence)
        else [partial(job, unit) for job in (composition_job, control_job)]
    )
    return whole + [partial(stage_job, stage) for stage in unit.stages]
