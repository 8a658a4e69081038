"""Print functions as terms of proofs/Spec/StraightLine.v."""

from collections.abc import Iterator

from extracted.frontend.program import Assignment, Constant, Function, Operand, with_callees


def _function(function: Function) -> Iterator[str]:
    # A variable is known by its position among the inputs and the assignments.
    positions = {variable: i for i, variable in enumerate(function.inputs.values())}

    def operand(value: Operand) -> str:
        return (
            f"Const {value.number:#x}" if isinstance(value, Constant) else f"Var {positions[value]}"
        )

    def operation(step: Assignment) -> str:
        x = f"({operand(step.operands[0])})"
        match step.operator, step.operands:
            case "zext" | "trunc", _:
                return f"Copy {x}"
            case "sext", [source]:
                return f"SignedShiftRight {source.width} {x} 0"
            case "ashr", [source, Constant(places)]:
                return f"SignedShiftRight {source.width} {x} {places}"
            case "lshr", [_, Constant(places)]:
                return f"ShiftRight {x} {places}"
            case "shl", [_, Constant(places)]:
                return f"ShiftLeft {x} {places}"
        return step.operator.title() + "".join(f" ({operand(value)})" for value in step.operands)

    widths = "; ".join(str(variable.width) for variable in function.inputs.values())
    yield f"Definition {function.name} : function := Function [{widths}] ("
    for step in function.body:
        if isinstance(step, Assignment):
            yield f"  Assign {step.target.width} ({operation(step)}) ("
            positions[step.target] = len(positions)
        else:
            yield f"  Call {step.callee.name} [{'; '.join(map(operand, step.arguments))}] ("
            for target in step.targets:
                positions[target] = len(positions)
    results = "; ".join(map(operand, function.outputs.values()))
    yield f"  Return [{results}]{')' * len(function.body)}).\n"


def coq_definitions(functions: list[Function]) -> str:
    return "\n".join(line for f in with_callees(functions) for line in _function(f))
