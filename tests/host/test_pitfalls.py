"""Kinds of fault that other signers have shipped, each with its right result."""

from dataclasses import astuple

import k1core
import pytest
from k1core import Signature

from tests import reference
from tests.reference import G, N, P, point, to_bytes, x_of, y_of
from tests.strategies import TOP, point_near

ONE = to_bytes(1)
SMALL_X = reference.lift(1)
# y = 1 gives x^3 = -6, and since p = 7 (mod 9) this power is a cube root.
SMALL_Y = point(pow(-6, (P + 2) // 9, P), 1)
BAD_POINTS = {
    "(1, 1)": point(1, 1),
    "(0, 0)": point(0, 0),
    "x = p + 1": point(P + 1, y_of(SMALL_X)),
    "y = p + 1": point(x_of(SMALL_Y), P + 1),
    "(p, p)": point(P, P),
    "all ones": point(TOP, TOP),
    "y off by one": point(x_of(G), y_of(G) + 1),
}


@pytest.fixture
def key(core):
    with core.load_key(ONE) as loaded:
        yield loaded


def test_digest_is_reduced_before_rfc_6979(key):
    assert f"{key.sign(to_bytes(TOP)).r:064x}".startswith("7cb38cc5712e9e11")


@pytest.mark.parametrize(
    ("name", "digest", "z"),
    [
        ("sha512", bytes(3) + bytes(range(1, 62)), int.from_bytes(bytes(range(1, 30)))),
        ("SHA384", b"\xff" * 32 + b"\x01" * 16, TOP),
        ("sha1", b"\xa5" * 20, int("a5" * 20, 16)),
        ("sha3_256", to_bytes(7), 7),
    ],
    ids=["64", "48", "20", "32"],
)
def test_digests_of_other_lengths(core, key, name, digest, z):
    signature = key.sign(digest, hash=name)
    assert astuple(signature) == reference.sign(1, z)
    assert core.verify(G, digest, signature, hash=name)


@pytest.mark.parametrize("z", [0, 1])
@pytest.mark.parametrize(("r", "s"), [(0, 0), (0, 1), (x_of(G), 0), (N, 1), (x_of(G), N), (N, N)])
def test_zero_is_not_valid(core, z, r, s):
    assert core.verify(G, to_bytes(z), Signature(r, s)) is False


def test_r_and_s_are_not_reduced_into_range(core):
    public = reference.recover(9, 1, 2, 0)
    assert core.verify(public, to_bytes(9), Signature(1, 2))
    for excess in (N, -N, 2**256, -(2**256)):
        assert core.verify(public, to_bytes(9), Signature(1 + excess, 2)) is False
        assert core.verify(public, to_bytes(9), Signature(1, 2 + excess)) is False


@pytest.mark.parametrize("bad", BAD_POINTS.values(), ids=BAD_POINTS)
def test_the_core_refuses_a_bad_point_and_then_works(core, key, bad):
    signature = key.sign(ONE)
    signing_cycles = core.last_cycles
    with pytest.raises(k1core.BadKeyError, match="not a point"):
        key.exchange(bad)
    assert core.last_cycles != signing_cycles  # So the refusal was the core's.
    for tried in (signature, Signature(0, -1)):
        with pytest.raises(k1core.BadKeyError, match="not a point"):
            core.verify(bad, ONE, tried)
    assert core.verify(G, ONE, signature)


@pytest.mark.parametrize("good", [SMALL_X, SMALL_Y], ids=["x = 1", "y = 1"])
def test_the_reduced_coordinates_are_accepted_and_keep_their_zeros(key, good):
    assert key.exchange(good) == good[1:33]


def test_a_sum_at_infinity_is_not_valid(core):
    assert core.verify(G, to_bytes(N - 1), Signature(1, 1)) is False


@pytest.mark.parametrize("start", [N + 1, P - 9], ids=["just above n", "just below p"])
def test_r_from_an_x_of_at_least_n(core, start):
    r = x_of(point_near(start)) - N
    public = reference.recover(3, r, 4, 2)
    assert core.verify(public, to_bytes(3), Signature(r, 4))
    assert not core.verify(public, to_bytes(3), Signature(r + N, 4))


@pytest.mark.parametrize("modulus", [P, 2**256], ids=["p", "2^256"])
def test_r_plus_n_does_not_wrap(core, modulus):
    """R.x is 1, and r + n is 1 only after wrapping."""
    r = modulus + 1 - N
    # Verification depends only on z/s and r/s, so scaling all three keeps R.
    public = reference.recover(3, 1, 4, 0)
    assert core.verify(public, to_bytes(3), Signature(1, 4))
    assert not core.verify(public, to_bytes(3 * r % N), Signature(r, 4 * r % N))


def test_low_s_flips_the_recovery_id(key):
    signature = key.sign(ONE)
    assert signature.recovery_id == 1
    assert reference.recover(1, *astuple(signature)) == G


def test_short_der_integers(core):
    k = (N + 1) // 2
    r = x_of(reference.public_key(k))
    signature = Signature(r, (1 + r) * pow(k, -1, N) % N)
    der = signature.to_der()
    assert der[2:4] == bytes([2, 21])
    assert Signature.from_der(der) == signature
    assert core.verify(G, ONE, Signature.from_der(der))


@pytest.mark.parametrize(
    "der",
    [
        "3007 02020001 020101",  # A padded integer
        "308106 020101 020101",  # A long length
        "3080 020101 020101 0000",  # An indefinite length
        "3006 020181 020101",  # A negative integer
        "3005 0200 020101",  # An empty integer
        "3006 020101 020101 00",  # Something after it
        "3009 020101 020101 020101",
        "3006 020101 0201",
        "",
    ],
)
def test_der_that_is_not_minimal_is_refused(der):
    assert Signature.from_der(bytes.fromhex("3006 020101 020101")) == Signature(1, 1)
    with pytest.raises(k1core.InputError, match="DER"):
        Signature.from_der(bytes.fromhex(der))


def test_a_public_key_keeps_its_leading_zeros(core):
    with core.load_key(to_bytes((N + 1) // 2)) as key:
        assert len(key.public_key) == 65
        assert key.public_key.startswith(b"\x04" + bytes(11))
