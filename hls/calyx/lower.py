"""Translate a straight-line function into a sequential Calyx program.

This settles what pragmas settle elsewhere: how many multipliers there are, and which values are
registered. It gives no operation a cycle. Calyx schedules, shares and builds the state machine.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from extracted.analysis import upper_bounds
from extracted.columns import Columns, find_columns, is_by_constant
from extracted.frontend.flatten import assignments, inlined
from extracted.frontend.print_verilog import input_name, output_name
from extracted.frontend.program import Assignment, Constant, Function, Operand
from extracted.frontend.reader import UnsupportedC
from hls.calyx.program import Component, Wire, literal

# k1_choose has 16 inputs.
CHOICE_BITS = 4


@dataclass
class Factor:
    """One side of a multiplier. A register picks the operand a cycle ahead, since a multiplexer
    steered by the state machine itself is too slow."""

    choice: Wire
    multiplexer: Wire
    register: Wire
    # For each operand: its input of the multiplexer, and the assignments that bring it there.
    routes: dict[Operand, tuple[int, list[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Lane:
    """A shared multiply-accumulate unit. Its four stages overlap from one product to the next."""

    factors: list[Factor]
    multiplier: Wire
    product: Wire
    adder: Wire
    total: Wire


def _is_adder(step: Assignment) -> bool:
    """Fiat-Crypto negates only flags, and an added zero is a wire."""
    zero = Constant(0, step.target.width)
    return step.operator in ("add", "sub") and zero not in step.operands


class Lowering:
    """`lanes` units multiply variables, and one more multiplies by constants."""

    def __init__(self, function: Function, lanes: int) -> None:
        flat = inlined(function)
        self.component = Component()
        self.bounds = upper_bounds(flat)
        self.steps: dict[Operand, Assignment] = {step.target: step for step in assignments(flat)}
        self.users: dict[Operand, list[Assignment]] = defaultdict(list)
        for step in self.steps.values():
            for operand in step.operands:
                self.users[operand].append(step)
        self.inputs = {x: Wire(input_name(port), x.width) for port, x in flat.inputs.items()}
        # Where each value that outlives a cycle is found.
        self.held: dict[Operand, Wire] = dict(self.inputs.items())

        columns, partial_sums = find_columns(flat)
        lane_of = self._allocate(columns, lanes)
        chained: set[Operand] = set()
        for target, step in self.steps.items():
            if target in columns:
                self._accumulate(target, columns[target], lane_of[target])
            elif target not in partial_sums and _is_adder(step):
                # Two additions in a row make one three-input adder, which fits a cycle.
                feeds_one_adder = [_is_adder(user) for user in self.users[target]] == [True]
                if feeds_one_adder and chained.isdisjoint(step.operands):
                    chained.add(target)
                else:
                    self._compute_and_hold(target)
            elif step.operator == "select" and any(
                user.operator != "select" for user in self.users[target]
            ):
                self._compute_and_hold(target)

        self.component.begin_group()
        self.outputs = [Wire(output_name(port), x.width) for port, x in flat.outputs.items()]
        computed: dict[Operand, Wire] = {}
        for port, value in zip(self.outputs, flat.outputs.values(), strict=True):
            self.component.give(port, self._read(value, computed))

    def _bits(self, value: Operand) -> int:
        return max(1, self.bounds[value].bit_length())

    def _allocate(self, columns: Columns, count: int) -> dict[Operand, Lane]:
        """Each column goes whole to the lane with the fewest products so far.

        Products by constants wait for carries, and would hold up the others in a lane of theirs.
        """
        shares: list[list[Operand]] = [[] for _ in range(count + 1)]
        for target, products in columns.items():
            lightest = min(shares[:-1], key=lambda share: sum(len(columns[x]) for x in share))
            (shares[-1] if is_by_constant(products[0]) else lightest).append(target)

        lanes: dict[Operand, Lane] = {}
        for number, share in enumerate(filter(None, shares)):
            products = [step for target in share for step in columns[target]]
            left, right = (max(self._bits(p.operands[side]) for p in products) for side in (0, 1))
            product = max(self._bits(step.target) for step in products)
            total = max(map(self._bits, share))
            cell, name = self.component.cell, f"lane{number}"
            factors = [
                Factor(
                    cell("register", CHOICE_BITS, name=f"{name}_{side}_choice"),
                    cell("choose", width, name=f"{name}_{side}_multiplexer"),
                    cell("register", width, name=f"{name}_{side}"),
                )
                for side, width in (("left", left), ("right", right))
            ]
            lane = Lane(
                factors,
                cell("mul", left, right, product, name=f"{name}_multiplier"),
                cell("register", product, name=f"{name}_product"),
                cell("add", total, product, total, name=f"{name}_adder"),
                cell("register", total, name=f"{name}_total"),
            )
            lanes |= dict.fromkeys(share, lane)
        return lanes

    def _route(self, factor: Factor, operand: Operand) -> tuple[int, list[str]]:
        """The same cells each time, so that Calyx finds a single source for each of their ports."""
        if operand not in factor.routes:
            number = len(factor.routes)
            if number >> CHOICE_BITS:
                raise UnsupportedC(f"a multiplier would choose among more than {number} operands")
            self.component.begin_group()
            wire = self.component.resize(self._read(operand, {}), factor.register.width)
            self.component.connect(factor.multiplexer, f"in{number}", wire)
            factor.routes[operand] = number, self.component.groups.pop()
        return factor.routes[operand]

    def _accumulate(self, target: Operand, products: list[Assignment], lane: Lane) -> None:
        component = self.component
        for product in products:
            routes = list(map(self._route, lane.factors, product.operands))
            component.begin_group()
            for factor, (number, _) in zip(lane.factors, routes, strict=True):
                component.store(factor.choice, literal(number, CHOICE_BITS))

            component.begin_group(*(line for _, lines in routes for line in lines))
            for factor in lane.factors:
                component.store(factor.register, component.drive(factor.multiplexer, factor.choice))

            component.begin_group()
            registers = [factor.register for factor in lane.factors]
            component.store(lane.product, component.drive(lane.multiplier, *registers))
            if product is products[0] and len(products) > 1:
                component.store(lane.total, literal(0, lane.total.width))

            component.begin_group()
            if len(products) == 1:
                self._hold(target, lane.product)
            elif product is products[-1]:
                self._hold(target, component.drive(lane.adder, lane.total, lane.product))
            else:
                component.store(lane.total, component.drive(lane.adder, lane.total, lane.product))

    def _compute_and_hold(self, value: Operand) -> None:
        self.component.begin_group()
        self._hold(value, self._read(value, {}))

    def _hold(self, value: Operand, wire: Wire) -> None:
        self.held[value] = self.component.cell("register", self._bits(value))
        self.component.store(self.held[value], wire)

    def _read(self, value: Operand, computed: dict[Operand, Wire]) -> Wire:
        """In the current group, from registers and inputs."""
        if isinstance(value, Constant):
            return literal(value.number, value.width)
        if value not in computed:
            if value in self.held:
                computed[value] = self.component.resize(self.held[value], value.width)
            else:
                step = self.steps[value]
                primitive = "resize" if step.operator in ("zext", "trunc") else step.operator
                inputs = [self._read(x, computed) for x in step.operands]
                computed[value] = self.component.compute(primitive, value.width, *inputs)
        return computed[value]
