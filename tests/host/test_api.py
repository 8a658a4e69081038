"""The Python package: lifetimes, errors, threads and secrets."""

import copy
import gc
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import k1core
import pytest
from k1core import Signature, _secrets

from tests import reference
from tests.host.faults import FaultyTransport
from tests.host.registers import R
from tests.reference import G, N, to_bytes

D = int.from_bytes(b"a secret that is easy to spot...")
SECRET, DIGEST = to_bytes(D), to_bytes(2)
SIGNATURE = Signature(*reference.sign(D, 2))


@pytest.fixture
def core():
    with k1core.open("sim") as opened:
        yield opened


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_any_bytes_like_argument_works_and_is_left_unchanged(core, kind):
    secret = kind(SECRET)
    key = core.load_key(secret)
    assert secret == SECRET
    assert key.sign(kind(DIGEST)) == SIGNATURE
    assert core.verify(kind(key.public_key), kind(DIGEST), Signature(SIGNATURE.r, SIGNATURE.s))


@pytest.mark.parametrize("wrong", [32, SECRET.hex(), None])
def test_other_types_are_not_converted(core, wrong):
    key = core.load_key(SECRET)
    for operation in (core.load_key, key.sign, key.exchange, Signature.from_der):
        with pytest.raises(TypeError):
            operation(wrong)
    with pytest.raises(TypeError, match="from_der"):
        core.verify(G, DIGEST, wrong)


@pytest.mark.parametrize("d", [1, N - 1], ids=["even y", "odd y"])
def test_compressed_public_keys(core, d):
    compressed = reference.compress(reference.public_key(d))
    assert core.verify(compressed, DIGEST, Signature(*reference.sign(d, 2)))
    assert core.load_key(SECRET).exchange(compressed) == reference.public_key(D)[1:33]


@pytest.mark.parametrize(
    "public", [b"", b"\0", G[1:], G + b"\0", b"\x06" + G[1:], G[:33], b"\x02" + to_bytes(5)]
)
def test_malformed_public_keys(core, public):
    with pytest.raises(k1core.BadKeyError):
        core.verify(public, DIGEST, SIGNATURE)


@pytest.mark.parametrize("secret", [b"", SECRET[1:], SECRET + b"!", bytes(32), to_bytes(N)])
def test_bad_private_keys_take_no_slot(core, secret):
    with pytest.raises(k1core.BadKeyError):
        core.load_key(secret)
    assert core.info().free_slots == core.info().slots


def test_lengths_of_digest_and_entropy(core):
    key = core.load_key(SECRET)
    for digest in (b"", bytes(65)):
        with pytest.raises(k1core.InputError, match="hash the message"):
            key.sign(digest)
        with pytest.raises(k1core.InputError, match="hash the message"):
            core.verify(G, digest, SIGNATURE)
    for entropy in (b"", bytes(31), bytes(33)):
        with pytest.raises(k1core.InputError, match="entropy"):
            key.sign(DIGEST, entropy=entropy)


def test_slots_run_out_and_come_back(core):
    keys = [core.load_key(to_bytes(1 + slot)) for slot in range(core.info().slots)]
    assert core.info().free_slots == 0
    for needs_slot in (lambda: core.load_key(SECRET), core.self_test):
        with pytest.raises(k1core.NoFreeSlotError, match="erase a key"):
            needs_slot()
    keys[1].erase()
    assert core.load_key(SECRET).sign(DIGEST) == SIGNATURE
    assert keys[0].public_key == G


def test_permissions(core):
    signer = core.load_key(SECRET, may_exchange=False)
    exchanger = core.load_key(SECRET, may_sign=False)
    assert signer.sign(DIGEST) == SIGNATURE
    assert exchanger.exchange(G) == exchanger.public_key[1:33]
    with pytest.raises(k1core.NotPermittedError):
        signer.exchange(G)
    with pytest.raises(k1core.NotPermittedError):
        exchanger.sign(DIGEST)


def test_an_erased_key_cannot_reach_its_slot_s_next_key(core):
    with core.load_key(to_bytes(1)) as old:
        pass
    new = core.load_key(SECRET)
    for use in (lambda: old.public_key, lambda: old.sign(DIGEST), lambda: old.exchange(G)):
        with pytest.raises(k1core.ClosedError, match="erased"):
            use()
    old.erase()
    assert new.sign(DIGEST) == SIGNATURE


def test_nothing_works_after_closing(core):
    key = core.load_key(SECRET)
    core.close()
    core.close()
    key.erase()
    uses = [core.info, core.self_test, lambda: core.last_cycles, lambda: core.load_key(SECRET)]
    uses += [lambda: key.sign(DIGEST), lambda: core.verify(G, DIGEST, SIGNATURE)]
    for use in uses:
        with pytest.raises(k1core.ClosedError, match="closed"):
            use()


def test_a_core_lives_as_long_as_its_keys_and_then_erases_them(bus):
    transport = FaultyTransport(bus)
    key = k1core.Core("forgotten", transport).load_key(SECRET)
    gc.collect()
    assert key.sign(DIGEST) == SIGNATURE
    del key
    gc.collect()
    assert bus.read(R.REG_SLOTS) == 0


def test_handles_cannot_be_copied(core):
    for handle in (core, core.load_key(SECRET)):
        with pytest.raises(TypeError):
            copy.copy(handle)


def test_simulators_are_independent(core):
    with k1core.open("sim") as other:
        theirs, ours = other.load_key(to_bytes(1)), core.load_key(SECRET)
        assert theirs.public_key == G
    assert ours.sign(DIGEST) == SIGNATURE


@pytest.mark.parametrize("shared", [True, False], ids=["one core", "a core each"])
def test_threads(core, shared):
    def sign(d):
        with (core if shared else k1core.open("sim")).load_key(to_bytes(d)) as key:
            return astuple(key.sign(DIGEST))

    keys = range(1, 17)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sign, keys)) == [reference.sign(d, 2) for d in keys]


def test_device_names(monkeypatch):
    monkeypatch.setenv("K1CORE_DEVICE", "elsewhere")
    with pytest.raises(k1core.InputError, match="elsewhere"):
        k1core.open()
    monkeypatch.delenv("K1CORE_DEVICE")
    with k1core.open() as core:
        assert core.info().device == "sim"


def test_every_exception_is_an_error():
    exceptions = [getattr(k1core, name) for name in k1core.__all__ if name.endswith("Error")]
    assert all(issubclass(exception, k1core.Error) for exception in exceptions)


def test_secrets_stay_out_of_reprs_and_tracebacks(core, tmp_path):
    key = core.load_key(SECRET)
    (tmp_path / "key").write_text(SECRET.hex() + "0")
    shown = repr((core, key, vars(core), vars(key)))
    failures = [
        lambda: core.load_key(SECRET + b"!"),
        lambda: key.sign(b"", entropy=SECRET),
        lambda: k1core.read_private_key(tmp_path / "key"),
    ]
    for fail in failures:
        with pytest.raises(k1core.InputError) as caught:
            fail()
        report = traceback.TracebackException.from_exception(caught.value, capture_locals=True)
        del report.stack[0]  # This test's own frame
        shown += "".join(report.format())
    assert "easy to spot" not in shown
    assert SECRET.hex()[:16] not in shown


def test_the_copy_of_a_secret_is_wiped_even_after_an_exception():
    with pytest.raises(KeyError), _secrets.secret_buffer(SECRET) as buffer:
        assert buffer.raw == SECRET
        raise KeyError
    assert buffer.raw == bytes(32)
