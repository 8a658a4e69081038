"""What both ways to multiply a point share: a window's choice among its stored multiples.

A wrong digit or sign would choose another point of the curve, which no later check could tell. So
for a key, the point is chosen twice, from two copies of the scalar at two copies of the cursor. The
sum takes from both, and leaves the curve if they differ. A public scalar may do with one copy.
"""

from collections.abc import Sequence

from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand, Variable
from bluespec.microcode.isa import Opcode
from bluespec.microcode.points import Point

type Copies[T] = Sequence[T]
COPIES = 2


def keep(block: Block, variables: Copies[Variable], values: Copies[Operand]) -> None:
    var.assign(block, variables[: len(values)], values)


def kept(block: Block, variables: Copies[Variable], copies: int) -> Copies[Number]:
    return [block[variable] for variable in variables[:copies]]


def count_down(block: Block, copies: int) -> Copies[Number]:
    """The cursor of this run of a loop."""
    cursors = kept(block, var.CURSORS, copies)
    keep(block, var.CURSORS, [cursor - 1 for cursor in cursors])
    return cursors


def chosen(
    cursors: Copies[Operand], half: Copies[Number], x_multiples: Sequence[Variable]
) -> Copies[Point]:
    def at(cursor: Operand, number: Number) -> Point:
        block = number.block
        block.set_cursor(cursor)
        block.take_digit(Opcode.WINDOW, number)
        x, y, z = map(block.gather, (x_multiples, var.Y_MULTIPLES, var.Z_MULTIPLES))
        return Point(x, block.with_digit_sign(y), z)

    return [at(*copy) for copy in zip(cursors, half, strict=True)]
