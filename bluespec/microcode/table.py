"""The comb's table. Bit i of a number stands for +2^i G / 2 if it is set, and -2^i G / 2 if not.

An entry is the sum for the bits under the teeth in the lowest column of one block.
"""

from functools import cache

from bluespec.microcode import affine
from bluespec.microcode.isa import COMB_BLOCKS, COMB_COLUMNS, POINTS_PER_BLOCK, TEETH
from bluespec.microcode.points import scales
from extracted.curves import BITS, Curve


def comb_offset(curve: Curve) -> int:
    """The bits of k + this (mod n) stand for k G."""
    return int((2**BITS - 1) * pow(2, -1, curve.n) % curve.n)


def _signed_sum(teeth: int) -> int:
    return sum((1 if teeth >> i & 1 else -1) << COMB_COLUMNS * i for i in range(TEETH))


@cache
def fixed_base_table(curve: Curve) -> list[int]:
    """Every point's x, and then every point's y, scaled as in points.py."""
    half, (x_scale, y_scale) = pow(2, -1, curve.n), scales(curve)
    entries = [
        affine.times_g(curve, _signed_sum(teeth) * half << COMB_COLUMNS * TEETH * block)
        for block in range(COMB_BLOCKS)
        for teeth in range(POINTS_PER_BLOCK, 2**TEETH)  # those with the top tooth set
    ]
    return [x * x_scale % curve.p for x, _ in entries] + [y * y_scale % curve.p for _, y in entries]
