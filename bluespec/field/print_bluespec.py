"""Print a schedule as the Bluespec package `Schedule`, with one arm of a `case` for each cycle.

A value has its C type. `x7` is read from registers; `new_x7` is the same value in the very cycle
that computes it, or something that it is made from.
"""

from collections import Counter
from dataclasses import dataclass

from bluespec.field.schedule import Multiplier, Schedule
from evidence.templates import render
from extracted.frontend.print_verilog import SYMBOLS
from extracted.frontend.program import Constant, Operand

_SHIFTS = ("shl", "lshr", "ashr")
_CASTS = ("zext", "trunc")


@dataclass(frozen=True)
class _Unit:
    name: str
    left: int
    right: int
    total: int


class _Printer:
    def __init__(self, schedule: Schedule, parameters: list[str]) -> None:
        self.schedule, self.flow = schedule, schedule.flow
        flow = self.flow
        words = Counter(port.parameter for port in flow.inputs)
        self.names: dict[Operand, str] = {
            x: f"request.{parameters[port.parameter]}"
            + (f"[{port.cell}]" if words[port.parameter] > 1 else "")
            for port, x in flow.inputs.items()
        }
        uses = Counter(y for x in flow.steps for y in flow.sources(x))
        # Any other value is written out in the one place that uses it.
        named = [
            x
            for x, step in flow.steps.items()
            if x in schedule.cycles or uses[x] != 1 or step.operator == "select"
        ]
        self.names |= {x: f"x{number}" for number, x in enumerate(named)}
        self.units = [self._unit(i, x) for i, x in enumerate(schedule.multipliers)]
        self.unit_of = {
            x: unit
            for unit, multiplier in zip(self.units, schedule.multipliers, strict=True)
            for x in multiplier.starts
        }
        # The last cycle that computes any part of each value.
        self.settles: dict[Operand, int] = {}
        for x in flow.steps:
            latest = max(self.settles.get(y, -1) for y in flow.sources(x))
            self.settles[x] = schedule.cycles.get(x, latest)
        self.kept: dict[Operand, str] = {}
        """The definitions of the values that are read from registers."""
        self._fresh: dict[Operand, str] = {}

    def _unit(self, number: int, multiplier: Multiplier) -> _Unit:
        products = [step for x in multiplier.starts for step in self.flow.columns[x]]
        left, right = (max(self.flow.bits(p.operands[side]) for p in products) for side in (0, 1))
        total = max(left + right, *map(self.flow.bits, multiplier.starts))
        return _Unit(f"multiplier{number}", left, right, total)

    def _expression(self, x: Operand, cycle: int) -> str:
        if x in self.unit_of:
            method = "sum" if len(self.flow.columns[x]) > 1 else "product"
            return f"u{x.width}({self.unit_of[x].name}.{method})"
        step = self.flow.steps[x]
        is_call = step.operator in (*_CASTS, "sext")
        first, *others = (self.read(y, cycle, is_operand=not is_call) for y in step.operands)
        if step.operator in _SHIFTS and isinstance(places := step.operands[1], Constant):
            others = [str(places.number)]
        match step.operator:
            case "zext" | "trunc":
                return f"u{x.width}({first})"
            case "sext":
                return f"s{x.width}({first})"
            case "ashr":
                return f"signedShiftRight({first}, UInt#(8)'({others[0]}))"
            case "nonzero":
                return f"reduceOr({first})"
            case "select":
                return f"{first} == 1 ? {others[0]} : {others[1]}"
        return f"{first} {SYMBOLS[step.operator]} {others[0]}"

    def read(self, x: Operand, cycle: int, *, is_operand: bool = False) -> str:
        """Also defines whatever names that takes."""
        if isinstance(x, Constant):
            return f"{x.width}'h{x.number:x}"
        if x not in self.flow.steps:
            return self.names[x]
        if x not in self.names:
            text = self._expression(x, cycle)
            needs_brackets = is_operand and self.flow.steps[x].operator in SYMBOLS
            return f"({text})" if needs_brackets else text
        name, is_fresh = self.names[x], self.settles[x] == cycle
        definitions, name = (self._fresh, f"new_{name}") if is_fresh else (self.kept, name)
        if x not in definitions:
            if x in self.schedule.cycles and not is_fresh:
                text = f"extend(rg_{name})"
            else:
                text = self._expression(x, cycle)
            definitions[x] = f"Bit#({x.width}) {name} = {text};"
        return name

    def _factor(self, x: Operand, width: int, cycle: int) -> str:
        if isinstance(x, Constant):
            return f"'h{x.number:x}"
        return self.read(x, cycle) if x.width == width else f"resize({self.read(x, cycle)})"

    def arm(self, cycle: int) -> list[str]:
        """Later cycles must have been printed, since they tell which values need a register."""
        self._fresh = {}
        actions = []
        for unit, multiplier in zip(self.units, self.schedule.multipliers, strict=True):
            for x, start in multiplier.starts.items():
                if 0 <= cycle - start < len(self.flow.columns[x]):
                    left, right = self.flow.columns[x][cycle - start].operands
                    factors = (
                        self._factor(left, unit.left, cycle),
                        self._factor(right, unit.right, cycle),
                    )
                    term = "First" if cycle == start else "Next"
                    actions.append(f"{unit.name}.put({term}, {', '.join(factors)});")
        for x in self.flow.steps:
            if self.schedule.cycles.get(x) == cycle and x in self.kept:
                actions.append(f"rg_{self.names[x]} <= truncate({self.read(x, cycle)});")
        return [*self._fresh.values(), *actions]

    def outputs(self, parameters: list[str]) -> list[str]:
        self._fresh = {}
        words = Counter(port.parameter for port in self.flow.outputs)
        lines = [
            f"response.{parameters[port.parameter]}"
            + (f"[{port.cell}]" if words[port.parameter] > 1 else "")
            + f" = {self.read(x, self.schedule.last)};"
            for port, x in self.flow.outputs.items()
        ]
        return [*self._fresh.values(), *lines]


def bluespec_package(schedule: Schedule, parameters: list[str]) -> str:
    """`parameters` names the C function's, which are the fields of `Request` and `Response`."""
    printer, flow = _Printer(schedule, parameters), schedule.flow
    outputs = printer.outputs(parameters)
    arms = {cycle: printer.arm(cycle) for cycle in reversed(range(schedule.last))}
    kept = [x for x in flow.steps if x in printer.kept]
    return render(
        __file__,
        "Schedule.bsv",
        last=schedule.last,
        widths=sorted({x.width for x in flow.steps}),
        units=printer.units,
        registers={printer.names[x]: flow.bits(x) for x in kept if x in schedule.cycles},
        values=[printer.kept[x] for x in kept],
        arms=sorted(arms.items()),
        outputs=outputs,
    )
