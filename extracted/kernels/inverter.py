"""The inverter: 1 / x modulo p or n, by one division step in radix four a cycle.

A step adds to g the multiple c f, with c from -1 to 2, that makes it divisible by four, and
divides. It starts from (f, g) = (m, 2 x) and (d, e) = (0, 2), and keeps f = d x and g = e x
(mod m). So e gets c d, and a multiple k m that leaves its quarter even. `delta` guesses by how many
bits f is longer than g. If f is not the shorter, the step also *swaps*: f becomes g if that is odd,
or g / 2 if that is, and d follows e. Once g is zero, f is 1 or -1 and neither f nor d changes
again, so the unit needs no end of its own.

No carry chain can be that long, so the numbers are cut into lanes, and each lane is a step behind
the one below. It takes that lane's order and carries from a register, and hands down the lowest
bits of its sums, as the top bits of that lane's g and e. All four numbers are two's complement.
"""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import batched

from extracted.curves import BITS, Curve
from extracted.kernels.pipeline import Recurrence, call, numbered, series, stage
from extracted.kernels.values import ZERO, Fields, Record, Value, constant, join, select, split

LANES = 7
LANE_BITS = 39
# The bits of g and of e that a lane stores. At the start, those of all lanes must hold 2 x.
KEPT_BITS = LANE_BITS - 2
# The lane above supplies the other two, and one more for a swap that halves.
DROPPED_BITS = 3
DELTA_BITS = 13
# d stays within a few times the modulus. These bits of the result hold the excess, and the sign.
EXCESS_BITS = 12

# The result is proved right after this many steps, and then until delta could overflow.
FEWEST_STEPS, MOST_STEPS = 420, 2000

ONE = constant(1)
NUMBERS = {"f": LANE_BITS, "g": KEPT_BITS, "d": LANE_BITS, "e": KEPT_BITS}
# The bits of c modulo 4 and of k. A spill is the bit that doubling f or d moves to the next lane.
C_BITS, K_BITS = ("c0", "c1"), ("k0", "k1", "k2")
CARRIES = ("g_carry", "e_carry", "m_carry", "f_spill", "d_spill")
_SELECTORS = ("scalar", *K_BITS)
ORDER = dict.fromkeys((*C_BITS, *K_BITS, "swap", *CARRIES), 1)


def _field(value: Value, position: int, width: int) -> Value:
    return split(split(value, position)[1] if position else value, width)[0]


def _bits(value: Value) -> list[Value]:
    return [_field(value, i, 1) for i in range(value.width)]


def _sum_by_gates(a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
    """Without the last carry. For so few bits, a carry chain would be slower."""
    total, carry = [], ZERO
    for x, y in zip(a, b, strict=True):
        differ = x ^ y
        total.append(differ ^ carry)
        carry = select(differ, carry, x)
    return total


def _product_by_gates(a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
    rows = ([*[ZERO] * i, *(select(x, y, ZERO) for y in b[: len(b) - i])] for i, x in enumerate(a))
    return reduce(_sum_by_gates, rows)


def _piece(number: int, lane: int) -> Value:
    return constant((number >> LANE_BITS * lane) % 2**LANE_BITS)


def _modulus(curve: Curve, scalar: Value, lane: int) -> Value:
    return select(scalar, _piece(curve.n, lane), _piece(curve.p, lane))


def _kept(lane: int) -> dict[str, int]:
    """A lane's fields in the state: its numbers, and the order that it hands up."""
    return NUMBERS | ORDER if lane < LANES - 1 else NUMBERS


def _of_lane[T](lane: int, fields: dict[str, T]) -> dict[str, T]:
    return {f"{name}_{lane}": fields[name] for name in _kept(lane)}


def inv_factors(lowest: Fields) -> Fields:
    """Choose c and k from the lowest bits. An odd number is its own inverse modulo eight."""
    (_, f1), (g0, g1) = _bits(lowest["f"]), _bits(lowest["g"])
    c = [g0, select(f1, g1, g1 ^ g0)]
    times_d = _product_by_gates([*c, select(g0, c[1], ZERO)], _bits(lowest["d"]))
    total = _sum_by_gates([ZERO, *_bits(lowest["e"])[1:]], times_d)
    _, m1, m2 = _bits(lowest["m"])
    return numbered("c", c) | numbered("k", _product_by_gates([ONE, ~m1, ~m2], total))


def inv_decide(turn: Fields) -> Fields:
    """Whether to swap, and the next delta: 1 - delta or -1 - delta after a swap, or delta + 2."""
    odd, delta = turn["c0"], turn["delta"]
    from_zero, from_minus_one = (~_field(x, DELTA_BITS - 1, 1) for x in (delta, delta + ONE))
    swap = select(odd, from_zero, select(turn["c1"], from_minus_one, ZERO))
    swapped = select(odd, ~delta + constant(2), ~delta)
    return {"swap": swap, "delta": split(select(swap, swapped, delta + constant(2)), DELTA_BITS)[0]}


def inv_pick(choice: Fields) -> Fields:
    """A lane's piece of k m. Those of p and of n take turns in the list, from k = 0 up."""
    pieces = series(choice, "piece")
    for bit in _SELECTORS:
        pieces = [
            select(choice[bit], second, first) for first, second in batched(pieces, 2, strict=True)
        ]
    return {"multiple": pieces[0]}


def inv_lane(lane: Fields) -> Fields:
    """One lane's share of a step: g = (g + c f) / 4 and e = (e + c d + k m) / 4, and any swap."""

    def pair(f: str, g: str) -> tuple[Value, Fields]:
        """The lane's g + c f, and what else comes of those two."""
        wide = join(lane[g], lane[f"{g}_top"], KEPT_BITS)
        whole, half = split(wide, LANE_BITS)[0], split(wide, 1)[1]
        rest, spill = split(lane[f], LANE_BITS - 1)
        even = select(lane["c1"], join(lane[f"{f}_spill"], rest, 1), ZERO)
        term = select(lane["c0"], select(lane["c1"], ~lane[f], lane[f]), even)
        total, carry = split(whole + term + lane[f"{g}_carry"], LANE_BITS)
        after = select(lane["swap"], select(lane["c0"], whole, half), lane[f])
        return total, {f: after, f"{g}_carry": carry, f"{f}_spill": spill}

    (g_sum, of_g), (e_sum, of_e) = pair("f", "g"), pair("d", "e")
    e_sum, m_carry = split(e_sum + lane["multiple"] + lane["m_carry"], LANE_BITS)
    after = {**of_g, **of_e, "m_carry": m_carry, "g": split(g_sum, 2)[1], "e": split(e_sum, 2)[1]}
    return {
        **{name: after[name] for name in (*NUMBERS, *CARRIES)},
        "g_dropped": split(g_sum, DROPPED_BITS)[0],
        "e_dropped": split(e_sum, DROPPED_BITS)[0],
    }


LOWEST = Record("inv_lowest", {"f": 2, "g": 2, "d": 3, "e": 3, "m": 3})
FACTORS = stage(inv_factors, "inv_multipliers", LOWEST)
DECIDE = stage(
    inv_decide, "inv_decision", Record("inv_turn", dict.fromkeys(C_BITS, 1) | {"delta": DELTA_BITS})
)
_PIECES = {f"piece{i}": LANE_BITS for i in range(2 ** len(_SELECTORS))}
PICK = stage(inv_pick, "inv_picked", Record("inv_choice", dict.fromkeys(_SELECTORS, 1) | _PIECES))
_OBEYED = {name: 1 for name in ORDER if name not in K_BITS}
_FROM_OUTSIDE = {"multiple": LANE_BITS, "g_top": DROPPED_BITS, "e_top": DROPPED_BITS}
LANE = stage(
    inv_lane, "inv_lane_after", Record("inv_lane_before", NUMBERS | _OBEYED | _FROM_OUTSIDE)
)


def inv_start(curve: Curve, request: Fields) -> Fields:
    """The first state. Its orders only divide, so each lane holds g two bits further up."""
    state = {"scalar": request["scalar"], "delta": constant(2**DELTA_BITS - 1)}
    rest = join(ZERO, request["x"], 1)
    for i in range(LANES):
        g, rest = split(rest, KEPT_BITS)
        modulus = _modulus(curve, request["scalar"], i)
        numbers = {"f": modulus, "g": g, "d": ZERO, "e": ZERO if i else constant(2)}
        state |= _of_lane(i, numbers | dict.fromkeys(ORDER, ZERO))
    return state


def inv_step(curve: Curve, state: Fields) -> Fields:
    """One cycle: the lowest lane starts a step, and each other goes on with the one handed up."""
    lanes = [{name: state[f"{name}_{i}"] for name in _kept(i)} for i in range(LANES)]
    lowest = lanes[0] | {"m": _modulus(curve, state["scalar"], 0)}
    factors = call(FACTORS, {x: _field(lowest[x], 0, bits) for x, bits in LOWEST.widths.items()})
    decision = call(DECIDE, factors | {"delta": state["delta"]})
    # A subtraction adds the complement, and one more.
    subtracts = select(factors["c0"], factors["c1"], ZERO)
    carries = dict.fromkeys(CARRIES, ZERO) | {"g_carry": subtracts, "e_carry": subtracts}
    first = factors | decision | carries
    orders = [{name: fields[name] for name in ORDER} for fields in (first, *lanes[:-1])]

    following = {"scalar": state["scalar"], "delta": decision["delta"]}
    signs = {name: _field(lanes[-1][name], KEPT_BITS - 1, 1) for name in "ge"}
    tops = {f"{x}_top": select(signs[x], constant(2**DROPPED_BITS - 1), ZERO) for x in "ge"}
    for i in reversed(range(LANES)):
        pieces = (_piece(k * m, i) for k in range(2 ** len(K_BITS)) for m in (curve.p, curve.n))
        multiple = call(PICK, orders[i] | {"scalar": state["scalar"]} | numbered("piece", pieces))
        after = call(LANE, lanes[i] | orders[i] | tops | multiple)
        tops = {f"{name}_top": after[f"{name}_dropped"] for name in "ge"}
        following |= _of_lane(i, orders[i] | after)
    return following


def inv_read(state: Fields) -> Fields:
    """d in two words, with its sign bit complemented, and above that bit whether f is -1."""
    low, *pieces = (state[f"d_{i}"] for i in range(LANES))
    pieces[-1], excess = split(pieces[-1], BITS - LANE_BITS * (LANES - 1))
    for i, piece in enumerate(pieces, 1):
        low = join(low, piece, LANE_BITS * i)
    sign = _field(excess, EXCESS_BITS - 1, 1)
    offset_excess = join(_field(excess, 0, EXCESS_BITS - 1), ~sign, EXCESS_BITS - 1)
    return {"low": low, "high": join(offset_excess, _field(state["f_0"], 1, 1), EXCESS_BITS)}


def inverter(curve: Curve) -> Recurrence:
    widths = {"scalar": 1, "delta": DELTA_BITS}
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
