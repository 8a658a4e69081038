"""Straight-line functions on fixed-width unsigned integers: what the front end makes of C."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Port(NamedTuple):
    """A scalar parameter, or one element or field of what a pointer parameter points to."""

    parameter: int
    cell: int


@dataclass(frozen=True)
class Constant:
    number: int
    width: int


@dataclass(frozen=True, eq=False)
class Variable:
    """A value that is assigned once."""

    width: int


type Operand = Variable | Constant


@dataclass(frozen=True)
class Assignment:
    """The operator is LLVM's, or "nonzero". The result is taken modulo 2^width of the target."""

    target: Variable
    operator: str
    operands: tuple[Operand, ...]


@dataclass(frozen=True)
class Call:
    """Arguments and targets are in the order of the callee's inputs and outputs."""

    targets: tuple[Variable, ...]
    callee: "Function"
    arguments: tuple[Operand, ...]


@dataclass(eq=False)
class Function:
    """The inputs are the cells read before being written; the outputs those written.

    Both are sorted by port. Distinct pointer parameters are taken not to overlap.
    """

    name: str
    inputs: dict[Port, Variable] = field(default_factory=dict)
    body: list[Assignment | Call] = field(default_factory=list)
    outputs: dict[Port, Operand] = field(default_factory=dict)


def with_callees(functions: list[Function]) -> list[Function]:
    """The functions and all that they call, callees first."""
    ordered: dict[Function, None] = {}
    for function in functions:
        callees = dict.fromkeys(step.callee for step in function.body if isinstance(step, Call))
        ordered |= dict.fromkeys([*with_callees(list(callees)), function])
    return list(ordered)
