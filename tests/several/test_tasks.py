"""The driver's calls that start an operation, and those that collect it."""

import ctypes
from contextlib import closing
from ctypes import c_bool, c_size_t, c_uint8, create_string_buffer

import pytest
from k1core import _abi, _driver
from k1core._abi import Status
from k1core._curves import P256
from k1core._transports import Simulator

from tests import p256, reference
from tests.host.faults import FaultyTransport
from tests.host.registers import Bus, Hook, R, TryLock, Unlock
from tests.reference import to_bytes

SECRET, NUMBER, WHOLE = 0xC0FFEE, 0xD16E57, c_size_t(32)
DIGEST, POINT = to_bytes(NUMBER), reference.public_key(SECRET)
RIGHTS = _abi.MAY_SIGN | _abi.MAY_EXCHANGE | _abi.MAY_SCHNORR


class Opened:
    """A device with a key, and a task for it."""

    def __init__(self, bus, curve=_abi.Curve.SECP256K1, *, locks=True):
        self.c, self.bus, self.transport = _driver.library(), bus, FaultyTransport(bus)
        if not locks:
            self.transport.struct.lock, self.transport.struct.unlock = Hook(), Unlock()
        self.device, self.key = _driver.new_device(), ctypes.pointer(_abi.Key())
        assert self.c.k1core_init_curve(self.device, self.transport.address, None, curve) == 0
        assert self.c.k1core_load_key(self.device, self.key, to_bytes(SECRET), RIGHTS) == 0
        self.task, self.made = _driver.aligned_memory(256), create_string_buffer(b"?" * 64, 64)
        self.recovery_id = ctypes.pointer(c_uint8(7))

    def start_sign(self, task=None, length=WHOLE):
        outputs = self.made, self.recovery_id
        arguments = self.device, *outputs, self.key, DIGEST, length, None
        return self.c.k1core_start_sign(task or self.task, *arguments)

    def collect(self):
        while (status := self.c.k1core_collect(self.task)) == Status.BUSY:
            self.bus.wait()
        return status

    def signature(self):
        numbers = int.from_bytes(self.made[:32]), int.from_bytes(self.made[32:])
        return *numbers, self.recovery_id.contents.value


@pytest.fixture
def one(bus):
    return Opened(bus)


def test_a_start_returns_while_the_core_works_and_keeps_the_lock(one):
    edges = one.bus.simulator.clock_edges
    assert one.start_sign() == Status.OK and one.c.k1core_collect(one.task) == Status.BUSY
    assert one.bus.simulator.clock_edges - edges < 100
    assert one.transport.held == 1 and one.made.raw == b"?" * 64
    assert one.collect() == Status.OK and one.signature() == reference.sign(SECRET, NUMBER)
    assert one.transport.held == 0 and one.bus.read(R.REG_RESULT_0) == 0
    for call in (one.c.k1core_collect, one.c.k1core_await, one.c.k1core_cancel):
        assert call(one.task) == call(None) == Status.ERROR_ARGUMENT


def test_each_other_operation_gives_what_its_plain_form_does(one):
    c, begin, peer = one.c, (one.task, one.device), reference.public_key(5)
    pair = b"".join(map(to_bytes, reference.sign(SECRET, NUMBER)[:2]))
    for digest, verdict in ((DIGEST, Status.OK), (DIGEST[::-1], Status.NOT_VALID)):
        assert c.k1core_start_verify(*begin, POINT, digest, WHOLE, pair, c_bool(True)) == 0
        assert one.collect() == verdict
    assert c.k1core_start_exchange(*begin, one.made, one.key, peer) == one.collect() == 0
    assert one.made[:32] == reference.exchange(SECRET, peer)
    assert c.k1core_start_sign_schnorr(*begin, one.made, one.key, DIGEST, WHOLE, DIGEST) == 0
    assert one.collect() == 0 and one.made.raw == reference.sign_schnorr(SECRET, DIGEST, DIGEST)
    assert c.k1core_start_verify_schnorr(*begin, POINT[1:33], DIGEST, WHOLE, one.made) == 0
    assert c.k1core_await(one.task) == Status.OK


@pytest.mark.parametrize("locks", [False, True], ids=["no lock", "a lock that nests"])
def test_nothing_else_can_take_a_task_s_result(bus, locks):
    one = Opened(bus, locks=locks)
    assert one.start_sign() == Status.OK
    assert one.start_sign() == Status.ERROR_ARGUMENT
    assert one.start_sign(_driver.aligned_memory(256)) == Status.BUSY
    assert one.c.k1core_erase_key(one.device, one.key) == Status.BUSY
    assert one.collect() == Status.OK and one.signature() == reference.sign(SECRET, NUMBER)


@pytest.mark.parametrize("answer", [Status.BUSY, Status.ERROR_LOCK])
def test_a_start_does_not_wait_for_the_lock_unless_told_to(one, answer):
    one.transport.struct.try_lock = TryLock(lambda _: answer)
    one.transport.accesses.clear()
    assert one.start_sign() == answer and not one.transport.accesses
    assert one.made.raw == (b"?" if answer == Status.BUSY else b"\0") * 64
    c_bool.from_buffer(one.task).value = True
    assert one.start_sign() == one.collect() == Status.OK


def test_a_cancelled_task_leaves_nothing_and_the_next_one_works(one):
    assert one.start_sign() == Status.OK
    assert one.c.k1core_cancel(one.task) == Status.ERROR_ABORTED
    assert one.signature() == (0, 0, 0) and one.transport.held == 0
    assert one.start_sign() == one.collect() == Status.OK
    assert one.signature() == reference.sign(SECRET, NUMBER)


def test_a_refusal_or_a_fault_ends_the_task(one):
    assert one.start_sign(length=c_size_t(31)) == Status.ERROR_DIGEST_LENGTH
    assert one.start_sign() == Status.OK
    one.transport.fail_access(0)
    assert one.collect() == Status.ERROR_BUS and one.transport.held == 0
    one.transport.heal()
    one.transport.loses_commands = True
    assert one.start_sign() == Status.OK and one.collect() == Status.ERROR_TIMEOUT


@pytest.mark.parametrize("refusals", [1, 2])
def test_a_refused_nonce_is_believed_only_when_it_is_refused_again(refusals):
    """One flip can fake a refusal, and must not then release the signature of another nonce."""
    with closing(Simulator(P256)) as simulator:
        one = Opened(Bus(simulator), _abi.Curve.P256)
        commands = one.transport.commands
        commands.clear()

        def refuse(status):
            refused = status & R.STATUS_DONE_MASK and len(commands) <= refusals
            return status | bool(refused) * R.OUTCOME_BAD_NONCE << R.STATUS_OUTCOME_SHIFT

        one.transport.spoil_read(R.REG_STATUS, refuse)
        assert one.start_sign() == Status.OK
        ending = one.collect(), one.signature(), commands[2:]
    assert (
        ending
        == {
            1: (Status.ERROR_FAULT, (0, 0, 0), []),
            2: (Status.OK, p256.sign(SECRET, NUMBER, earlier=1), [R.CODE_SIGN_AGAIN]),
        }[refusals]
    )
