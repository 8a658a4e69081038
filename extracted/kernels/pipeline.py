"""Tracing stages, and the units made of them: how a kernel is cut at its pipeline registers."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from extracted.kernels.values import Fields, Record, Stage, Value

# The sources of a step's arguments, other than earlier steps.
REQUEST = "request"
CLEARED = "cleared"


@dataclass(frozen=True)
class Step:
    """One use of a stage, `cycle` cycles after the operation starts."""

    name: str
    stage: Stage
    cycle: int
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Unit:
    """A pipelined arithmetic unit. Operations start `interval` or more cycles apart."""

    name: str
    request: Record
    interval: int
    steps: tuple[Step, ...]

    @property
    def stages(self) -> list[Stage]:
        return list({step.stage.name: step.stage for step in self.steps}.values())

    @property
    def response(self) -> Record:
        return self.steps[-1].stage.output

    @property
    def depth(self) -> int:
        """The cycle, counted from the start, in which the response shows."""
        return self.steps[-1].cycle


@dataclass(frozen=True)
class Recurrence:
    """A unit with one register: `start` sets it, `step` advances it, and `read` shows it."""

    name: str
    start: Stage
    step: Stage
    read: Stage

    @property
    def stages(self) -> list[Stage]:
        return [*self.step.callees, self.start, self.step, self.read]


def records_of(stages: Iterable[Stage]) -> list[Record]:
    records = [record for stage in stages for record in (*stage.inputs.values(), stage.output)]
    return list({record.name: record for record in records}.values())


def numbered(prefix: str, values: Iterable[Value]) -> Fields:
    return {f"{prefix}{i}": value for i, value in enumerate(values)}


def series(fields: Fields, prefix: str) -> list[Value]:
    """The inverse of `numbered`."""
    return [value for name, value in fields.items() if name.removeprefix(prefix).isdigit()]


def _inputs(parameter: str, record: Record) -> Fields:
    # A register may hold anything that fits, so a stage is free of overflow from every state.
    return {
        name: Value("input", 2**width - 1, source=(parameter, name))
        for name, width in record.widths.items()
    }


def stage(body: Callable[..., Fields], output: str | Record, *inputs: Record) -> Stage:
    """Trace `body`, which may be a `partial`. Given only a name, the output record is made just
    wide enough."""
    records = dict(zip(inspect.signature(body).parameters, inputs, strict=True))
    results = body(*(_inputs(parameter, record) for parameter, record in records.items()))
    if isinstance(output, str):
        output = Record(output, {name: value.width for name, value in results.items()})
    assert all(results[name].width <= width for name, width in output.widths.items())
    named = body.func if isinstance(body, partial) else body
    return Stage(named.__name__, inspect.getdoc(named) or "", records, output, results)


def next_step(name: str, body: Callable[..., Fields], output: str, *sources: Step) -> Step:
    """A new stage on the outputs of earlier steps, in the cycle after the last of them."""
    traced = stage(body, output, *(x.stage.output for x in sources))
    return Step(name, traced, max(x.cycle for x in sources) + 1, tuple(x.name for x in sources))


def call(callee: Stage, fields: Fields) -> Fields:
    """Use a stage of one input inside another. It stays a function of its own, to prove once."""
    (record,) = callee.inputs.values()
    assert all(fields[name].width <= width for name, width in record.widths.items())
    called = Value("call", 0, tuple(fields[name] for name in record.widths), callee=callee)
    return {
        name: Value("field", 2**width - 1, (called,), source=("", name))
        for name, width in callee.output.widths.items()
    }


def feedback_stage(body: Callable[..., Fields], seed: Record, *inputs: Record) -> Stage:
    """A stage whose first input is its own output. The record grows from `seed` until it fits."""
    while (traced := stage(body, seed.name, seed, *inputs)).output != seed:
        seed = traced.output
    return traced
