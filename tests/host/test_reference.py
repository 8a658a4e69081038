"""The RTL equals libsecp256k1 bit for bit."""

from dataclasses import astuple

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from k1core import Signature

from tests import reference
from tests.reference import G, N, P, to_bytes, x_of
from tests.strategies import (
    EDGE_DIGESTS,
    EDGE_KEYS,
    LAMBDA,
    NIBBLE_PATTERNS,
    TOP,
    examples,
    numbers,
    point_near,
    points,
    scalars,
)

PEER = reference.public_key(NIBBLE_PATTERNS[0] // 7)


def check_signing(core, d, z, entropy=None):
    with core.load_key(to_bytes(d)) as key:
        assert astuple(key.sign(to_bytes(z), entropy=entropy)) == reference.sign(d, z, entropy)


def check_key(core, d, peer):
    with core.load_key(to_bytes(d)) as key:
        assert key.public_key == reference.public_key(d)
        assert key.exchange(peer) == reference.exchange(d, peer)


def verdict(core, public, z, r, s, strict=False):
    """The core's verdict, once it agrees with the reference."""
    valid = core.verify(public, to_bytes(z), Signature(r, s), strict=strict)
    assert valid is reference.verify(public, z, r, s, strict)
    return valid


def signature_with(d, u1, u2):
    """z, r and s whose verification under d computes u1*G + u2*Q."""
    r = x_of(reference.public_key((u1 + u2 * d) % N)) % N
    s = r * pow(u2, -1, N) % N
    return u1 * s % N, r, s


@pytest.mark.parametrize("d", EDGE_KEYS, ids=hex)
def test_edge_keys(core, d):
    check_key(core, d, PEER)
    check_signing(core, d, d)


@pytest.mark.parametrize("z", EDGE_DIGESTS, ids=hex)
@pytest.mark.parametrize("d", [1, N - 1], ids=["one", "minus-one"])
def test_edge_digests(core, d, z):
    check_signing(core, d, z)
    assert verdict(core, reference.public_key(d), z, *reference.sign(d, z)[:2])


@pytest.mark.parametrize("entropy", [0, 1, N, TOP], ids=hex)
def test_edge_entropy(core, entropy):
    check_signing(core, 1, TOP, to_bytes(entropy))


@examples(80)
@given(scalars, numbers, st.none() | numbers.map(to_bytes))
def test_signatures(core, d, z, entropy):
    check_signing(core, d, z, entropy)


@examples(50)
@given(scalars, points)
def test_public_keys_and_shared_secrets(core, d, peer):
    check_key(core, d, peer)


@pytest.mark.parametrize("x", [1, P - 4, N, 2**255], ids=hex)
def test_shared_secrets_at_edge_coordinates(core, x):
    for d in (1, N - 1, NIBBLE_PATTERNS[2]):
        check_key(core, d, point_near(x))


@examples(30)
@given(scalars, numbers, st.sampled_from("zrs"), st.integers(0, 255), st.booleans())
def test_one_changed_bit_spoils_a_signature(core, d, z, victim, bit, strict):
    r, s, _ = reference.sign(d, z)
    parts = {"z": z, "r": r, "s": s}
    assert verdict(core, reference.public_key(d), **parts, strict=strict)
    parts[victim] ^= 1 << bit
    assert not verdict(core, reference.public_key(d), **parts, strict=strict)


@examples(30)
@given(scalars, st.just(0) | scalars, scalars)
def test_verification_with_chosen_multipliers(core, d, u1, u2):
    assume((u1 + u2 * d) % N)
    assert verdict(core, reference.public_key(d), *signature_with(d, u1, u2))


@examples(30)
@given(points, numbers, scalars, st.booleans())
def test_verification_with_chosen_r_and_s(core, nonce_point, z, s, strict):
    overflow, r = divmod(x_of(nonce_point), N)
    public = r and reference.recover(z, r, s, 2 * overflow)
    assume(public)
    assert verdict(core, public, z, r, s, strict) is (not strict or s <= N // 2)


@pytest.mark.parametrize("d", [1, N - 1, 2, LAMBDA, NIBBLE_PATTERNS[3]], ids=hex)
@pytest.mark.parametrize("u2", [1, NIBBLE_PATTERNS[6]], ids=hex)
def test_verification_of_equal_and_opposite_halves(core, d, u2):
    public = reference.public_key(d)
    z, r, s = signature_with(d, u2 * d % N, u2)
    assert verdict(core, public, z, r, s)
    assert not verdict(core, public, N - z, r, s)  # u1*G = -u2*Q


@pytest.mark.parametrize("s", [1, N // 2, N // 2 + 1, N - 1], ids=hex)
def test_strictness_begins_just_above_half_the_order(core, s):
    public = reference.recover(5, x_of(G), s, 0)
    assert verdict(core, public, 5, x_of(G), s)
    assert verdict(core, public, 5, x_of(G), s, strict=True) is (s <= N // 2)
