"""Multiples of any point on a curve with an endomorphism: signed windows over both halves."""

from functools import reduce

from bluespec.microcode import comb, points
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand, Program
from bluespec.microcode.endomorphism import beta, halves
from bluespec.microcode.isa import COMB_BLOCKS, COMB_COLUMNS, WINDOW_BITS, WINDOWS, Opcode
from bluespec.microcode.points import INFINITY, Affine, Point


def tabulate(base: Affine) -> None:
    block = base.x.block
    multiples = {1: Point(*base, block.fn_add(1, 0))}
    for i in range(2, var.MULTIPLE_COUNT):
        odd = i % 2
        multiples[i] = (
            points.add(multiples[i - 1], base) if odd else points.double(multiples[i // 2])
        )
    rows: dict[int, tuple[Operand, ...]] = {0: (INFINITY[0], *INFINITY)}
    rows |= {i: (x, x * beta(block.curve), y, z) for i, (x, y, z) in multiples.items()}
    arrays = (var.X_MULTIPLES, var.BETA_X_MULTIPLES, var.Y_MULTIPLES, var.Z_MULTIPLES)
    for i, row in rows.items():
        var.assign(block, (array[i] for array in arrays), row)


def _window_sum(first: Number, second: Number) -> Point:
    """What both halves contribute at the cursor. It is formed beside the doublings."""
    block, terms = first.block, []
    for half, x_multiples in ((first, var.X_MULTIPLES), (second, var.BETA_X_MULTIPLES)):
        block.take_digit(Opcode.WINDOW, half)
        x, y, z = map(block.gather, (x_multiples, var.Y_MULTIPLES, var.Z_MULTIPLES))
        terms.append(Point(x, block.with_digit_sign(y), z))
    return points.add(*terms)


def _next_window(total: Point, first: Number, second: Number) -> Point:
    for _ in range(WINDOW_BITS):
        total = points.double(total)
    return points.add_soon(total, _window_sum(first, second))


def start(scalar: Number) -> None:
    """The top two windows of scalar * base, once `tabulate` has run."""
    block = scalar.block
    first, second = halves(scalar)
    block.set_cursor(WINDOWS - 1)
    total = _window_sum(first, second)
    block.set_cursor(WINDOWS - 2)
    var.assign(block, var.SUM, _next_window(total, first, second))
    var.assign(block, (var.FIRST_HALF, var.SECOND_HALF, var.CURSOR), (first, second, WINDOWS - 3))


def window_step(block: Block) -> None:
    block.set_cursor(block[var.CURSOR])
    block[var.CURSOR] = block[var.CURSOR] - 1
    total = _next_window(var.point(block, var.SUM), block[var.FIRST_HALF], block[var.SECOND_HALF])
    var.assign(block, var.SUM, total)


def start_comb(scalar: Number) -> None:
    """The top column of scalar * G. The others have an entry for each window that is left."""
    assert COMB_BLOCKS * (COMB_COLUMNS - 1) == WINDOWS - 2
    block = scalar.block
    block[var.G_SCALAR] = number = comb.recoded(scalar)
    top_column = reduce(points.add, comb.column_pairs(number, COMB_COLUMNS - 1))
    var.assign(block, var.COMB_SUM, top_column)


def next_column(block: Block) -> None:
    var.assign(block, var.COMB_SUM, points.double(var.point(block, var.COMB_SUM)))


def window_and_comb_step(block: Block) -> None:
    """The doublings leave the multiplier idle for about as long as one more addition takes."""
    window_step(block)
    total = points.add(var.point(block, var.COMB_SUM), comb.entry(block[var.G_SCALAR]))
    var.assign(block, var.COMB_SUM, total)


# After `start`: SUM = scalar * base.
REST: Program = [(window_step, WINDOWS - 2)]
# After `start_comb` too: the same, and COMB_SUM = its scalar * G.
REST_WITH_COMB: Program = [(next_column, 1), (window_and_comb_step, COMB_BLOCKS)] * (
    COMB_COLUMNS - 1
)
