"""The inverter: 1 / x modulo p or n, by one of Bernstein and Yang's division steps a cycle.

It starts from (f, g) = (m, x) and (d, e) = (0, 1), and keeps f = d x and g = e x (mod m). Once g
is zero, f is 1 or -1 and neither f nor d changes again, so the unit needs no end of its own.
`zeta` is their delta - 1/2, in the variant that starts from delta = 1/2.

No carry chain can be that long, so the numbers are cut into lanes, and each lane is a step behind
the one below. It takes that lane's order and carries from a register, and hands down the bit that
its own halving drops, as the top bit of that lane's g or e. All four numbers are two's complement.
"""

from functools import partial

from extracted.curves import BITS, Curve
from extracted.kernels.pipeline import Recurrence, call, series, stage
from extracted.kernels.values import ZERO, Fields, Record, Value, constant, join, select, split

LANES = 4
LANE_BITS = 67
ZETA_BITS = 12
# d outgrows the modulus by at most half of it a step. These bits hold the excess, and the sign.
EXCESS_BITS = LANES * LANE_BITS - BITS

# The result is proved right after this many steps, and then until e or zeta could overflow.
FEWEST_STEPS, MOST_STEPS = 630, 2000

ONE = constant(1)
NUMBERS = {"f": LANE_BITS, "g": LANE_BITS - 1, "d": LANE_BITS, "e": LANE_BITS - 1}
# g is odd, so f is added to it; or subtracted, and they swap; and m is added to make e even.
ORDER = dict.fromkeys(("odd", "swap", "correct", "g_carry", "e_carry", "m_carry"), 1)


def _bit(value: Value, position: int) -> Value:
    return split(split(value, position)[1] if position else value, 1)[0]


def _piece(number: int, lane: int) -> Value:
    return constant((number >> LANE_BITS * lane) % 2**LANE_BITS)


def _modulus(curve: Curve, scalar: Value, lane: int) -> Value:
    return select(scalar, _piece(curve.n, lane), _piece(curve.p, lane))


def _kept(lane: int) -> dict[str, int]:
    """A lane's fields in the state: its numbers, and the order that it hands up."""
    return NUMBERS | ORDER if lane < LANES - 1 else NUMBERS


def _of_lane[T](lane: int, fields: dict[str, T]) -> dict[str, T]:
    return {f"{name}{lane}": fields[name] for name in _kept(lane)}


def inv_decide(lowest: Fields) -> Fields:
    """Choose a step from the lowest bits."""
    odd, zeta = lowest["g"], lowest["zeta"]
    swap = select(_bit(zeta, ZETA_BITS - 1), ZERO, odd)
    return {
        "odd": odd,
        "swap": swap,
        "correct": select(select(odd, lowest["d"], ZERO), ~lowest["e"], lowest["e"]),
        "zeta": split(select(swap, ~zeta, zeta) + ONE, ZETA_BITS)[0],
    }


def inv_lane(lane: Fields) -> Fields:
    """One lane's share of a step: g = (g + f) / 2 and e = (e + d + m) / 2, as the order says."""

    def term(addend: Value) -> Value:
        return select(lane["odd"], select(lane["swap"], ~addend, addend), ZERO)

    g = join(lane["g"], lane["g_top"], LANE_BITS - 1)
    e = join(lane["e"], lane["e_top"], LANE_BITS - 1)
    g_sum, g_carry = split(g + term(lane["f"]) + lane["g_carry"], LANE_BITS)
    e_sum, e_carry = split(e + term(lane["d"]) + lane["e_carry"], LANE_BITS)
    correction = select(lane["correct"], lane["m"], ZERO)
    even_sum, m_carry = split(e_sum + correction + lane["m_carry"], LANE_BITS)
    (g_dropped, g_half), (e_dropped, e_half) = split(g_sum, 1), split(even_sum, 1)
    return {
        "f": select(lane["swap"], g, lane["f"]),
        "g": g_half,
        "d": select(lane["swap"], e, lane["d"]),
        "e": e_half,
        "g_carry": g_carry,
        "e_carry": e_carry,
        "m_carry": m_carry,
        "g_dropped": g_dropped,
        "e_dropped": e_dropped,
    }


DECIDE = stage(
    inv_decide, "inv_decision", Record("inv_lowest", {"g": 1, "d": 1, "e": 1, "zeta": ZETA_BITS})
)
LANE = stage(
    inv_lane,
    "inv_lane_after",
    Record("inv_lane_before", NUMBERS | ORDER | {"m": LANE_BITS, "g_top": 1, "e_top": 1}),
)


def inv_start(curve: Curve, request: Fields) -> Fields:
    """The first state. Its orders only halve, so each lane holds x a bit higher than the last."""
    state = {"scalar": request["scalar"], "zeta": ZERO}
    rest = request["x"]
    for i in range(LANES):
        g, rest = split(rest, LANE_BITS - 1)
        modulus = _modulus(curve, request["scalar"], i)
        numbers = {"f": modulus, "g": g, "d": ZERO, "e": ZERO if i else ONE}
        state |= _of_lane(i, numbers | dict.fromkeys(ORDER, ZERO))
    return state


def inv_step(curve: Curve, state: Fields) -> Fields:
    """One cycle: the lowest lane starts a step, and each other goes on with the one handed up."""
    lanes = [{name: state[f"{name}{i}"] for name in _kept(i)} for i in range(LANES)]
    lowest = {name: _bit(lanes[0][name], 0) for name in "gde"}
    decision = call(DECIDE, lowest | {"zeta": state["zeta"]})
    # A subtraction adds the complement, and one more.
    first = decision | {"g_carry": decision["swap"], "e_carry": decision["swap"], "m_carry": ZERO}
    orders = [{name: fields[name] for name in ORDER} for fields in (first, *lanes[:-1])]

    following = {"scalar": state["scalar"], "zeta": decision["zeta"]}
    tops = {f"{name}_top": _bit(lanes[-1][name], LANE_BITS - 2) for name in "ge"}  # the signs
    for i in reversed(range(LANES)):
        modulus = _modulus(curve, state["scalar"], i)
        after = call(LANE, lanes[i] | orders[i] | tops | {"m": modulus})
        tops = {f"{name}_top": after[f"{name}_dropped"] for name in "ge"}
        following |= _of_lane(i, orders[i] | after)
    return following


def inv_read(state: Fields) -> Fields:
    """d in two words, with its sign bit complemented, and above that bit whether f is -1."""
    low, *pieces = series(state, "d")
    pieces[-1], excess = split(pieces[-1], LANE_BITS - EXCESS_BITS)
    for i, piece in enumerate(pieces, 1):
        low = join(low, piece, LANE_BITS * i)
    excess, sign = split(excess, EXCESS_BITS - 1)
    offset_excess = join(excess, ~sign, EXCESS_BITS - 1)
    return {"low": low, "high": join(offset_excess, _bit(state["f0"], 1), EXCESS_BITS)}


def inverter(curve: Curve) -> Recurrence:
    widths = {"scalar": 1, "zeta": ZETA_BITS}
    for i in range(LANES):
        widths |= _of_lane(i, _kept(i))
    state = Record("inv_state", widths)
    return Recurrence(
        "inverter",
        start=stage(
            partial(inv_start, curve), state, Record("inv_request", {"x": BITS, "scalar": 1})
        ),
        step=stage(partial(inv_step, curve), state, state),
        read=stage(inv_read, "inv_response", state),
    )
