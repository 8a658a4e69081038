"""lambda (x, y) = (beta x, y), which halves the doublings (Gallant, Lambert and Vanstone)."""

from itertools import product

from bluespec.microcode import affine
from bluespec.microcode.block import Number
from bluespec.microcode.isa import WINDOW_BITS, WINDOW_OFFSET, WINDOWS
from extracted.curves import BITS, Curve


def beta(curve: Curve) -> int:
    assert curve.endomorphism
    x, _ = affine.times_g(curve, curve.endomorphism)
    return x * pow(curve.generator[0], -1, curve.p) % curve.p


def short_basis(curve: Curve) -> tuple[int, int, int, int]:
    """Two short pairs (a, b) with a + b lambda = 0 (mod n), by Euclid's algorithm."""
    assert curve.endomorphism
    longer, shorter = (curve.n, 0), (curve.endomorphism, -1)
    while shorter[0] ** 2 >= curve.n:
        times = longer[0] // shorter[0]
        longer, shorter = shorter, (longer[0] - times * shorter[0], longer[1] - times * shorter[1])
    (a1, b1), (a2, b2) = (shorter, longer) if shorter[1] < 0 else (longer, shorter)
    assert b1 < 0 < b2 and a1 * b2 - a2 * b1 == curve.n
    # Each quotient in `halves` is too small by less than 2, which leaves the halves within one
    # basis vector of each kind from zero. That fits the windows.
    assert all(
        0 <= WINDOW_OFFSET + i * first + j * second < 2 ** (WINDOW_BITS * WINDOWS)
        for (first, second), i, j in product([(a1, a2), (b1, b2)], (-1, 1), (-1, 1))
    )
    return a1, b1, a2, b2


def halves(scalar: Number) -> tuple[Number, Number]:
    """k1 and k2, plus WINDOW_OFFSET, with k1 + k2 lambda = scalar (mod n). The scalar is below n.

    The results are small, so working modulo p gives them exactly.
    """
    curve = scalar.block.curve
    a1, b1, a2, b2 = short_basis(curve)
    _, c1 = scalar.block.mul_wide(scalar, (b2 << BITS) // curve.n)
    _, c2 = scalar.block.mul_wide(scalar, (-b1 << BITS) // curve.n)
    first = scalar + (WINDOW_OFFSET - a1 - a2) % curve.p - c1 * a1 - c2 * a2
    return first, c1 * -b1 + (WINDOW_OFFSET - b1 - b2) % curve.p - c2 * b2
