"""Projective points, with the complete formulas of Renes, Costello and Batina.

They hold for every pair of points on the curve, equal, opposite or at infinity alike. Only
`add_apart` has a condition.

If a is 0, the points are not on y^2 = x^3 + b itself, but on 3 y^2 = 4 x^3 + 1, which is that curve
with x and y scaled. There the formulas' constant 3b is 1, so no multiplication is spent on it.
Otherwise a is -3, which takes only additions.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bluespec.microcode.block import Number
from extracted.curves import Curve

INFINITY = (0, 1, 0)


class Point(NamedTuple):
    x: Number
    y: Number
    z: Number


class Affine(NamedTuple):
    x: Number
    y: Number


def scales(curve: Curve) -> tuple[int, int]:
    """What the curve's own x and y are multiplied by."""
    if curve.a:
        return 1, 1
    # A cube root, if p = 7 (mod 9), and a square root, if p = 3 (mod 4).
    p, b = curve.p, curve.b
    x_scale, y_scale = pow(4 * b, -(p + 2) // 9, p), pow(3 * b, -(p + 1) // 4, p)
    assert 4 * b * x_scale**3 % p == 3 * b * y_scale**2 % p == 1
    return x_scale, y_scale


def scaled(x: Number, y: Number) -> Affine:
    x_scale, y_scale = scales(x.block.curve)
    return Affine(x * x_scale, y * y_scale)


def right_side(x: Number) -> Number:
    """Of the curve's own equation."""
    curve = x.block.curve
    return (x * x + curve.a % curve.p if curve.a else x * x) * x + curve.b


def twice(value: Number) -> Number:
    return value + value


def _thrice(value: Number) -> Number:
    return twice(value) + value


class _Factors(NamedTuple):
    """A sum is (xy minus - yz xz, plus minus + xx xz, yz plus + xx xy)."""

    xx: Number
    xy: Number
    yz: Number
    xz: Number
    minus: Number
    plus: Number


def _factors(p: Point, q: Point | Affine, again: Sequence[Point] = ()) -> _Factors:
    """From xx = X1 X2, xy = X1 Y2 + X2 Y1 and so on.

    If `again` has second copies of both, xy comes from those.
    """
    curve = p.x.block.curve
    p_sum, q_sum = (each.x + each.y for each in again or (p, q))
    xx, yy = p.x * q.x, p.y * q.y
    xy = p_sum * q_sum - (xx + yy)
    if isinstance(q, Affine):
        zz, yz, xz = p.z, q.y * p.z + p.y, q.x * p.z + p.x
        minus, plus = yy - zz, yy + zz
    else:
        zz = p.z * q.z
        plus = yy + zz
        yz = (p.y + p.z) * (q.y + q.z) - plus
        xz = (p.x + p.z) * (q.x + q.z) - (xx + zz)
        minus = yy - zz
    if curve.a == 0:
        return _Factors(twice(twice(xx)), xy, yz, xz, minus, plus)
    assert curve.a == -3
    b, zz_3 = curve.b, _thrice(zz)
    shift = _thrice(xz - zz * b)
    return _Factors(
        _thrice(xx) - zz_3, xy, yz, _thrice(xz * b - (xx + zz_3)), yy + shift, yy - shift
    )


def sum_terms(p: Point, q: Point | Affine) -> tuple[Number, ...]:
    """The six products from which `from_terms` makes the sum."""
    xx, xy, yz, xz, minus, plus = _factors(p, q)
    return xy * minus, yz * xz, plus * minus, xx * xz, yz * plus, xx * xy


def from_terms(terms: Sequence[Number]) -> Point:
    return Point(terms[0] - terms[1], terms[2] + terms[3], terms[4] + terms[5])


def add_soon(p: Point, q: Point | Affine) -> Point:
    """The sum, by the shortest path."""
    return from_terms(sum_terms(p, q))


def add(p: Point, q: Point | Affine, again: Sequence[Point] = ()) -> Point:
    """The same with one product fewer: those six form a cross product, which needs only five."""
    xx, xy, yz, xz, minus, plus = _factors(p, q, again)
    left, right = xy - plus, minus - xx
    first = xy * minus
    shared = left * right - first
    return Point(first - yz * xz, xx * (xz - left) - shared, plus * (yz - right) - shared)


def add_apart(p: Affine, q: Affine) -> Point:
    """By the chord, in seven products. It is right only if the points' x differ.

    The sum's x is slope^2 - x1 - x2, where scaling makes the first term 3/4 of that.
    """
    rise, run = q.y - p.y, q.x - p.x
    rise_2, run_2 = rise * rise, run * run
    if p.x.block.curve.a == 0:
        rise_2, run_2 = _thrice(rise_2), twice(twice(run_2))
    z, first_x = run_2 * run, run_2 * p.x
    x = rise_2 - twice(first_x) - z
    return Point(run * x, rise * (first_x - x) - z * p.y, z)


def double(p: Point, y_again: Number | None = None) -> Point:
    """If a is 0: (2 X Y (Y^2 - 3 Z^2) : (Y^2 + 3 Z^2)^2 - 12 Z^4 : 8 Y^3 Z), with Y coming last.

    A fault that zeroes Y would give infinity, which is on the curve. With a second copy of Y for
    the X to take, it gives a point that is not.
    """
    if p.x.block.curve.a:
        return add(p, p)
    yy, z_2 = p.y * p.y, twice(p.z)
    zz = p.z * p.z
    zz_2 = twice(zz)
    zz_3 = zz_2 + zz
    plus = yy + zz_3
    return Point(
        (twice(p.x) * (y_again or p.y)) * (yy - zz_3),
        plus * plus - zz_3 * twice(zz_2),
        twice(yy) * (p.y * twice(z_2)),
    )
