"""Multiples of any point on a curve with an endomorphism: signed windows over both halves."""

from functools import reduce

from bluespec.microcode import comb, points
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand, Program
from bluespec.microcode.endomorphism import beta, halves
from bluespec.microcode.isa import COMB_BLOCKS, COMB_COLUMNS, WINDOW_BITS, WINDOWS
from bluespec.microcode.points import INFINITY, Affine, Point
from bluespec.microcode.windows import COPIES, Copies, chosen, count_down, keep, kept


def tabulate(base: Affine) -> None:
    block = base.x.block
    multiples = {1: Point(*base, block.fn_add(1, 0))}
    for i in range(2, var.MULTIPLE_COUNT):
        half = multiples[i // 2]
        multiples[i] = (
            points.add(multiples[i - 1], base)
            if i % 2
            else points.double(half, block.again(half.y))
        )
    rows: dict[int, tuple[Operand, ...]] = {0: (INFINITY[0], *INFINITY)}
    rows |= {i: (x, x * beta(block.curve), y, z) for i, (x, y, z) in multiples.items()}
    arrays = (var.X_MULTIPLES, var.BETA_X_MULTIPLES, var.Y_MULTIPLES, var.Z_MULTIPLES)
    for i, row in rows.items():
        var.assign(block, (array[i] for array in arrays), row)


def _window_sum(cursors: Copies[Operand], first: Copies[Number], second: Copies[Number]) -> Point:
    """What both halves contribute at the cursor. It is formed beside the doublings."""
    p, q = chosen(cursors, first, var.X_MULTIPLES), chosen(cursors, second, var.BETA_X_MULTIPLES)
    return points.add(p[0], q[0], again=(p[-1], q[-1]))


def _next_window(total: Point, window: Point, copies: int) -> None:
    """The sum is left as its products, so that the next run of the loop can begin on the first of
    them while the last are under way."""
    block = total.x.block
    for _ in range(WINDOW_BITS):
        total = points.double(total, block.again(total.y) if copies > 1 else None)
    var.assign(block, var.SUM_TERMS, points.sum_terms(total, window))


def sum_so_far(block: Block) -> Point:
    return points.from_terms([block[term] for term in var.SUM_TERMS])


def start(scalar: Copies[Number]) -> None:
    """The top two windows of a scalar's multiple of the base, once `tabulate` has run."""
    block, copies = scalar[0].block, len(scalar)
    first, second = zip(*map(halves, scalar), strict=True)
    total, window = (_window_sum([WINDOWS - i] * copies, first, second) for i in (1, 2))
    _next_window(total, window, copies)
    keep(block, var.FIRST_HALVES, first)
    keep(block, var.SECOND_HALVES, second)
    keep(block, var.CURSORS, [WINDOWS - 3] * copies)


def window_step(block: Block, copies: int = COPIES) -> None:
    first, second = (kept(block, x, copies) for x in (var.FIRST_HALVES, var.SECOND_HALVES))
    _next_window(sum_so_far(block), _window_sum(count_down(block, copies), first, second), copies)


def start_with_comb(scalar: Number, of_generator: Number) -> None:
    """Also the top column of the comb. The others have an entry for each window that is left."""
    assert COMB_BLOCKS * (COMB_COLUMNS - 1) == WINDOWS - 2
    block = scalar.block
    start([scalar])
    block[var.G_SCALAR] = number = comb.recoded(of_generator)
    top_column = reduce(points.add, comb.column_pairs(number, COMB_COLUMNS - 1))
    var.assign(block, var.COMB_SUM, top_column)


def next_column(block: Block) -> None:
    block.reserved.update(term.register for term in var.SUM_TERMS)
    var.assign(block, var.COMB_SUM, points.double(var.point(block, var.COMB_SUM)))


def window_and_comb_step(block: Block) -> None:
    """The doublings leave the multiplier idle for about as long as one more addition takes."""
    window_step(block, copies=1)
    total = points.add(var.point(block, var.COMB_SUM), comb.entry(block[var.G_SCALAR]))
    var.assign(block, var.COMB_SUM, total)


# After `start` on two copies: `sum_so_far` is scalar * base.
REST: Program = [(window_step, WINDOWS - 2)]
# After `start_with_comb`: the same, and COMB_SUM = its scalar * G.
_COLUMN: Program = [(next_column, 1), (window_and_comb_step, COMB_BLOCKS)]
REST_WITH_COMB: Program = _COLUMN * (COMB_COLUMNS - 1)
