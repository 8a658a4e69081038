"""BIP-340 and tweaks against the BIPs' vectors and libsecp256k1, with their permissions."""

import csv
import hashlib
import json
import random

import k1core
import pytest
from k1core import BadKeyError, DeviceError, InputError, NotPermittedError, Signature

from tests import reference, vectors
from tests.host.faults import FaultyTransport
from tests.host.registers import R
from tests.reference import N, P, to_bytes, x_of, y_of

MESSAGE, AUX = hashlib.sha256(b"a message").digest(), hashlib.sha256(b"aux").digest()
KEYS = [1, 2, N - 1, N - 2, 2**255, *(random.Random(x).randrange(1, N) for x in range(3))]
NUMBERS = [0, 1, N - 1, N, P, 2**256 - 1, 2**255, int.from_bytes(MESSAGE)]
EVEN, ODD = 1, N - 1


def x_only(d):
    return reference.public_key(d)[1:33]


def challenge(r, x, message):
    tag = hashlib.sha256(b"BIP0340/challenge").digest()
    return int.from_bytes(hashlib.sha256(2 * tag + r + x + message).digest()) % N


@pytest.mark.parametrize(("d", "number"), list(zip(KEYS, NUMBERS, strict=True)))
def test_signatures_are_libsecp256k1_s(core, d, number):
    message, aux = to_bytes(number), to_bytes(NUMBERS[d % len(NUMBERS)])
    with core.load_key(to_bytes(d), checked=bool(d % 2)) as key:
        made = key.sign_schnorr(message, aux)
    assert made == reference.sign_schnorr(d, message, aux)
    assert core.verify_schnorr(x_only(d), message, made)
    assert not core.verify_schnorr(x_only(d), to_bytes(number ^ 1), made)


def test_aux_is_random_unless_given(core):
    with core.load_key(to_bytes(3)) as key:
        made = {key.sign_schnorr(MESSAGE) for _ in range(2)}
    assert [reference.verify_schnorr(x_only(3), MESSAGE, x) for x in made] == [True, True]


def test_signatures_built_to_fail_one_check_each(core):
    x = x_only(EVEN)

    def signature(r, k):
        """Its point R is k G."""
        return r + to_bytes((k + challenge(r, x, MESSAGE) * EVEN) % N)

    assert y_of(reference.public_key(EVEN)) % 2 == 0
    good = signature(x, EVEN)
    cases = {
        "the same point as the key": (x, good, True),
        "an odd y": (x, signature(x, ODD), False),
        "infinity, with r = 0": (x, signature(bytes(32), 0), False),
        "infinity, with r = 1": (x, signature(to_bytes(1), 0), False),
        "r = p": (x, to_bytes(P) + good[32:], False),
        "s = n": (x, good[:32] + to_bytes(N), False),
        "an x with no point": (to_bytes(5), good, False),
        "an x above p": (to_bytes(P + 1), good, False),
    }
    assert not reference.lift(5) and reference.lift(1)
    for name, (key, made, valid) in cases.items():
        assert reference.verify_schnorr(key, MESSAGE, made) == valid, name
        assert core.verify_schnorr(key, MESSAGE, made) == valid, name


@pytest.mark.parametrize("length", [0, 31, 33, 64])
def test_other_lengths_are_refused(core, length):
    wrong, signature = bytes(length), bytes(64)
    with core.load_key(to_bytes(3)) as key:
        for call, subject in (
            (lambda: key.sign_schnorr(wrong), "a message"),
            (lambda: key.sign_schnorr(MESSAGE, wrong), "aux"),
            (lambda: key.tweaked(wrong), "a tweak"),
            (lambda: core.verify_schnorr(x_only(3), wrong, signature), "a message"),
            (lambda: core.verify_schnorr(wrong, MESSAGE, signature), "an x-only"),
            (lambda: core.verify_schnorr(x_only(3), MESSAGE, wrong + b"\0"), "a Schnorr"),
        ):
            with pytest.raises(InputError, match=rf"^{subject}.* has \d\d bytes, not"):
                call()
        assert core.info().free_slots == 3


def test_the_vectors_of_bip_340(core):
    rows = list(csv.reader(vectors.read("bip340/test-vectors.csv").splitlines()))[1:]
    assert rows
    for index, *fields, verdict, _ in rows:
        secret, public, aux, message, signature = map(bytes.fromhex, fields)
        if len(message) != 32:
            with pytest.raises(InputError, match="32 bytes"):
                core.verify_schnorr(public, message, signature)
            continue
        assert core.verify_schnorr(public, message, signature) == (verdict == "TRUE"), index
        if secret:
            with core.load_key(secret) as key:
                assert key.sign_schnorr(message, aux) == signature, index


def test_the_key_path_vectors_of_bip_341(core):
    (spending,) = json.loads(vectors.read("bip341/wallet-test-vectors.json"))["keyPathSpending"]
    assert spending["inputSpending"]
    for case in spending["inputSpending"]:
        steps = case["intermediary"]
        with (
            core.load_key(bytes.fromhex(case["given"]["internalPrivkey"])) as internal,
            internal.tweaked(bytes.fromhex(steps["tweak"]), x_only=True) as key,
        ):
            assert key.public_key == reference.public_key(int(steps["tweakedPrivkey"], 16))
            made = key.sign_schnorr(bytes.fromhex(steps["sigHash"]), bytes(32))
        assert made.hex() == case["expected"]["witness"][0][:128]


@pytest.mark.parametrize("x_only", [False, True])
@pytest.mark.parametrize("d", [EVEN, ODD, KEYS[-1]])
def test_tweaks_are_libsecp256k1_s(core, d, x_only):
    with core.load_key(to_bytes(d)) as parent:
        for tweak in {*NUMBERS, d, N - d}:
            if wanted := reference.tweaked(d, tweak, x_only):
                with parent.tweaked(to_bytes(tweak), x_only) as child:
                    assert child.public_key == reference.public_key(wanted)
            else:
                with pytest.raises(BadKeyError, match="tweak"):
                    parent.tweaked(to_bytes(tweak), x_only)
        assert (parent.public_key, core.info().free_slots) == (reference.public_key(d), 3)


def abilities(key):
    uses = {
        "may_sign": lambda: key.sign(MESSAGE),
        "may_exchange": lambda: key.exchange(reference.G),
        "may_schnorr": lambda: key.sign_schnorr(MESSAGE),
        "may_tweak": lambda: key.tweaked(MESSAGE).erase(),
    }
    found = dict.fromkeys(uses, True)
    for name, use in uses.items():
        try:
            use()
        except NotPermittedError:
            found[name] = False
    return found


@pytest.mark.parametrize("withheld", ["may_sign", "may_exchange", "may_schnorr", "may_tweak"])
def test_each_permission_stands_alone_and_is_inherited(core, withheld):
    rights = {"may_sign": True, "may_exchange": True, "may_schnorr": True, "may_tweak": True}
    rights[withheld] = False
    with core.load_key(to_bytes(3), checked=False, **rights) as parent:
        assert abilities(parent) == rights
        if rights["may_tweak"]:
            with parent.tweaked(AUX) as child:
                assert abilities(child) == rights
        assert core.info().free_slots == 3


def test_a_key_that_may_not_sign_makes_no_signature_of_either_kind(core):
    with core.load_key(to_bytes(3), may_sign=False) as key, pytest.raises(NotPermittedError):
        key.sign_schnorr(MESSAGE)


def test_a_child_is_checked_if_its_parent_is_and_outlives_it(core):
    cycles = {}
    for checked in (False, True):
        with core.load_key(to_bytes(3), checked=checked) as parent:
            child = parent.tweaked(to_bytes(4))
        with child:
            assert child.sign_schnorr(MESSAGE, AUX) == reference.sign_schnorr(7, MESSAGE, AUX)
            cycles[checked] = core.last_cycles
        with pytest.raises(k1core.ClosedError):
            parent.tweaked(AUX)
    assert cycles[True] > 1.4 * cycles[False]


def test_a_tweak_needs_a_free_slot_and_a_dropped_child_frees_its_own(core):
    with core.load_key(to_bytes(3)) as parent:
        children = [parent.tweaked(to_bytes(x)) for x in range(3)]
        with pytest.raises(k1core.NoFreeSlotError):
            parent.tweaked(AUX)
        del children
        assert core.info().free_slots == 3


class TestFaults:
    @pytest.fixture
    def transport(self, bus):
        return FaultyTransport(bus)

    @pytest.fixture
    def core(self, transport):
        with k1core.Core("faulty", transport) as opened:
            yield opened
            transport.heal()

    def test_a_bus_error_at_any_access_of_a_tweak_leaks_no_slot(self, transport, core):
        parent = core.load_key(to_bytes(3))
        before = transport.bus.read(R.REG_SLOTS)
        transport.accesses.clear()
        with parent.tweaked(AUX):
            count = len(transport.accesses)
        for number in range(count):
            transport.fail_access(number)
            with pytest.raises(DeviceError, match="access"):
                parent.tweaked(AUX)
            assert (transport.bus.read(R.REG_SLOTS), transport.held) == (before, 0)

    def test_a_child_that_lost_its_check_is_erased(self, transport, core):
        parent = core.load_key(to_bytes(3))
        before = transport.bus.read(R.REG_SLOTS)
        transport.spoil_read(R.REG_SLOTS, lambda word: word & ~(2 << R.SLOTS_CHECKED_SHIFT))
        with pytest.raises(k1core.UnsupportedError):
            parent.tweaked(AUX)
        assert transport.bus.read(R.REG_SLOTS) == before

    @pytest.mark.parametrize("code", [R.CODE_TWEAK, R.CODE_TWEAK_X_ONLY])
    def test_tweaks_that_the_self_test_had_no_slot_for_are_tested_first(
        self, transport, core, code
    ):
        for slot in (1, 2, 3):
            transport.bus.load(5, slot)
        parent = core.load_key(to_bytes(3))
        assert code not in transport.commands
        transport.bus.run(R.CODE_ERASE_KEY | 1 << R.COMMAND_SLOT_SHIFT)
        with pytest.raises(k1core.NoFreeSlotError):
            parent.tweaked(AUX)
        transport.bus.run(R.CODE_ERASE_KEY | 2 << R.COMMAND_SLOT_SHIFT)
        transport.spoil_read(R.REG_RESULT_0, lambda x: x ^ (transport.commands[-2] == code))
        with pytest.raises(DeviceError, match=r"wrong answer.*step: tweak"):
            parent.tweaked(AUX)
        assert transport.bus.read(R.REG_SLOTS) & R.SLOTS_LOADED_MASK == 0b1001

    def test_a_core_of_version_1_1_does_the_rest_and_is_never_asked_for_these(self, transport):
        transport.spoil_read(R.REG_VERSION, lambda word: word & ~R.VERSION_MINOR_MASK | 1)
        with k1core.Core("older", transport) as core, core.load_key(to_bytes(3)) as key:
            z = x_of(reference.G)
            assert key.sign(to_bytes(z)) == Signature(*reference.sign(3, z))
            for work in (
                key.sign_schnorr,
                key.tweaked,
                lambda x: core.verify_schnorr(x, x, x + x),
            ):
                with pytest.raises(k1core.UnsupportedError, match="CORE=bluespec"):
                    work(MESSAGE)
        assert max(transport.commands) == R.CODE_EXCHANGE
