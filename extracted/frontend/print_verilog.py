"""Print functions as combinational Verilog modules. The n-th call is the instance `call<n>`."""

from collections.abc import Iterator
from itertools import count

from extracted.frontend.program import Assignment, Constant, Function, Operand, Port, with_callees

SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
SYMBOLS |= {"shl": "<<", "lshr": ">>"}


def input_name(port: Port) -> str:
    return f"in{port.parameter}_{port.cell}"


def output_name(port: Port) -> str:
    return f"out{port.parameter}_{port.cell}"


def _module(function: Function) -> Iterator[str]:
    names = {variable: input_name(port) for port, variable in function.inputs.items()}

    def operand(value: Operand) -> str:
        return f"{value.width}'h{value.number:x}" if isinstance(value, Constant) else names[value]

    # Each expression is assigned to a wire of the target's width, which truncates or extends it.
    def expression(step: Assignment) -> str:
        x, *others = map(operand, step.operands)
        match step.operator:
            case "zext" | "trunc":
                return x
            case "sext":
                return f"$signed({x})"
            case "ashr":
                return f"$signed({x}) >>> {others[0]}"
            case "nonzero":
                return f"|{x}"
            case "select":
                return f"{x} ? {others[0]} : {others[1]}"
        return f"{x} {SYMBOLS[step.operator]} {others[0]}"

    ports = [f"input wire [{v.width - 1}:0] {input_name(p)}" for p, v in function.inputs.items()]
    ports += [
        f"output wire [{v.width - 1}:0] {output_name(p)}" for p, v in function.outputs.items()
    ]
    yield f"module {function.name} (\n  " + ",\n  ".join(ports) + "\n);"
    calls = count()
    for step in function.body:
        for target in [step.target] if isinstance(step, Assignment) else step.targets:
            names[target] = f"x{len(names)}"
            yield f"  wire [{target.width - 1}:0] {names[target]};"
        if isinstance(step, Assignment):
            yield f"  assign {names[step.target]} = {expression(step)};"
        else:
            connections = ", ".join(map(operand, (*step.arguments, *step.targets)))
            yield f"  {step.callee.name} call{next(calls)} ({connections});"
    yield from (f"  assign {output_name(p)} = {operand(v)};" for p, v in function.outputs.items())
    yield "endmodule\n"


def verilog_modules(functions: list[Function]) -> str:
    return "\n".join(line for function in with_callees(functions) for line in _module(function))
