"""A flat function as hardware sees it: what each value is made from, and how long that takes."""

from extracted.analysis import upper_bounds
from extracted.columns import find_columns
from extracted.frontend.flatten import assignments
from extracted.frontend.program import Assignment, Constant, Function, Operand

# Picoseconds on a Zynq of the slowest grade, each with a typical wire to it. They only steer the
# schedule: the routed design is timed afterwards.
LOGIC = 800
ADDER = 1800
ADDER_PER_BIT = 30
# Fiat-Crypto negates only flags, and keeps only a byte of the result.
NEGATION = 1500
FLAG_BITS = 8


class Dataflow:
    """`steps` has each value that the outputs need, after those that it is made from."""

    def __init__(self, flat: Function) -> None:
        self.inputs = flat.inputs
        self._bounds = upper_bounds(flat)
        # The bits of each value that can be set.
        self._masks = {x: 2 ** bound.bit_length() - 1 for x, bound in self._bounds.items()}
        self._same: dict[Operand, Operand] = {}
        self.steps: dict[Operand, Assignment] = {}
        for step in assignments(flat):
            self._add(step)
        self.outputs = {port: self._same.get(x, x) for port, x in flat.outputs.items()}
        simpler = Function(flat.name, flat.inputs, [*self.steps.values()], self.outputs)
        self.columns, _ = find_columns(simpler)

        needed = set(self.outputs.values())
        for x in reversed(self.steps):
            if x in needed:
                needed.update(self.sources(x))
        self.steps = {x: step for x, step in self.steps.items() if x in needed}

    def _add(self, step: Assignment) -> None:
        """Fiat-Crypto's carry chains add many zeros, which need no hardware."""
        target, operands = step.target, tuple(self._same.get(x, x) for x in step.operands)
        zero = Constant(0, target.width)
        if self._bounds[target] == 0:
            self._same[target] = zero
        elif step.operator in ("add", "sub", "or") and operands[1] == zero:
            self._same[target] = operands[0]
        elif step.operator in ("add", "or") and operands[0] == zero:
            self._same[target] = operands[1]
        else:
            self.steps[target] = Assignment(target, step.operator, operands)
            if step.operator == "shl" and isinstance(places := operands[1], Constant):
                self._masks[target] &= -1 << places.number

    def bits(self, x: Operand) -> int:
        """As many as its bound needs."""
        return max(1, (x.number if isinstance(x, Constant) else self._bounds[x]).bit_length())

    def sources(self, x: Operand) -> list[Operand]:
        """A column is made from the factors of all its products."""
        return [y for step in self.columns.get(x, [self.steps[x]]) for y in step.operands]

    def is_adder(self, x: Operand) -> bool:
        """A negation is none."""
        if x not in self.steps or x in self.columns:
            return False
        step = self.steps[x]
        return step.operator in ("add", "sub") and step.operands[0] != Constant(0, x.width)

    def is_wide_test(self, x: Operand) -> bool:
        step = self.steps[x]
        return step.operator == "nonzero" and self.bits(step.operands[0]) > FLAG_BITS

    def delay(self, x: Operand, source: Operand) -> int:
        """From one of its sources to `x`, which is no column."""
        step = self.steps[x]
        if self.is_adder(x):
            # Behind another adder, the two carries ripple side by side.
            return ADDER + (0 if self.is_adder(source) else ADDER_PER_BIT * self.bits(x))
        if step.operator == "sub":
            return NEGATION if self.bits(step.operands[1]) > 1 else LOGIC
        if step.operator in ("nonzero", "select"):
            return 2 * LOGIC if self.is_wide_test(x) else LOGIC
        if step.operator in ("and", "or", "xor") and Constant not in map(type, step.operands):
            left, right = (self._masks[y] for y in step.operands)
            return LOGIC if left & right else 0
        return 0
