"""Routines that multiply a point by a scalar, one hexadecimal digit at a time from the top."""

from bluespec.microcode import points
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand
from bluespec.microcode.points import INFINITY, Point
from bluespec.microcode.table import DIGIT_BITS, DIGITS, ROW_WORDS, ROWS


def _take_digit(block: Block, digits: Number) -> Number:
    block[var.DIGITS_LEFT], digit = block.mul_wide(digits, DIGITS)
    return digit


def _fetch_entry(block: Block, digits: Number, row: Operand) -> None:
    """Read the table a step ahead, so that the read overlaps the addition before it."""
    block.set_index(_take_digit(block, digits) ^ row)
    block[var.ENTRY_X] = block.table(0)
    block[var.ENTRY_Y] = block.table(DIGITS)
    # After row 0 this wraps modulo p, and the last step fetches an entry that nothing uses.
    block[var.ROW] = row - ROW_WORDS


def clear_accumulator(block: Block) -> None:
    var.assign(block, var.ACCUMULATOR, INFINITY)


def start_fixed_base(block: Block) -> None:
    _fetch_entry(block, block[var.G_SCALAR], (ROWS - 1) * ROW_WORDS)


def fixed_base_step(block: Block) -> None:
    total = points.add_affine(var.accumulator(block), block[var.ENTRY_X], block[var.ENTRY_Y])
    var.assign(block, var.ACCUMULATOR, total)
    _fetch_entry(block, block[var.DIGITS_LEFT], block[var.ROW])


def tabulate_multiples(block: Block) -> None:
    x, y = block[var.BASE_X], block[var.BASE_Y]
    one = block.fn_add(1, 0)
    multiples = {1: Point(x, y, one)}
    for i in range(2, DIGITS):
        odd = i % 2
        multiples[i] = (
            points.add_affine(multiples[i - 1], x, y) if odd else points.double(multiples[i // 2])
        )
    var.assign(block, (array[0] for array in var.MULTIPLES), INFINITY)
    for i, point in multiples.items():
        var.assign(block, (array[i] for array in var.MULTIPLES), point)


def variable_base_step(block: Block) -> None:
    total = var.accumulator(block)
    for _ in range(DIGIT_BITS):
        total = points.double(total)
    block.set_index(_take_digit(block, block[var.DIGITS_LEFT]))
    multiple = Point(*(block.gather(array) for array in var.MULTIPLES))
    var.assign(block, var.ACCUMULATOR, points.add(total, multiple))


# ACCUMULATOR += G_SCALAR * G
ADD_FIXED_BASE = [(start_fixed_base, 1), (fixed_base_step, ROWS)]
# ACCUMULATOR = DIGITS_LEFT * (BASE_X, BASE_Y)
MULTIPLY_BASE = [(clear_accumulator, 1), (tabulate_multiples, 1), (variable_base_step, ROWS)]
