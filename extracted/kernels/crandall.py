"""The multiplier's reduction for a p just below 2^256.

2^256 = FOLD = 2^COLUMN + FOLD_LOW (mod p): a shift by one column, and one narrow product.
"""

from extracted.curves import BITS, Curve
from extracted.kernels.pipeline import numbered, series
from extracted.kernels.product import (
    COLUMN,
    TILE_A,
    TILE_B,
    halves_of,
    lower_columns,
    upper_columns,
)
from extracted.kernels.values import (
    ZERO,
    Fields,
    Value,
    balanced_sum,
    constant,
    join,
    select,
    split,
)


def _fold_low(curve: Curve) -> Value:
    fold_low = 2**BITS - curve.p - 2**COLUMN
    assert 0 < fold_low < 2**TILE_B
    return constant(fold_low)


def mul_fold(curve: Curve, total: Fields) -> Fields:
    """Multiply the upper half's columns by FOLD_LOW, and line them up for mul_gather."""
    upper = upper_columns(total)
    raw = total["raw"]
    factor = select(raw, ZERO, _fold_low(curve))
    pieces = [split(column, TILE_A) for column in upper]
    # Reducing, each column also moves up one place. Raw, it stays or is dropped.
    row = [
        select(raw, select(total["upper"], column, ZERO), below)
        for column, below in zip(upper, [ZERO, *upper[:-1]], strict=True)
    ]
    return {
        **numbered("near", (near * factor for near, _ in pieces)),
        **numbered("far", (far * factor for _, far in pieces)),
        **numbered("row", row),
        "wrapped": select(raw, ZERO, upper[-1]),
        "raw": raw,
        "drop_lower": select(raw, total["upper"], ZERO),
    }


def mul_gather(_: Curve, lower: Fields, folded: Fields) -> Fields:
    """Add the folded upper half to the lower half, in columns.

    The top column, moved up one place, stands at 2^256 again: `wrapped` folds it a second time,
    reusing its products. That leaves a few bits above 2^256, which mul_merge folds.
    """
    base = lower_columns(lower, folded)
    products = [
        [near, join(ZERO, far, TILE_A)]
        for near, far in zip(series(folded, "near"), series(folded, "far"), strict=True)
    ]
    terms = [
        [limb, row, *product]
        for limb, row, product in zip(base, series(folded, "row"), products, strict=True)
    ]
    terms[0] += products[-1]
    terms[1].append(folded["wrapped"])
    return {**numbered("column", map(balanced_sum, terms)), "raw": folded["raw"]}


def mul_merge(curve: Curve, gathered: Fields) -> Fields:
    """Merge the columns into two halves, and fold what stands above 2^256.

    Both candidates for the result are those halves plus a multiple of FOLD: v, which is below 2p,
    and v + FOLD = v - p + 2^256.
    """
    columns = series(gathered, "column")
    columns[-1], overflow = split(columns[-1], COLUMN)
    overflow = select(gathered["raw"], ZERO, overflow)

    def times_fold(small: Value) -> Value:
        return join(small * _fold_low(curve), small, COLUMN)

    return {
        **halves_of(columns),
        "plain_excess": times_fold(overflow),
        "reduced_excess": times_fold(overflow + constant(1)),
        "raw": gathered["raw"],
    }


def low_candidates(_: Curve, merged: Fields) -> tuple[Value, Value]:
    return merged["low"] + merged["plain_excess"], merged["low"] + merged["reduced_excess"]
