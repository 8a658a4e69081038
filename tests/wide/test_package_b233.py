"""The B-233 core through the package, against OpenSSL and on cases built from the mathematics."""

import hashlib
import itertools
import random
from pathlib import Path

import k1core
import pytest
from k1core import BadKeyError, Signature

from tests.host.registers import R
from tests.wide.binary_curve import b233
from tests.wide.package import DIGEST, MESSAGE, signature_of
from tests.wide.raw import WideBus

NAME, SIZE = "B-233", 30
CURVE = b233()
N = CURVE.n
D = int.from_bytes(DIGEST) % N
POINT = X, Y = CURVE.times(D)
PUBLIC = CURVE.encoded(POINT)
OF_ORDER_TWO = CURVE.point_at(0)
EDGE_KEYS = (1, 2, 3, 2**231, 2**232 - 1, 2**232, N // 2, N // 2 + 1, N - 2, N - 1, D)


@pytest.fixture(scope="module")
def core():
    with k1core.open("sim:b233") as opened:
        yield opened


def load(core, d, **options):
    return core.load_key(d.to_bytes(SIZE), curve=NAME, **options)


def digest_of(z):
    return (z << 256 - N.bit_length()).to_bytes(32)


def verifies(core, z, r, s, public=PUBLIC):
    return core.verify(public, digest_of(z), Signature(r, s), curve=NAME)


def signature(d, digest, entropy=None):
    made = signature_of(CURVE.sign(d, digest, entropy))
    return Signature(made.r, made.s)


@pytest.mark.parametrize(("name", "hash_name"), [(NAME, "sha1"), ("sect233r1", "sha512")])
def test_each_operation_agrees_with_openssl(core, files, openssl, name, hash_name):
    for party in ("ours", "theirs"):
        openssl(f"genpkey -algorithm EC -pkeyopt group:{name} -out {party} -outpubkey {party}.pub")
    short = openssl("ec -in theirs -pubout -conv_form compressed -outform DER")[-SIZE - 1 :]
    digest = hashlib.new(hash_name, MESSAGE).digest()
    for checked in (False, True):
        with core.load_key(k1core.read_private_key("ours"), curve=name, checked=checked) as key:
            assert (key.curve, key.public_key) == (NAME, k1core.read_public_key("ours.pub"))
            shared = openssl("pkeyutl -derive -inkey ours -peerkey theirs.pub")
            assert key.exchange(short) == key.exchange(k1core.read_public_key("theirs.pub"))
            assert key.exchange(short) == shared
            deterministic = openssl("dgst -sha256 -sign ours -sigopt nonce-type:1 message")
            assert key.sign(DIGEST).to_der() == deterministic
            Path("sig").write_bytes(key.sign(digest, hash=hash_name, entropy=DIGEST).to_der())
        openssl(f"dgst -{hash_name} -verify ours.pub -signature sig message")
    theirs = Signature.from_der(openssl(f"dgst -{hash_name} -sign theirs message"))
    assert core.verify(short, digest, theirs, curve=name, hash=hash_name)
    negated = bytes([short[0] ^ 1]) + short[1:]
    assert not core.verify(negated, digest, theirs, curve=name, hash=hash_name)


def test_multiples_meet_their_limit_in_a_time_that_tells_nothing(core):
    counts = set()
    for d in EDGE_KEYS:
        with load(core, d) as key:
            loading, own = core.last_cycles, CURVE.public_key(d)
            assert key.public_key == own
            multiplying = core.last_cycles
            for peer, other in ((PUBLIC, D), (own, d)):
                assert key.exchange(peer) == CURVE.shared(d, other)
                counts.add((loading, multiplying, core.last_cycles))
    assert len(counts) == 1 and max(counts.pop()) <= 10_000


def test_a_signature_s_time_tells_nothing_of_the_key_or_of_rejected_nonces(core):
    def rejected(d, digest):
        return next(i for i, k in enumerate(CURVE.candidates(d, digest)) if 0 < k < N)

    digests = [digest_of(z) for z in range(2000)]
    unlucky = max(digests, key=lambda digest: rejected(D, digest))
    cases = [(D, unlucky), (1, digest_of(0)), (2, digest_of(N)), (N - 2, b"\xff" * 32)]
    cases += [(N - 1, next(x for x in digests if rejected(N - 1, x) == count)) for count in (0, 1)]
    assert rejected(D, unlucky) >= 10
    counts = {False: set(), True: set()}
    for d, digest in cases:
        wanted = signature(d, digest)
        for checked, seen in counts.items():
            with load(core, d, checked=checked) as key:
                assert key.sign(digest) == wanted
                seen.add(core.last_cycles)
    (once,), (twice,) = counts.values()
    assert 1.9 * once < twice < 2.1 * once
    with load(core, D) as key:
        assert key.sign(DIGEST, entropy=unlucky) == signature(D, DIGEST, unlucky)


def assert_refused(core, point, cause="not a point on the curve B-233"):
    with load(core, 3) as key, pytest.raises(BadKeyError, match=cause):
        key.exchange(point)
    with pytest.raises(BadKeyError, match=cause):
        core.verify(point, DIGEST, Signature(1, 1), curve=NAME)


def test_points_off_the_curve_are_refused(core):
    without_y = [(x, Y) for x in range(1, 12) if not CURVE.point_at(x)]
    assert without_y
    for point in ((X, Y ^ 1), (X ^ 2, Y), (X, Y ^ 2**232), (Y, X), (0, 0), (X, 0), *without_y):
        assert not CURVE.has(*point)
        assert_refused(core, CURVE.encoded(point))
    assert_refused(core, b"\2" + without_y[0][0].to_bytes(SIZE))
    for malformed in (b"\0", PUBLIC[:-1], b"\4" + X.to_bytes(32) + Y.to_bytes(32)):
        assert_refused(core, malformed, "61 bytes")


def test_coordinates_of_more_than_233_bits_are_refused(core):
    """Each is the good coordinate once it is reduced, or once it is cut short."""
    for excess in (CURVE.p, CURVE.p << 6, 2**233, 2**239):
        assert_refused(core, CURVE.encoded((X ^ excess, Y)))
        assert_refused(core, CURVE.encoded((X, Y ^ excess)))
        assert_refused(core, b"\2" + (X ^ excess).to_bytes(SIZE))


def test_points_outside_the_subgroup_are_refused(core):
    assert CURVE.has(*OF_ORDER_TWO) and not CURVE.add(OF_ORDER_TWO, OF_ORDER_TWO)
    assert CURVE.multiple(N, CURVE.add(POINT, OF_ORDER_TWO)) == OF_ORDER_TWO
    inside, kinds = None, set()
    for _ in range(12):
        outside = CURVE.add(inside, OF_ORDER_TWO)
        assert_refused(core, CURVE.encoded(outside), "outside its subgroup")
        assert_refused(core, b"\2" + outside[0].to_bytes(SIZE), "outside its subgroup")
        kinds.add(outside[0] % 2)
        inside = CURVE.add(inside, POINT)
    assert kinds == {0, 1}  # The core's test is the sum of two bits, of which this is one.


@pytest.mark.parametrize("start", [1, 2**159, N + 1, 2**233 - 40], ids=["1", "t", "n", "top"])
def test_a_point_with_an_extreme_x_as_the_peer_and_as_the_nonce_s(core, start):
    points = filter(None, map(CURVE.point_at, itertools.count(start)))
    point = next(x for x in points if not CURVE.multiple(N, x))
    with load(core, D) as key:
        assert int.from_bytes(key.exchange(CURVE.encoded(point))) == CURVE.multiple(D, point)[0]
    # With s = r, the sum is z / r times the generator, plus the public key.
    r = point[0] % N
    public = CURVE.encoded(CURVE.add(point, CURVE.times(N - 5)))
    assert verifies(core, 5 * r % N, r, r, public)
    assert not verifies(core, 5 * r % N, r + N, r, public)


def signed_with(u1, u2, r):
    """The z, r and s for which a verifier computes those two scalars."""
    s = r * pow(u2, -1, N) % N
    return u1 * s % N, r, s


def test_verification_with_extreme_scalars(core):
    counts = set()
    for u1, u2 in itertools.product((0, 1, N - 1), (1, 2, N - 1)):
        r = CURVE.times((u1 + u2 * D) % N)[0] % N
        for claimed in (r, r ^ 1):
            assert verifies(core, *signed_with(u1, u2, claimed)) == (claimed == r)
            counts.add(core.last_cycles)
        if not u1:
            assert verifies(core, N, *signed_with(0, u2, r)[1:])
    assert len(counts) == 1


@pytest.mark.parametrize("u1", [1, N - 1, D // 3], ids=["1", "n-1", "other"])
def test_verification_that_doubles_or_reaches_infinity(core, u1):
    u2 = u1 * pow(D, -1, N) % N
    single, double = (CURVE.times(k * u1 % N)[0] % N for k in (1, 2))
    for r in (double, single, 1):
        assert verifies(core, *signed_with(u1, u2, r)) == (r == double)
        assert not verifies(core, *signed_with(u1, N - u2, r))


def test_r_and_s_must_be_in_range(core):
    good, z = signature(D, DIGEST), CURVE.bits2int(DIGEST)
    assert verifies(core, z, good.r, good.s) and verifies(core, z, good.r, N - good.s)
    for r, s in ((0, 0), (N, N), (good.r + N, good.s + N), (good.r + 2**239, good.s + 2**239)):
        assert not verifies(core, z, r, good.s) and not verifies(core, z, good.r, s)
    assert not verifies(core, z, good.r + 2**240, good.s) and not verifies(core, z, good.r, -good.s)
    # The sum is at infinity, whose x the core takes for zero.
    assert not verifies(core, 0, 0, 1) and not verifies(core, 0, N, 1)
    low, high = (Signature(good.r, s) for s in sorted((good.s, N - good.s)))
    assert core.verify(PUBLIC, DIGEST, low, curve=NAME, strict=True)
    assert not core.verify(PUBLIC, DIGEST, high, curve=NAME, strict=True)


def test_keys_and_permissions_are_checked(core):
    for d in (0, N, N + 1, 2**233 + 1, 2**240 - 1):
        with pytest.raises(BadKeyError, match="out of range"):
            load(core, d)
    with pytest.raises(BadKeyError, match="B-233, a private key has 30 bytes, not 32"):
        core.load_key(DIGEST, curve=NAME)
    with load(core, 7, may_sign=False) as key, pytest.raises(k1core.NotPermittedError):
        key.sign(DIGEST)
    with load(core, 7, may_exchange=False) as key, pytest.raises(k1core.NotPermittedError):
        key.exchange(PUBLIC)


def test_an_aborted_command_releases_nothing_and_spoils_nothing(core):
    bus, drawing = WideBus(core._connection.transport), random.Random(233)
    made, shared = signature(3, DIGEST), CURVE.shared(3, D)
    with load(core, 3, checked=False) as key, load(core, N - 2) as other:
        for polls in (*range(100, 108), *drawing.sample(range(1500), 24)):
            bus.begin(
                "CURVE_EXCHANGE", other._copies[core._connection].handle.slot, POINT_X=X, POINT_Y=Y
            )
            for _ in range(polls):
                bus.read(R.REG_STATUS)
            bus.write(R.REG_CONTROL, R.CONTROL_ABORT_MASK)
            assert (bus.outcome(), bus.get(0)) == ("ABORTED", 0)
            assert key.exchange(PUBLIC) == shared
        assert key.sign(DIGEST) == made
