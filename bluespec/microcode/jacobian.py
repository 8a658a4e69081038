"""Jacobian points, whose doublings are short: x = X / Z^2 and y = Y / 2 Z^3. Z is 0 at infinity.

The multiplier is deep, so these formulas spend products to shorten the longest chain.
"""

from bluespec.microcode.block import Number
from bluespec.microcode.points import Point, twice


def slope_term(z: Number) -> Number:
    """a Z^4, which a doubling takes and gives beside the point."""
    zz = z * z
    return zz * zz * (z.block.curve.a % z.block.curve.p)


def double(p: Point, term: Number) -> tuple[Point, Number]:
    xx, yy, x_2 = p.x * p.x, p.y * p.y, twice(p.x)
    slope = twice(xx) + (xx + term)
    squared, yyyy = slope * slope, yy * yy
    y = twice(slope) * ((x_2 + p.x) * yy - squared) - yyyy
    return Point(squared - x_2 * yy, y, p.y * p.z), term * yyyy


def add_finite(p: Point, q: Point) -> Point:
    """For two different points, neither at infinity."""
    pzz, qzz = p.z * p.z, q.z * q.z
    u, s = p.x * qzz, p.y * (qzz * q.z)
    run, rise = q.x * pzz - u, q.y * p.z * pzz - s
    run_2 = twice(run)
    squared = run_2 * run_2
    cubed, v = run * squared, u * squared
    x = rise * rise - cubed - twice(v)
    return Point(x, twice(rise) * (v - x) - twice(s) * cubed, p.z * q.z * run_2)


def add(p: Point, q: Point) -> Point:
    """For two points that differ, or are both at infinity."""
    block = p.x.block
    p_is_zero = block.less(p.z, 1)
    either_is_zero = p_is_zero | block.less(q.z, 1)
    coordinates = zip(p, q, add_finite(p, q), strict=True)
    return Point(*(either_is_zero.choose(p_is_zero.choose(b, a), c) for a, b, c in coordinates))


def projective(p: Point) -> Point:
    z_2 = twice(p.z)
    return Point(p.x * z_2, p.x.block.less(p.z, 1).choose(1, p.y), p.z * p.z * z_2)
