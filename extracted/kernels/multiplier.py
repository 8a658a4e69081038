"""The multiplier: a 256x256-bit product in four passes over 44 DSP tiles, then its reduction.

With `raw` clear the result is a * b mod p, for any 256-bit a and b. With `raw` set it is one half
of the integer product, the upper one if `upper` is set; other moduli are built on that.
"""

from extracted.curve import BITS, P
from extracted.kernels.pipeline import (
    CLEARED,
    REQUEST,
    Step,
    Unit,
    feedback_stage,
    next_step,
    numbered,
    series,
    stage,
)
from extracted.kernels.values import (
    ZERO,
    Fields,
    Record,
    Value,
    balanced_sum,
    column_sums,
    constant,
    join,
    limbs,
    select,
    split,
    weighted_sum,
)

# A DSP48E1 multiplies 25 by 18 bits, signed.
TILE_A, TILE_B = 24, 17
PASSES = 4
PASS_BITS = BITS // PASSES
TILES_PER_ROW = -(-PASS_BITS // TILE_B)

# Three levels of adders fit a 10 ns cycle at this width, and one level at HALF.
COLUMN = 32
HALF = BITS // 2
COLUMNS_PER_PASS = PASS_BITS // COLUMN

# 2^256 = FOLD = 2^COLUMN + FOLD_LOW (mod p): a shift by one column, and one narrow product.
FOLD = 2**BITS - P
FOLD_LOW = FOLD - 2**COLUMN
assert 0 < FOLD_LOW < 2**TILE_B


def _mode(fields: Fields) -> Fields:
    return {"raw": fields["raw"], "upper": fields["upper"]}


def mul_advance(operands: Fields) -> Fields:
    """Bring the next word of b to the bottom."""
    return {**operands, "b": split(operands["b"], PASS_BITS)[1]}


def mul_tiles(operands: Fields) -> Fields:
    """Multiply each limb of a by each limb of b's lowest word, one DSP apiece."""
    b_limbs = limbs(split(operands["b"], PASS_BITS)[0], TILE_B)
    tiles = [a * b for a in limbs(operands["a"], TILE_A) for b in b_limbs]
    return {**numbered("tile", tiles), **_mode(operands)}


def mul_columns(tiles: Fields) -> Fields:
    """Sum one pass's tiles in columns."""
    terms = [
        (TILE_A * (i // TILES_PER_ROW) + TILE_B * (i % TILES_PER_ROW), tile)
        for i, tile in enumerate(series(tiles, "tile"))
    ]
    return {**numbered("column", column_sums(terms, COLUMN)), **_mode(tiles)}


def mul_accumulate(total: Fields, columns: Fields) -> Fields:
    """Add a pass to the running total, whose lowest word has left for mul_retire."""
    carried = series(total, "column")[COLUMNS_PER_PASS:]
    sums = [
        column + carried[i] if i < len(carried) else column
        for i, column in enumerate(series(columns, "column"))
    ]
    return {**numbered("column", sums), **_mode(columns)}


def mul_retire(lower: Fields, total: Fields) -> Fields:
    """Resolve the carries of the total's lowest word and shift it into the lower half."""
    leaving = series(total, "column")[:COLUMNS_PER_PASS]
    terms = [(0, lower["carry"]), *((COLUMN * i, column) for i, column in enumerate(leaving))]
    word, carry = split(weighted_sum(terms), PASS_BITS)
    words = [*series(lower, "word")[1:], word]
    return {**numbered("word", words), "carry": carry}


def mul_fold(total: Fields) -> Fields:
    """Multiply the upper half's columns by FOLD_LOW, and line them up for mul_gather."""
    upper = series(total, "column")[COLUMNS_PER_PASS:]
    raw = total["raw"]
    factor = select(raw, ZERO, constant(FOLD_LOW))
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


def mul_gather(lower: Fields, folded: Fields) -> Fields:
    """Add the folded upper half to the lower half, in columns.

    The top column, moved up one place, stands at 2^256 again: `wrapped` folds it a second time,
    reusing its products. That leaves a few bits above 2^256, which mul_merge folds.
    """
    drop, carry = folded["drop_lower"], lower["carry"]
    base = [limb for word in series(lower, "word") for limb in limbs(word, COLUMN)]
    base[-1] = join(base[-1], select(folded["raw"], ZERO, carry), COLUMN)
    base = [select(drop, carry if i == 0 else ZERO, limb) for i, limb in enumerate(base)]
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


def mul_merge(gathered: Fields) -> Fields:
    """Merge the columns into two halves, and fold what stands above 2^256.

    Both candidates for the result are those halves plus a multiple of FOLD: v, which is below 2p,
    and v + FOLD = v - p + 2^256.
    """
    columns = series(gathered, "column")
    middle = len(columns) // 2
    columns[middle - 1], crossing = split(columns[middle - 1], COLUMN)
    columns[-1], overflow = split(columns[-1], COLUMN)
    overflow = select(gathered["raw"], ZERO, overflow)

    def placed(half: list[Value]) -> list[tuple[int, Value]]:
        return [(COLUMN * i, column) for i, column in enumerate(half)]

    def times_fold(small: Value) -> Value:
        return join(small * constant(FOLD_LOW), small, COLUMN)

    return {
        "low": weighted_sum(placed(columns[:middle])),
        "high": weighted_sum([*placed(columns[middle:]), (0, crossing)]),
        "plain_excess": times_fold(overflow),
        "reduced_excess": times_fold(overflow + constant(1)),
        "raw": gathered["raw"],
    }


def mul_finish_low(merged: Fields) -> Fields:
    """The low halves of both candidates."""
    plain, plain_carry = split(merged["low"] + merged["plain_excess"], HALF)
    reduced, reduced_carry = split(merged["low"] + merged["reduced_excess"], HALF)
    return {
        "plain": plain,
        "plain_carry": plain_carry,
        "reduced": reduced,
        "reduced_carry": reduced_carry,
        "high": merged["high"],
        "raw": merged["raw"],
    }


def mul_finish_high(halves: Fields) -> Fields:
    """Their high halves. v + FOLD reaches 2^256 exactly when v is p or more."""
    plain, _ = split(halves["high"] + halves["plain_carry"], HALF)
    reduced, above = split(halves["high"] + halves["reduced_carry"], HALF)
    return {
        "plain": join(halves["plain"], plain, HALF),
        "reduced": join(halves["reduced"], reduced, HALF),
        "take_reduced": select(halves["raw"], ZERO, split(above, 1)[0]),
    }


def mul_choose(candidates: Fields) -> Fields:
    """Take the canonical candidate."""
    return {"value": select(candidates["take_reduced"], candidates["reduced"], candidates["plain"])}


def _multiplier() -> Unit:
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
    folded = next_step("folded", mul_fold, "mul_folded", last_total)
    gathered = next_step("gathered", mul_gather, "mul_gathered", last_lower, folded)
    merged = next_step("merged", mul_merge, "mul_merged", gathered)
    halves = next_step("halves", mul_finish_low, "mul_halves", merged)
    candidates = next_step("candidates", mul_finish_high, "mul_candidates", halves)
    chosen = next_step("chosen", mul_choose, "mul_response", candidates)
    steps += [folded, gathered, merged, halves, candidates, chosen]
    return Unit("multiplier", request, PASSES, tuple(steps))


MULTIPLIER = _multiplier()
