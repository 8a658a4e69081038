"""The sums of products in a flat function. One multiplier with an accumulator can compute each."""

from collections import Counter

from extracted.frontend.flatten import assignments
from extracted.frontend.program import Assignment, Constant, Function, Operand

# Each sum, with its products in the order in which the C adds them. A lone product is one too.
type Columns = dict[Operand, list[Assignment]]


def is_by_constant(product: Assignment) -> bool:
    return any(isinstance(x, Constant) for x in product.operands)


def find_columns(flat: Function) -> tuple[Columns, set[Operand]]:
    """The longest sums p + (q + ...) of products of variables, and the partial sums within them."""
    uses = Counter(x for step in assignments(flat) for x in step.operands)
    uses.update(flat.outputs.values())
    columns: Columns = {}
    partial_sums: set[Operand] = set()
    for step in assignments(flat):
        if step.operator == "mul":
            columns[step.target] = [step]
        elif step.operator == "add" and all(
            x in columns and uses[x] == 1 and not is_by_constant(columns[x][0])
            for x in step.operands
        ):
            last, earlier = step.operands
            if len(columns[last]) == 1:
                columns[step.target] = columns.pop(earlier) + columns.pop(last)
                partial_sums.add(earlier)
    return columns, partial_sums
