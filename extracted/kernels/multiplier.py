"""The multiplier: the stages of a product, and then those of its reduction.

With `raw` clear the result is a * b mod p, for any 256-bit a and b. With `raw` set it is one half
of the integer product, the upper one if `upper` is set; other moduli are built on that.
"""

from functools import partial

from extracted.curves import BITS, Curve
from extracted.kernels import crandall, solinas
from extracted.kernels.pipeline import (
    CLEARED,
    REQUEST,
    Step,
    Unit,
    feedback_stage,
    next_step,
    stage,
)
from extracted.kernels.product import (
    HALF,
    PASSES,
    mul_accumulate,
    mul_advance,
    mul_columns,
    mul_retire,
    mul_tiles,
)
from extracted.kernels.values import ZERO, Fields, Record, constant, join, select, split

# Each has three stages. They leave a number v below 2p, and the candidates for the result are v
# and v + 2^256 - p.
_REDUCTIONS = {"crandall": crandall, "solinas": solinas}


def mul_finish_low(curve: Curve, merged: Fields) -> Fields:
    """The low halves of both candidates."""
    candidates = _REDUCTIONS[curve.reduction].low_candidates(curve, merged)
    (plain, plain_carry), (reduced, reduced_carry) = (split(x, HALF) for x in candidates)
    return {
        "plain": plain,
        "plain_carry": plain_carry,
        "reduced": reduced,
        "reduced_carry": reduced_carry,
        "high": merged["high"],
        "raw": merged["raw"],
    }


def mul_finish_high(curve: Curve, halves: Fields) -> Fields:
    """Their high halves. The second reaches 2^256 exactly when v is p or more."""
    plain, _ = split(halves["high"] + halves["plain_carry"], HALF)
    raised = halves["high"] + halves["reduced_carry"]
    if fold := 2**BITS - curve.p >> HALF:
        raised += constant(fold)
    reduced, above = split(raised, HALF)
    return {
        "plain": join(halves["plain"], plain, HALF),
        "reduced": join(halves["reduced"], reduced, HALF),
        "take_reduced": select(halves["raw"], ZERO, split(above, 1)[0]),
    }


def mul_choose(candidates: Fields) -> Fields:
    """Take the canonical candidate."""
    return {"value": select(candidates["take_reduced"], candidates["reduced"], candidates["plain"])}


def multiplier(curve: Curve) -> Unit:
    request = Record("mul_request", {"a": BITS, "b": BITS, "raw": 1, "upper": 1})
    advance = stage(mul_advance, request, request)
    tiles = stage(mul_tiles, "mul_products", request)
    columns = stage(mul_columns, "mul_pass", tiles.output)
    accumulate = feedback_stage(mul_accumulate, Record("mul_total", {}), columns.output)
    empty_lower = Record("mul_retired", {**{f"word{i}": 1 for i in range(PASSES)}, "carry": 1})
    retire = feedback_stage(mul_retire, empty_lower, accumulate.output)

    steps = []
    operands, total, lower = REQUEST, CLEARED, CLEARED
    for i in range(PASSES):
        if i > 0:
            steps.append(Step(f"operands{i}", advance, i, (operands,)))
            operands = f"operands{i}"
        steps += [
            Step(f"tiles{i}", tiles, i + 1, (operands,)),
            Step(f"columns{i}", columns, i + 2, (f"tiles{i}",)),
            Step(f"total{i}", accumulate, i + 3, (total, f"columns{i}")),
            Step(f"lower{i}", retire, i + 4, (lower, f"total{i}")),
        ]
        total, lower = f"total{i}", f"lower{i}"

    *_, last_total, last_lower = steps
    reduction = _REDUCTIONS[curve.reduction]
    bodies = reduction.mul_fold, reduction.mul_gather, reduction.mul_merge
    fold, gather, merge, finish_low, finish_high = (
        partial(body, curve) for body in (*bodies, mul_finish_low, mul_finish_high)
    )
    folded = next_step("folded", fold, "mul_folded", last_total)
    gathered = next_step("gathered", gather, "mul_gathered", last_lower, folded)
    merged = next_step("merged", merge, "mul_merged", gathered)
    halves = next_step("halves", finish_low, "mul_halves", merged)
    candidates = next_step("candidates", finish_high, "mul_candidates", halves)
    chosen = next_step("chosen", mul_choose, "mul_response", candidates)
    steps += [folded, gathered, merged, halves, candidates, chosen]
    return Unit("multiplier", request, PASSES, tuple(steps))
