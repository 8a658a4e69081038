"""What the engine asks of its units: their modes, and the scalar product composed from them."""

from dataclasses import dataclass
from typing import Protocol

from extracted.curves import BITS, Curve
from extracted.kernels.pipeline import Unit

MULTIPLIER, ADDER = "multiplier", "adder"


@dataclass(frozen=True)
class Operation:
    """A unit with the named mode bits set and the others clear. Each is one engine instruction."""

    name: str
    unit: str
    flags: tuple[str, ...]
    contract: str

    def mode(self, unit: Unit) -> dict[str, int]:
        names = [name for name in unit.request.widths if name not in ("a", "b")]
        return {name: int(name in self.flags) for name in names}


OPERATIONS = (
    Operation("fp_mul", MULTIPLIER, (), "a * b mod p, for any a and b"),
    Operation("mul_lower", MULTIPLIER, ("raw",), "a * b mod 2^256, for any a and b"),
    Operation("mul_upper", MULTIPLIER, ("raw", "upper"), "a * b / 2^256, for any a and b"),
    Operation("fp_add", ADDER, (), "a + b mod p, for a and b below p, or any a and b = 0"),
    Operation("fp_sub", ADDER, ("subtract",), "a - b mod p, for a and b below p"),
    Operation("fn_add", ADDER, ("scalar",), "a + b mod n, for a and b below n, or any a and b = 0"),
    Operation("fn_sub", ADDER, ("subtract", "scalar"), "a - b mod n, for a and b below n"),
    Operation("less", ADDER, ("subtract", "compare"), "all ones if a < b, else 0, for any a and b"),
)


class Arithmetic[T](Protocol):
    """Something that strings operations together: the C printer, or a block of microcode."""

    curve: Curve

    def mul_wide(self, a: T | int, b: T | int) -> tuple[T, T]:
        """The lower and the upper half of a * b."""

    def fn_sub(self, a: T | int, b: T | int) -> T: ...


def fn_mul[T](arithmetic: Arithmetic[T], a: T | int, b: T | int) -> T:
    """Montgomery's product a * b / 2^256 mod n, for a and b below n."""
    lower, upper = arithmetic.mul_wide(a, b)
    # quotient * n has the lower half of a * b, so their difference is that of the upper halves.
    quotient, _ = arithmetic.mul_wide(lower, pow(arithmetic.curve.n, -1, 2**BITS))
    _, multiple = arithmetic.mul_wide(quotient, arithmetic.curve.n)
    return arithmetic.fn_sub(upper, multiple)
