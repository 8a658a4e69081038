"""The Python package on a device that has a core more than once."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, replace
from pathlib import Path

import k1core
import pytest
from k1core import _many

from tests import p256, reference
from tests.host.faults import FaultyTransport
from tests.host.registers import Bus, R
from tests.reference import to_bytes

SECRET, NUMBERS = 0xC0FFEE, range(1, 8)
DIGESTS, POINT = list(map(to_bytes, NUMBERS)), reference.public_key(SECRET)
SIGNATURES = [k1core.Signature(*reference.sign(SECRET, z)) for z in NUMBERS]


@pytest.fixture
def watched():
    """Two cores, with the commands that each gets from now on."""
    simulators = [k1core._transports.Simulator() for _ in range(2)]
    transports = [FaultyTransport(Bus(simulator)) for simulator in simulators]
    with k1core.Core("watched", *transports) as core:
        yield core, transports
        for transport in transports:
            transport.heal()
    for simulator in simulators:
        simulator.close()


def shares(transports, code):
    counts = [transport.commands.count(code) for transport in transports]
    for transport in transports:
        transport.commands.clear()
    return counts


def test_a_batch_is_shared_out_and_keeps_its_order(watched, monkeypatch):
    core, transports = watched
    monkeypatch.setattr(_many, "_SHARE", 2)
    key = core.load_key(to_bytes(SECRET))
    shares(transports, R.CODE_SIGN)
    assert key.sign_many(iter(DIGESTS)) == SIGNATURES and key.sign_many([]) == []
    assert shares(transports, R.CODE_SIGN) == [4, 3]
    items = [(POINT, z, SIGNATURES[i - i % 2]) for i, z in enumerate(DIGESTS)]
    assert core.verify_many(items) == [i % 2 == 0 for i in range(len(items))]
    assert shares(transports, R.CODE_VERIFY) == [4, 3]


def test_threads_and_single_calls_spread_by_themselves(watched):
    core, transports = watched
    key = core.load_key(to_bytes(SECRET))
    shares(transports, R.CODE_SIGN)
    assert [key.sign(z) for z in DIGESTS[:4]] == SIGNATURES[:4]
    assert shares(transports, R.CODE_SIGN) == [2, 2]
    with ThreadPoolExecutor(4) as threads:
        batches = threads.map(key.sign_many, [DIGESTS] * 2)
        assert list(threads.map(key.sign, DIGESTS)) == SIGNATURES
        assert list(batches) == [SIGNATURES] * 2
    assert min(shares(transports, R.CODE_SIGN)) > 0


def test_a_key_and_its_child_are_in_every_core_until_they_are_erased(watched):
    core, transports = watched

    def loaded():
        return [transport.bus.read(R.REG_SLOTS) & R.SLOTS_LOADED_MASK for transport in transports]

    with core.load_key(to_bytes(SECRET)) as key:
        child = key.tweaked(to_bytes(1))
        assert loaded() == [3, 3]
        assert {child.public_key for _ in transports} == {reference.public_key(SECRET + 1)}
        del child
    assert loaded() == [0, 0]
    with pytest.raises(k1core.ClosedError):
        key.sign_many(DIGESTS)


@pytest.mark.parametrize("full", [0, 1])
def test_a_core_that_is_full_goes_without_and_never_signs_with_another_key(watched, full):
    core, transports = watched
    core.self_test()
    for slot in range(core.info().slots):
        transports[full].bus.load(9, slot=slot)
    key = core.load_key(to_bytes(SECRET))
    assert key.sign_many(DIGESTS[:3]) == [key.sign(z) for z in DIGESTS[:3]] == SIGNATURES[:3]
    keys = [core.load_key(to_bytes(2)) for _ in range(core.info().slots - 1)]
    with pytest.raises(k1core.NoFreeSlotError):
        core.load_key(to_bytes(len(keys)))


def test_a_fault_in_one_core_fails_the_batch_and_frees_both(watched):
    core, transports = watched
    key = core.load_key(to_bytes(SECRET))
    transports[1].force_outcome(R.OUTCOME_FAULT)
    with pytest.raises(k1core.FaultError):
        key.sign_many(DIGESTS)
    with pytest.raises(k1core.FaultError):
        core.verify_many([(POINT, DIGESTS[0], SIGNATURES[0])] * 2)
    assert [transport.held for transport in transports] == [0, 0]
    transports[1].heal()
    assert key.sign_many(DIGESTS[:2]) == SIGNATURES[:2]


def test_a_bad_item_is_named(watched):
    core, _ = watched
    key, good = core.load_key(to_bytes(SECRET)), (POINT, DIGESTS[0], SIGNATURES[0])
    with pytest.raises(k1core.InputError, match=r"item 1: .*digest"):
        key.sign_many([DIGESTS[0], b"a message"])
    with pytest.raises(TypeError, match="list of digests"):
        key.sign_many(DIGESTS[0])
    with pytest.raises(k1core.BadKeyError, match=r"item 2: .*not a point"):
        core.verify_many([good, good, (POINT[:-1] + bytes([POINT[-1] ^ 1]), *good[1:]), good])
    high = (*good[:2], replace(good[2], s=reference.N - good[2].s))
    assert [core.verify_many([high], strict=x) for x in (False, True)] == [[True], [False]]


@pytest.mark.parametrize("device", ["sim:p256,p256", "sim:wide,wide"])
def test_the_other_cores_take_batches_too(device):
    with k1core.open(device) as core:
        assert core.cores == tuple(device[4:].split(","))
        key = core.load_key(to_bytes(SECRET), curve="P-256")
        made = key.sign_many(DIGESTS[:2])
        assert list(map(astuple, made)) == [p256.sign(SECRET, z) for z in NUMBERS[:2]]
        items = [(key.public_key, z, made[0]) for z in DIGESTS[:2]]
        assert core.verify_many(items, curve="P-256") == [True, False]


def test_a_list_has_a_limit():
    with pytest.raises(k1core.InputError, match="at most 8 cores, not 9"):
        k1core.open("sim:" + ",".join(["p256"] * 9))


def test_the_manual_s_example_runs_as_printed():
    [example] = re.findall("```python\n(.*?)```", Path("docs/several-cores.md").read_text(), re.S)
    exec(example, {})
