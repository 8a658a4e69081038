"""The registers that outlive a block. The rest of the writable file is scratch."""

from collections.abc import Iterable
from itertools import count

from bluespec.microcode.block import Block, Operand, Variable
from bluespec.microcode.isa import WRITABLE_REGISTERS
from bluespec.microcode.points import Point
from bluespec.microcode.table import DIGITS

_registers = count()


def _variables(number: int) -> tuple[Variable, ...]:
    return tuple(Variable(next(_registers)) for _ in range(number))


# Scalar multiplication: the running sum, and the digits yet to be added, at the top of a word.
ACCUMULATOR = _variables(3)
(DIGITS_LEFT,) = _variables(1)
# Variable base: MULTIPLES[coordinate][i] is of i times the base.
BASE_X, BASE_Y = _variables(2)
MULTIPLES = tuple(_variables(DIGITS) for _ in range(3))
# Fixed base: the multiplier of G, the next point to add, and where the row after it starts.
G_SCALAR, ENTRY_X, ENTRY_Y, ROW = _variables(4)
# The scalar that ECDSA divides by (k to sign, s to verify), and its inverse in Montgomery form.
DIVISOR, DIVISOR_INVERSE = _variables(2)
(Z_INVERSE,) = _variables(1)

SCRATCH = range(next(_registers), WRITABLE_REGISTERS)


def accumulator(block: Block) -> Point:
    return Point(*(block[coordinate] for coordinate in ACCUMULATOR))


def assign(block: Block, variables: Iterable[Variable], values: Iterable[Operand]) -> None:
    for variable, value in zip(variables, values, strict=True):
        block[variable] = value
