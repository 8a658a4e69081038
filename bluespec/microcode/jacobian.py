"""Jacobian points, whose doublings are short: x = X / Z^2 and y = Y / 2 Z^3. At infinity
X and Z are 0, and Y is not. A fault that zeroes one coordinate does not lead there.

The multiplier is deep, so these formulas spend products to shorten the longest chain.
"""

from bluespec.microcode.block import Number
from bluespec.microcode.points import Point, twice


def slope_term(z: Number) -> Number:
    """a Z^4, which a doubling takes and gives beside the point."""
    zz = z * z
    return zz * zz * (z.block.curve.a % z.block.curve.p)


def double(p: Point, term: Number, xx: Number | None = None) -> tuple[Point, Number]:
    """The longest chain begins with X^2, so a loop may have that ready."""
    xx, yy, x_2 = xx or p.x * p.x, p.y * p.y, twice(p.x)
    slope = twice(xx) + (xx + term)
    squared, yyyy = slope * slope, yy * yy
    y = twice(slope) * ((x_2 + p.x) * yy - squared) - yyyy
    return Point(squared - x_2 * yy, y, p.y * p.z), term * yyyy


def add_finite(p: Point, q: Point) -> Point:
    """For two points that are neither equal nor opposite, nor at infinity."""
    pzz, qzz = p.z * p.z, q.z * q.z
    u, s = p.x * qzz, p.y * (qzz * q.z)
    run, rise = q.x * pzz - u, q.y * p.z * pzz - s
    run_2 = twice(run)
    squared = run_2 * run_2
    cubed, v = run * squared, u * squared
    x = rise * rise - cubed - twice(v)
    return Point(x, twice(rise) * (v - x) - twice(s) * cubed, p.z * q.z * run_2)


def _is_zero(p: Point) -> Number:
    less = p.x.block.less
    return less(p.x, 1) & less(p.z, 1) & less(0, p.y)


def _cases(p: Point, q: Point) -> tuple[Number, Number]:
    p_is_zero = _is_zero(p)
    return p_is_zero, p_is_zero | _is_zero(q)


def add(p: Point, q: Point) -> Point:
    """For two points that are equal or opposite only at infinity.

    X has conditions of its own, so that a fault in one gives a point off the curve.
    """
    cases = _cases(p, q), *[_cases(p, q)] * 2
    coordinates = zip(cases, p, q, add_finite(p, q), strict=True)
    return Point(
        *(either.choose(first.choose(b, a), c) for (first, either), a, b, c in coordinates)
    )


def projective(p: Point) -> Point:
    z_2 = twice(p.z)
    return Point(p.x * z_2, _is_zero(p).choose(1, p.y), p.z * p.z * z_2)
