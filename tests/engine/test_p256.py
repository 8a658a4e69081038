"""P-256's ROM on the sequencer model and on the RTL, where its own formulas have special cases."""

import k1core
import pytest

from bluespec.microcode import isa
from bluespec.microcode.image import read_image
from bluespec.microcode.table import comb_offset
from bluespec.regmap import OPERANDS, OUTCOMES, offered
from extracted.curves import P256
from tests import p256
from tests.engine.test_microcode import run, signature
from tests.p256 import N, P
from tests.reference import x_of, y_of
from tests.strategies import TOP

G = p256.public_key(1)


@pytest.fixture(scope="module")
def image():
    return read_image(P256)


# Sums that start at infinity or add it, last additions that come nearest to a doubling, a carry
# from one half of the scalar into the other, and teeth that are all alike.
AWKWARD_SCALARS = [
    *(sign * k % N for k in (1, 15, 16, 17, 30, 32, 34) for sign in (1, -1)),
    *(2**130 - isa.WINDOW_OFFSET + step for step in (-1, 0)),
    *(2**130, 2**255),
    *((bits - comb_offset(P256)) % N for bits in (0, TOP // 15)),
]


@pytest.mark.parametrize("k", AWKWARD_SCALARS, ids=range(len(AWKWARD_SCALARS)))
def test_awkward_scalars_on_the_model_and_the_rtl(image, k):
    public = p256.public_key(k)
    exchanged = run(image, "EXCHANGE", k, POINT_X=x_of(G), POINT_Y=y_of(G))
    assert exchanged.results == {0: x_of(public)}
    with k1core.open("sim") as core, core.load_key(k.to_bytes(32), curve="P-256") as key:
        assert (key.public_key, key.exchange(G)) == (public, public[1:33])


@pytest.mark.parametrize("command", [x.name for x in offered(P256) if x.entry])
@pytest.mark.parametrize("fill", [0, P, TOP], ids=["0", "p", "ones"])
def test_no_input_leaves_the_proved_bounds_and_all_is_wiped(image, command, fill):
    model = run(image, command, N - 1, **dict.fromkeys(OPERANDS, fill))
    assert model.registers == image.registers


@pytest.mark.parametrize("s", [1, N // 2 + 1, N - 1], ids=["1", "high", "n-1"])
def test_s_is_left_as_it_is(image, s):
    d, k = 5, 7
    point = p256.public_key(k)
    made = run(image, "SIGN", d, nonce=k, DIGEST=(s * k - x_of(point) * d) % N)
    assert signature(made) == (x_of(point), s, y_of(point) % 2)


@pytest.mark.parametrize("command", ["SIGN", "SIGN_AGAIN"])
def test_a_nonce_of_n_is_an_error(image, command):
    assert run(image, command, 5, nonce=N, DIGEST=7).outcome == OUTCOMES["BAD_NONCE"]


@pytest.mark.parametrize(
    ("command", "limit"), [("SIGN_WITH_ENTROPY", 3996), ("EXCHANGE", 19996), ("VERIFY", 21996)]
)
def test_a_command_keeps_to_its_cycles(image, command, limit):
    assert run(image, command).cycle <= limit
