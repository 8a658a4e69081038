"""Multiples of G, by a comb over the table."""

from functools import reduce

from bluespec.microcode import points
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number
from bluespec.microcode.isa import COMB_BLOCKS, COMB_COLUMNS, Opcode
from bluespec.microcode.points import Affine, Point
from bluespec.microcode.table import comb_offset


def recoded(scalar: Number) -> Number:
    """The number whose bits stand for a scalar below n."""
    return scalar.block.fn_add(scalar, comb_offset(scalar.block.curve))


def entry(number: Number) -> Affine:
    """At the cursor."""
    block = number.block
    block.take_digit(Opcode.COMB, number)
    return Affine(block.table(0), block.with_digit_sign(block.table(1)))


def column_pairs(number: Number, column: int) -> list[Point]:
    """A column's entries, summed in twos. Those sums are cheap, and wait for nothing.

    Two blocks' entries are neither equal nor opposite: they are odd multiples of different powers
    of two, and too small for that to change modulo n.
    """
    entries = []
    for cursor in range(COMB_BLOCKS * column, COMB_BLOCKS * (column + 1)):
        number.block.set_cursor(cursor)
        entries.append(entry(number))
    return [points.add_apart(p, q) for p, q in zip(entries[::2], entries[1::2], strict=True)]


def times_generator(scalar: Number) -> Point:
    number = recoded(scalar)
    doubled: list[Point] = []
    for column in reversed(range(COMB_COLUMNS)):
        total = reduce(points.add, [*doubled, *column_pairs(number, column)])
        doubled = [points.double(total)]
    return total


def multiply_generator(block: Block) -> None:
    """SUM = G_SCALAR * G."""
    var.assign(block, var.SUM, times_generator(block[var.G_SCALAR]))
