"""The comb's table. Bit i of a number stands for +2^i G / 2 if it is set, and -2^i G / 2 if not.

An entry is the sum for the bits under the teeth in the lowest column of one block.
"""

from functools import cache

from bluespec.microcode import affine
from bluespec.microcode.isa import COMB_BLOCKS, COMB_COLUMNS, POINTS_PER_BLOCK, TEETH
from bluespec.microcode.points import X_SCALE, Y_SCALE
from extracted.curve import BITS, N, P

HALF = pow(2, -1, N)
# The bits of k + COMB_OFFSET (mod n) stand for k G.
COMB_OFFSET = (2**BITS - 1) * HALF % N


def _signed_sum(teeth: int) -> int:
    return sum((1 if teeth >> i & 1 else -1) << COMB_COLUMNS * i for i in range(TEETH))


@cache
def fixed_base_table() -> list[int]:
    """Every point's x, and then every point's y, scaled as in points.py."""
    entries = [
        affine.times_g(_signed_sum(teeth) * HALF << COMB_COLUMNS * TEETH * block)
        for block in range(COMB_BLOCKS)
        for teeth in range(POINTS_PER_BLOCK, 2**TEETH)  # those with the top tooth set
    ]
    return [x * X_SCALE % P for x, _ in entries] + [y * Y_SCALE % P for _, y in entries]
