"""Numbers that favour the edges of carries, reductions and windowed multiplication."""

from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from tests import reference
from tests.reference import N, P

set_hypothesis_home_dir(Path(__file__).parents[1] / "build/cache/hypothesis")

TOP = 2**256 - 1
# A cube root of one modulo n: multiplying by it keeps y and changes x.
LAMBDA = next(root for base in range(2, 9) if (root := pow(base, (N - 1) // 3, N)) != 1)
NIBBLE_PATTERNS = [int(pair * 32, 16) for pair in ("11", "77", "88", "99", "0f", "f0", "55", "aa")]
EDGE_KEYS = [
    *(1, 2, 3, 15, 16, 17, N - 1, N - 2, N - 16, N // 2, N // 2 + 1, 2**128 - 1, 2**128, 2**255),
    *(2**255 - 1, 2**256 - N, LAMBDA, N - LAMBDA, *NIBBLE_PATTERNS),
]
EDGE_DIGESTS = [0, 1, N - 1, N, N + 1, P - 1, P, 2**255, TOP]


def examples(count):
    """The same examples on every run. Shrinking would cost thousands of simulated operations."""
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=(Phase.explicit, Phase.generate),
    )


def _from_limbs(width):
    ones = 2**width - 1
    limb = st.sampled_from([0, 1, ones // 2, ones // 2 + 1, ones - 1, ones])
    count = -(-256 // width)
    return st.lists(limb, min_size=count, max_size=count).map(
        lambda limbs: sum(value << width * index for index, value in enumerate(limbs)) & TOP
    )


numbers = st.one_of(
    st.binary(min_size=32, max_size=32).map(int.from_bytes),
    st.sampled_from([4, 17, 24, 32, 64]).flatmap(_from_limbs),
    st.builds(
        lambda edge, offset: (edge + offset) & TOP,
        st.sampled_from([0, N // 2, N, P, P - N]) | st.integers(1, 255).map(lambda bit: 1 << bit),
        st.integers(-17, 17),
    ),
)
scalars = numbers.map(lambda number: number % N or 1)


def point_near(x, odd=False):
    """The first point of the curve from this x on."""
    while not (found := reference.lift(x % P, odd)):
        x += 1
    return found


points = st.builds(point_near, numbers, st.booleans()) | scalars.map(reference.public_key)
