"""Multiples of any point on any curve: signed windows over the whole scalar, in Jacobian points.

No addition meets two equal points. The sum so far is a multiple of 32 and a window is at most 16,
so only the last could, and only for an n that Coq rules out.
"""

from collections.abc import Iterable

from bluespec.microcode import jacobian
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand, Program
from bluespec.microcode.comb import multiply_generator
from bluespec.microcode.isa import WINDOW_BITS, WINDOW_OFFSET, WINDOWS, Opcode
from bluespec.microcode.points import INFINITY, Affine, Point, twice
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


def start(scalar: Number) -> None:
    """The low half may carry into the high one. WINDOW passes over that bit."""
    block = scalar.block

    def above(number: Number) -> Number:
        return block.mul_wide(number, 2 ** (BITS - HALF_BITS))[1]

    block[var.SECOND_HALF] = low = (scalar & 2**HALF_BITS - 1) + WINDOW_OFFSET
    block[var.FIRST_HALF] = above(scalar) + WINDOW_OFFSET + above(low)


def _window(block: Block) -> Point:
    block.take_digit(Opcode.WINDOW, block[var.FIRST_HALF])
    x, y, z = map(block.gather, _ARRAYS)
    return Point(x, block.with_digit_sign(y), z)


def _keep(total: Point) -> None:
    var.assign(total.x.block, (*var.SUM, var.SLOPE_TERM), (*total, jacobian.slope_term(total.z)))


def top_window(block: Block) -> None:
    block.set_cursor(WINDOWS - 1)
    block[var.CURSOR] = WINDOWS - 2
    _keep(_window(block))


def window_step(block: Block) -> None:
    block.set_cursor(block[var.CURSOR])
    block[var.CURSOR] = block[var.CURSOR] - 1
    total, term = var.point(block, var.SUM), block[var.SLOPE_TERM]
    for _ in range(WINDOW_BITS):
        total, term = jacobian.double(total, term)
    _keep(jacobian.add(total, _window(block)))


def next_half(block: Block) -> None:
    var.assign(block, (var.FIRST_HALF, var.CURSOR), (block[var.SECOND_HALF], WINDOWS - 1))


def to_projective(block: Block) -> None:
    var.assign(block, var.SUM, jacobian.projective(var.point(block, var.SUM)))


def start_comb(scalar: Number) -> None:
    scalar.block[var.G_SCALAR] = scalar


def keep_comb(block: Block) -> None:
    var.assign(block, var.COMB_SUM, var.point(block, var.SUM))


# After `start`: SUM = scalar * base.
REST: Program = [
    *((top_window, 1), (window_step, WINDOWS - 1)),
    *((next_half, 1), (window_step, WINDOWS), (to_projective, 1)),
]
# After `start_comb` too: the same, and COMB_SUM = its scalar * G.
REST_WITH_COMB: Program = [(multiply_generator, 1), (keep_comb, 1), *REST]
