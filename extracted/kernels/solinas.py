"""The multiplier's reduction for a p that is a short sum of powers of 2^COLUMN (Solinas, 1999).

Modulo such a p, each column of a product's upper half is a few small multiples of lower places.
Values have no sign, so a column is subtracted by adding its complement, and constants make up for
that.
"""

from collections import Counter
from itertools import combinations

from extracted.curves import BITS, Curve
from extracted.kernels.pipeline import numbered, series
from extracted.kernels.product import COLUMN, HALF, halves_of, lower_columns, upper_columns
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

COLUMNS = BITS // COLUMN
# The bits that the top column may have above 2^256.
OVERFLOW_BITS = 12

# Values, each with a sign. One that is wanted twice is first moved up a bit.
type Terms = list[tuple[Value, int]]


def _places(curve: Curve, column: int) -> list[int]:
    """Small numbers, one for each place, that stand for the upper half's column of this number."""
    rest, fold = 2**BITS - curve.p, []
    for _ in range(COLUMNS):
        fold.append((rest + 2 ** (COLUMN - 1)) % 2**COLUMN - 2 ** (COLUMN - 1))
        rest = rest - fold[-1] >> COLUMN
    assert rest == 0 and {*fold} <= {-1, 0, 1}
    places = fold
    for _ in range(column):
        *lower, top = places
        places = [below + top * times for below, times in zip([0, *lower], fold, strict=True)]
    return places


def _with_shared_sums(rows: list[Counter[Value]]) -> list[Counter[Value]]:
    """Two columns that several rows take with one sign are added once. That is one level deep."""
    columns = list(dict.fromkeys(column for row in rows for column in row))

    def uses(row: Counter[Value], pair: tuple[Value, Value]) -> int:
        first, second = (row[column] for column in pair)
        return min(first, second, key=abs) if first * second > 0 else 0

    def users(pair: tuple[Value, Value]) -> int:
        return sum(uses(row, pair) != 0 for row in rows)

    while users(pair := max(combinations(columns, 2), key=users)) > 1:
        shared = pair[0] + pair[1]
        for row in rows:
            row[shared] = times = uses(row, pair)
            row.subtract(dict.fromkeys(pair, times))
    return rows


def _terms(row: Counter[Value]) -> Terms:
    return [
        (join(ZERO, value, bit), 1 if times > 0 else -1)
        for value, times in row.items()
        for bit in range(abs(times).bit_length())
        if abs(times) >> bit & 1
    ]


def mul_fold(curve: Curve, total: Fields) -> Fields:
    """Sum what the upper half adds to each place."""
    upper, raw = upper_columns(total), total["raw"]
    assert len(upper) == COLUMNS
    by_column = [_places(curve, i) for i in range(COLUMNS)]
    rows = [Counter(dict(zip(upper, row, strict=True))) for row in zip(*by_column, strict=True)]
    sums, surplus = [], 0
    for place, terms in enumerate(map(_terms, _with_shared_sums(rows))):
        added, taken = (balanced_sum([x for x, y in terms if y == sign]) for sign in (1, -1))
        sums.append(added + ~taken)
        surplus += (~taken).maximum << COLUMN * place
    # mul_gather complements the overflow too.
    surplus += sum(
        2**OVERFLOW_BITS - 1 << COLUMN * place
        for place, times in enumerate(_places(curve, 0))
        if times < 0
    )
    biases = [(-surplus % curve.p >> COLUMN * place) % 2**COLUMN for place in range(COLUMNS)]
    # Raw, each column stays or is dropped.
    row = [
        select(raw, select(total["upper"], column, ZERO), folded + constant(bias))
        for column, folded, bias in zip(upper, sums, biases, strict=True)
    ]
    return {**numbered("row", row), "raw": raw, "drop_lower": select(raw, total["upper"], ZERO)}


def mul_gather(curve: Curve, lower: Fields, folded: Fields) -> Fields:
    """Add those sums to the lower half, and fold what the top column then has above 2^256."""
    raw = folded["raw"]
    terms = zip(lower_columns(lower, folded), series(folded, "row"), strict=True)
    columns = [limb + row for limb, row in terms]
    columns[-1], overflow = split(columns[-1], COLUMN)
    assert overflow.width <= OVERFLOW_BITS
    spare_ones = constant(2 ** (OVERFLOW_BITS - overflow.width) - 1)
    complement = join(~overflow, spare_ones, overflow.width) if spare_ones.maximum else ~overflow
    signed = {1: select(raw, ZERO, overflow), -1: select(raw, ZERO, complement)}
    for place, times in enumerate(_places(curve, 0)):
        if times:
            columns[place] += signed[times]
    return {**numbered("column", columns), "raw": raw}


def mul_merge(_: Curve, gathered: Fields) -> Fields:
    """Merge the columns into two halves."""
    return {**halves_of(series(gathered, "column")), "raw": gathered["raw"]}


def low_candidates(curve: Curve, merged: Fields) -> tuple[Value, Value]:
    return merged["low"], merged["low"] + constant((2**BITS - curve.p) % 2**HALF)
