"""The fixed-base table: k * G is the sum of one affine point from each row, with no doubling.

Row i holds (digit + 1) * 16^i * G, because infinity has no affine form. Row 0 also takes back the
sum of all those extra terms.
"""

from extracted.curve import BITS, G, N, P

DIGIT_BITS = 4
DIGITS = 2**DIGIT_BITS
ROWS = BITS // DIGIT_BITS
# A row is the x of every digit, then the y of every digit.
ROW_WORDS = 2 * DIGITS

type Affine = tuple[int, int]


def _add(p: Affine, q: Affine) -> Affine:
    """Raises ValueError if the sum is infinity."""
    rise, run = (3 * p[0] ** 2, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, P)
    x = (slope**2 - p[0] - q[0]) % P
    return x, (slope * (p[0] - x) - p[1]) % P


def _times_g(scalar: int) -> Affine:
    point = G
    for bit in f"{scalar % N:b}"[1:]:
        point = _add(point, point)
        if bit == "1":
            point = _add(point, G)
    return point


def fixed_base_table() -> list[int]:
    surplus = sum(DIGITS**row for row in range(ROWS))
    words: list[int] = []
    for row in range(ROWS):
        step = _times_g(DIGITS**row)
        points = [step if row else _times_g(1 - surplus)]
        while len(points) < DIGITS:
            points.append(_add(points[-1], step))
        words += [x for x, _ in points] + [y for _, y in points]
    return words
