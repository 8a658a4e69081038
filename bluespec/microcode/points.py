"""Projective points on y^2 = x^3 + B, with the complete formulas of Renes, Costello and Batina.

They hold for every pair of points on the curve, equal, opposite or at infinity alike.
"""

from typing import NamedTuple

from bluespec.microcode.block import Number
from extracted.curve import B

INFINITY = (0, 1, 0)


class Point(NamedTuple):
    x: Number
    y: Number
    z: Number


def _twice(value: Number) -> Number:
    return value + value


def _combine(xx: Number, yy: Number, zz: Number, xy: Number, yz: Number, xz: Number) -> Point:
    """The sum of two points, from xx = X1 X2, xy = X1 Y2 + X2 Y1, and so on."""
    zz_3b, xz_3b, xx_3 = zz * (3 * B), xz * (3 * B), _twice(xx) + xx
    minus, plus = yy - zz_3b, yy + zz_3b
    return Point(xy * minus - yz * xz_3b, plus * minus + xx_3 * xz_3b, yz * plus + xx_3 * xy)


def add(p: Point, q: Point) -> Point:
    xx, yy, zz = p.x * q.x, p.y * q.y, p.z * q.z
    xy = (p.x + p.y) * (q.x + q.y) - (xx + yy)
    yz = (p.y + p.z) * (q.y + q.z) - (yy + zz)
    xz = (p.x + p.z) * (q.x + q.z) - (xx + zz)
    return _combine(xx, yy, zz, xy, yz, xz)


def add_affine(p: Point, x: Number, y: Number) -> Point:
    """p + (x : y : 1)."""
    xx, yy = p.x * x, p.y * y
    xy = (p.x + p.y) * (x + y) - (xx + yy)
    return _combine(xx, yy, p.z, xy, y * p.z + p.y, x * p.z + p.x)


def double(p: Point) -> Point:
    yy, zz = p.y * p.y, p.z * p.z
    zz_3b = zz * (3 * B)
    minus, plus = yy - (_twice(zz_3b) + zz_3b), yy + zz_3b
    yy_8 = _twice(_twice(_twice(yy)))
    return Point(_twice(p.x * p.y) * minus, plus * minus + yy_8 * zz_3b, yy_8 * (p.y * p.z))


def is_on_curve(x: Number, y: Number) -> Number:
    return x.block.equal(y * y, x * x * x + B)
