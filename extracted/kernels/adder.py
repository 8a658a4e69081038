"""The adder: a + b or a - b modulo p or n, or the comparison a < b.

It computes the plain result half a word a cycle and, a cycle behind, that result corrected by the
modulus. It takes the one in range. `scalar` selects n. `compare`, with `subtract`, gives all ones
if a < b and zero otherwise.
"""

from functools import partial

from extracted.curves import BITS, Curve
from extracted.kernels.pipeline import REQUEST, Step, Unit, next_step, stage
from extracted.kernels.values import ZERO, Fields, Record, Value, constant, join, select, split

HALF = BITS // 2


def _correction(curve: Curve, mode: Fields, half: int) -> Value:
    """One half of +m after a subtraction, or of 2^256 - m after an addition."""

    def by_modulus(sign: int) -> Value:
        moduli = curve.n, curve.p
        for_n, for_p = (constant((sign * m >> HALF * half) % 2**HALF) for m in moduli)
        return select(mode["scalar"], for_n, for_p)

    return select(mode["subtract"], by_modulus(+1), by_modulus(-1))


def _mode(fields: Fields) -> Fields:
    return {name: fields[name] for name in ("subtract", "scalar", "compare")}


def add_prepare(request: Fields) -> Fields:
    """Complement b for a subtraction: a + ~b + 1 = a - b + 2^256."""
    return {**request, "b": select(request["subtract"], ~request["b"], request["b"])}


def add_low(operands: Fields) -> Fields:
    """The low half of the plain result."""
    a_low, a_high = split(operands["a"], HALF)
    b_low, b_high = split(operands["b"], HALF)
    plain, carry = split(a_low + b_low + operands["subtract"], HALF)
    return {"plain": plain, "carry": carry, "a": a_high, "b": b_high, **_mode(operands)}


def add_middle(curve: Curve, begun: Fields) -> Fields:
    """The high half of the plain result, and the low half of the corrected one."""
    plain_high, plain_carry = split(begun["a"] + begun["b"] + begun["carry"], HALF)
    corrected, corrected_carry = split(begun["plain"] + _correction(curve, begun, 0), HALF)
    return {
        "plain_low": begun["plain"],
        "plain_high": plain_high,
        "plain_carry": plain_carry,
        "corrected": corrected,
        "corrected_carry": corrected_carry,
        **_mode(begun),
    }


def add_high(curve: Curve, halves: Fields) -> Fields:
    """The corrected high half. A sum needs it if either carries, a difference if it borrows."""
    plain, plain_carry = halves["plain_high"], halves["plain_carry"]
    corrected, carry = split(
        plain + _correction(curve, halves, 1) + halves["corrected_carry"], HALF
    )
    either_carry = select(plain_carry, constant(1), carry)
    return {
        "plain": join(halves["plain_low"], plain, HALF),
        "corrected": join(halves["corrected"], corrected, HALF),
        "out_of_range": select(halves["subtract"], ~plain_carry, either_carry),
        "compare": halves["compare"],
    }


def add_choose(candidates: Fields) -> Fields:
    """Take the candidate in range, or spread the borrow into a mask."""
    out_of_range = candidates["out_of_range"]
    residue = select(out_of_range, candidates["corrected"], candidates["plain"])
    mask = select(out_of_range, constant(2**BITS - 1), ZERO)
    return {"value": select(candidates["compare"], mask, residue)}


def adder(curve: Curve) -> Unit:
    request = Record(
        "add_request", {"a": BITS, "b": BITS, "subtract": 1, "scalar": 1, "compare": 1}
    )
    operands = Step("operands", stage(add_prepare, "add_operands", request), 0, (REQUEST,))
    begun = next_step("begun", add_low, "add_begun", operands)
    halves = next_step("halves", partial(add_middle, curve), "add_halves", begun)
    candidates = next_step("candidates", partial(add_high, curve), "add_candidates", halves)
    chosen = next_step("chosen", add_choose, "add_response", candidates)
    return Unit("adder", request, 1, (operands, begun, halves, candidates, chosen))
