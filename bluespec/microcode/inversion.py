"""Inverses by Fermat's theorem. The exponents are public, so their windows may slide."""

import re
from collections.abc import Callable

from bluespec.microcode.block import Number
from extracted.curve import BITS, N, P
from extracted.kernels.operations import fn_mul

WINDOW_BITS = 5


def _power(base: Number, exponent: int, multiply: Callable[[Number, Number], Number]) -> Number:
    square = multiply(base, base)
    odd_powers = [base]
    while len(odd_powers) < 2 ** (WINDOW_BITS - 1):
        odd_powers.append(multiply(odd_powers[-1], square))

    first, *windows = re.findall(f"1[01]{{0,{WINDOW_BITS - 2}}}1|1|0", f"{exponent:b}")
    result = odd_powers[int(first, 2) // 2]
    for window in windows:
        for _ in window:
            result = multiply(result, result)
        if window != "0":
            result = multiply(result, odd_powers[int(window, 2) // 2])
    return result


def field_inverse(value: Number) -> Number:
    """1 / value mod p, or 0 for 0."""
    return _power(value, P - 2, Number.__mul__)


def to_montgomery(value: Number) -> Number:
    """value * 2^256 mod n: `fn_mul` by the result is a plain multiplication by value."""
    return fn_mul(value.block, value, pow(2, 2 * BITS, N))


def scalar_inverse(value: Number) -> Number:
    """1 / value mod n in Montgomery form, or 0 for 0. The value is plain, and below n."""
    return _power(to_montgomery(value), N - 2, lambda a, b: fn_mul(value.block, a, b))
