"""Multiples of any point on any curve: signed windows over the whole scalar, in Jacobian points.

No addition meets two equal points. The sum so far is a multiple of 32 and a window is at most 16,
so only the last could, and only for an n that Coq rules out.
"""

from collections.abc import Iterable

from bluespec.microcode import jacobian
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand, Program
from bluespec.microcode.comb import multiply_generator
from bluespec.microcode.isa import WINDOW_BITS, WINDOW_OFFSET, WINDOWS
from bluespec.microcode.points import INFINITY, Affine, Point, twice
from bluespec.microcode.windows import COPIES, Copies, chosen, count_down, keep, kept
from extracted.curves import BITS

# WINDOW sees so many bits, so the scalar is taken in two halves.
HALF_BITS = WINDOW_BITS * WINDOWS
_ARRAYS = (var.X_MULTIPLES, var.Y_MULTIPLES, var.Z_MULTIPLES)


def tabulate(base: Affine) -> None:
    block = base.x.block
    multiples = {1: Point(base.x, twice(base.y), block.fn_add(1, 0))}
    for i in range(2, var.MULTIPLE_COUNT):
        half = multiples[i // 2]
        multiples[i] = (
            jacobian.add_finite(multiples[i - 1], multiples[1])
            if i % 2
            else jacobian.double(half, jacobian.slope_term(half.z))[0]
        )
    rows: dict[int, Iterable[Operand]] = {0: INFINITY, **multiples}
    for i, row in rows.items():
        var.assign(block, (array[i] for array in _ARRAYS), row)


def _halves(scalar: Number) -> tuple[Number, Number]:
    """The low half may carry into the high one. WINDOW passes over that bit."""

    def above(number: Number) -> Number:
        return number.block.mul_wide(number, 2 ** (BITS - HALF_BITS))[1]

    low = (scalar & 2**HALF_BITS - 1) + WINDOW_OFFSET
    return above(scalar) + WINDOW_OFFSET + above(low), low


def _window(cursors: Copies[Operand], half: Copies[Number]) -> Point:
    """The addition reads each X and Y once, so here a difference of the Ys spoils X."""
    first, second = chosen(cursors, half, var.X_MULTIPLES)
    return Point(second.x ^ (first.y ^ second.y), first.y, first.z)


def start(scalar: Copies[Number]) -> None:
    block = scalar[0].block
    high, low = zip(*map(_halves, scalar), strict=True)
    keep(block, var.FIRST_HALVES, high)
    keep(block, var.SECOND_HALVES, low)
    keep(block, var.CURSORS, [WINDOWS - 2] * COPIES)
    _keep_sum(_window([WINDOWS - 1] * COPIES, high))


def _keep_sum(total: Point) -> None:
    values = *total, jacobian.slope_term(total.z), total.x * total.x
    var.assign(total.x.block, (*var.SUM, var.SLOPE_TERM, var.X_SQUARED), values)


def window_step(block: Block) -> None:
    total = var.point(block, var.SUM)
    total, term = jacobian.double(total, block[var.SLOPE_TERM], block[var.X_SQUARED])
    for _ in range(WINDOW_BITS - 1):
        total, term = jacobian.double(total, term)
    half = kept(block, var.FIRST_HALVES, COPIES)
    _keep_sum(jacobian.add(total, _window(count_down(block, COPIES), half)))


def next_half(block: Block) -> None:
    keep(block, var.FIRST_HALVES, kept(block, var.SECOND_HALVES, COPIES))
    keep(block, var.CURSORS, [WINDOWS - 1] * COPIES)


def sum_so_far(block: Block) -> Point:
    return jacobian.projective(var.point(block, var.SUM))


def start_with_comb(scalar: Number, of_generator: Number) -> None:
    """The comb needs all the scratch, so the windows start after it."""
    var.assign(scalar.block, (var.FIRST_HALF, var.G_SCALAR), (scalar, of_generator))


def keep_comb(block: Block) -> None:
    var.assign(block, var.COMB_SUM, var.point(block, var.SUM))
    start([block[var.FIRST_HALF]] * COPIES)


# After `start`: `sum_so_far` is scalar * base.
REST: Program = [(window_step, WINDOWS - 1), (next_half, 1), (window_step, WINDOWS)]
# After `start_with_comb`: the same, and COMB_SUM = its scalar * G.
REST_WITH_COMB: Program = [(multiply_generator, 1), (keep_comb, 1), *REST]
