"""The register block around the open back end's RTL, and the C driver on top of it."""

import itertools
import random
import re

import pytest
from k1core._transports import Simulator as SigningCore

from hls.bus.registers import OFFSETS
from tests.hls.field_core import (
    KERNEL,
    ROOT,
    STATUS,
    Driver,
    R,
    Simulator,
    from_words,
    to_number,
)
from tests.host import registers
from tests.host.registers import Hook, Read, TransportStruct, Unlock, Write, words
from tests.reference import P

A, B = pow(3, 1000, P), pow(7, 1000, P)
PRODUCT = STATUS.OK, A * B % P
MODELS = {
    KERNEL.MULTIPLY: lambda a, b: a * b % P,
    KERNEL.SQUARE: lambda a, _: a * a % P,
    KERNEL.ADD: lambda a, b: (a + b) % P,
    KERNEL.SUBTRACT: lambda a, b: (a - b) % P,
}
EDGES = [0, 1, 2, 2**26 - 1, 2**256 - P, 2**128, 2**255, P // 2, P // 2 + 1, P - 2, P - 1]
POLLING = {"wait": Hook(), "uses_interrupt": False}


def table(path, pattern):
    return {name.upper(): int(value, 16) for name, value in re.findall(pattern, path.read_text())}


def test_verilog_pragmas_and_manual_agree_with_the_header():
    verilog = ROOT / "hls/bus/k1_field_axi.v"
    assert table(verilog, r"REG_(\w+) = 12'h(\w+);") == OFFSETS

    arguments = ("OPERATION", "STATUS", "IDENTITY", "A", "B", "RESULT")
    pinned = table(ROOT / "hls/vitis/k1_field_top.cpp", r"s_axilite port=(\w+) .*offset=(\w+)")
    assert pinned == {name: OFFSETS[name] for name in arguments}

    manual = (ROOT / "docs/hls-interface.md").read_text()
    rows = re.findall(r"^\| `(0x\w+)` \| `(\w+)` \|", manual, re.M)
    assert {name: int(offset, 16) for offset, name in rows} == OFFSETS
    assert f"`{R.IDENTITY:#x}`" in manual


def test_both_cores_have_the_same_pins():
    ours = (ROOT / "hls/bus/k1_field_axi.v").read_text()
    theirs = (ROOT / "bluespec/verilog/mkK1Core.v").read_text()
    pin = r"^ *(input|output) +(?:wire|reg)? *(?:\[ *(\d+) ?: ?0\])? *(\w+)"
    assert set(re.findall(pin, ours, re.M)) == set(re.findall(pin, theirs, re.M)) != set()


def begin(bus, operation, a, b):
    bus.write(R.REG_OPERATION, operation)
    for base, number in ((R.REG_A, a), (R.REG_B, b)):
        for index, word in enumerate(words(number)):
            bus.write(base + 4 * index, word)
    bus.write(R.REG_CONTROL, R.CONTROL_START)


def finish(bus):
    assert any(bus.read(R.REG_CONTROL) & R.CONTROL_DONE for _ in range(100))
    return from_words(bus.read(R.REG_RESULT + 4 * index) for index in range(KERNEL.WORDS))


def test_every_offset_is_answered_while_busy_and_no_write_alters_the_operation(field_simulator):
    bus = field_simulator.bus
    begin(bus, KERNEL.MULTIPLY, A, B)
    finish(bus)
    for offset in registers.OFFSETS:
        bus.write(R.REG_CONTROL, R.CONTROL_START)
        bus.read(offset)
        bus.write(offset, 0xFFFFFFFF)
        assert bus.read(R.REG_CONTROL) == R.CONTROL_START
        assert finish(bus) == A * B % P


def test_unlisted_and_read_only_offsets_ignore_writes(field_simulator):
    bus = field_simulator.bus
    writable = {R.REG_CONTROL, R.REG_GIE, R.REG_IER, R.REG_ISR, R.REG_OPERATION}
    writable |= {base + 4 * index for base in (R.REG_A, R.REG_B) for index in range(KERNEL.WORDS)}
    for offset in set(registers.OFFSETS) - writable:
        bus.write(offset, 0xFFFFFFFF)
    assert bus.visible() == {R.REG_CONTROL: R.CONTROL_IDLE, R.REG_IDENTITY: R.IDENTITY}


def test_unlisted_offsets_show_no_operand_or_result(field_simulator):
    begin(field_simulator.bus, KERNEL.SUBTRACT, A, B)
    finish(field_simulator.bus)
    listed = {*OFFSETS.values(), *field_simulator.data_left()}
    assert set(field_simulator.bus.visible()) <= listed


@pytest.mark.parametrize("changes", [{}, POLLING], ids=["interrupt", "polling"])
def test_edge_and_random_operands_back_to_back(field_simulator, changes):
    driver, coin = field_simulator.driver(**changes), random.Random(1)
    pairs = [*itertools.product(EDGES, EDGES)]
    pairs += [(coin.randrange(P), coin.randrange(P)) for _ in range(20)]
    for (a, b), (operation, model) in itertools.product(pairs, MODELS.items()):
        assert driver.compute(operation, a, b) == (STATUS.OK, model(a, b))
    assert field_simulator.bus.read(R.REG_GIE) == (changes != POLLING)


def test_a_refusal_gives_zero_and_the_next_operation_works(field_simulator):
    driver = field_simulator.driver()
    for operation, large in itertools.product(MODELS, (P, P + 1, 2**256 - 1)):
        refusal = STATUS.BAD_OPERAND, 0
        assert driver.compute(operation, large, 1) == refusal
        ignores_b = operation == KERNEL.SQUARE
        assert driver.compute(operation, 3, large) == ((STATUS.OK, 9) if ignores_b else refusal)
    for bit, a in itertools.product(range(2, 32), (A, P)):
        assert driver.compute(1 << bit, a, B) == (STATUS.BAD_OPERATION, 0)
    assert driver.compute(KERNEL.MULTIPLY, A, B) == PRODUCT


def test_the_interrupt_ends_the_wait(field_simulator):
    """The simulator's wait runs until irq is high, so a stale irq would use up the second poll."""
    driver = field_simulator.driver(poll_limit=2)
    for _ in range(3):
        assert driver.compute(KERNEL.MULTIPLY, A, B) == PRODUCT
        assert field_simulator.bus.read(R.REG_ISR) == 0


@pytest.mark.parametrize("operation, a", [(KERNEL.SUBTRACT, A), (KERNEL.ADD, P), (4, A)])
def test_nothing_stays_in_the_registers(field_simulator, operation, a):
    field_simulator.driver().compute(operation, a, B)
    assert field_simulator.data_left() == {}


def test_an_abandoned_operation_does_not_pass_for_the_next(field_simulator):
    driver = field_simulator.driver(**POLLING)
    for let_it_finish in (False, True):
        begin(field_simulator.bus, KERNEL.ADD, 1, 1)
        if let_it_finish:
            field_simulator.bus.wait()
        assert driver.compute(KERNEL.MULTIPLY, A, B) == PRODUCT


class Relay:
    """A transport whose access number `at`, counted from `arm`, runs `event` first."""

    def __init__(self, simulator):
        self.bus, self.accesses, self.at, self.event = simulator.bus, 0, None, None
        self.driver = simulator.driver(read=Read(self._read), write=Write(self._write), **POLLING)

    def arm(self, at, event):
        self.accesses, self.at, self.event = 0, at, event

    def _goes_ahead(self):
        self.accesses += 1
        return self.accesses != self.at or self.event()

    def _read(self, _context, offset, value):
        if going := self._goes_ahead():
            value[0] = self.bus.read(offset)
        return going

    def _write(self, _context, offset, value):
        if going := self._goes_ahead():
            self.bus.write(offset, value)
        return going

    def each_access(self):
        self.arm(None, None)
        assert self.driver.compute(KERNEL.MULTIPLY, A, B) == PRODUCT
        return range(1, self.accesses + 1)


def test_a_failed_access_is_reported_and_the_core_is_still_cleared(field_simulator):
    relay = Relay(field_simulator)
    for at in relay.each_access():
        relay.arm(at, lambda: False)
        assert relay.driver.compute(KERNEL.MULTIPLY, A, B) == (STATUS.BUS, 0)
        assert field_simulator.data_left() == {}
        assert relay.driver.compute(KERNEL.MULTIPLY, A, B) == PRODUCT


def test_a_reset_never_gives_a_wrong_result(field_simulator, field_library):
    relay, outcomes = Relay(field_simulator), set()
    for at in relay.each_access():
        fresh = Simulator(field_library)
        relay.bus = field_simulator.bus
        relay.arm(at, lambda fresh=fresh: setattr(relay, "bus", fresh.bus) or True)
        outcomes.add(relay.driver.compute(KERNEL.MULTIPLY, A, B))
        fresh.close()
        field_simulator.bus.wait()  # The first core ends what it was left with.
    assert outcomes == {PRODUCT, (STATUS.PROTOCOL, 0), (STATUS.TIMEOUT, 0)}


def test_polling_is_bounded(field_simulator):
    polls = []

    def never_idle(_context, offset, value):
        polls.append(offset == R.REG_CONTROL)
        value[0] = R.CONTROL_START if polls[-1] else field_simulator.bus.read(offset)
        return True

    driver = field_simulator.driver(read=Read(never_idle), poll_limit=5)
    assert driver.compute(KERNEL.ADD, 1, 1) == (STATUS.TIMEOUT, 0)
    assert 5 <= sum(polls) <= 6 * 5


def test_the_lock_is_released_after_each_outcome(field_simulator):
    events, answers = [], iter([True, True, False])
    driver = field_simulator.driver(
        lock=Hook(lambda _: events.append("lock") or next(answers)),
        unlock=Unlock(lambda _: events.append("unlock")),
    )
    statuses = [driver.compute(KERNEL.ADD, a, 1)[0] for a in (1, P, 1)]
    assert statuses == [STATUS.OK, STATUS.BAD_OPERAND, STATUS.LOCK]
    assert events == ["lock", "unlock", "lock", "unlock", "lock"]


def test_arguments(field_simulator):
    driver, number = field_simulator.driver(), to_number(3)
    assert driver.call(number, KERNEL.SQUARE, number, None) == STATUS.OK
    for result, a, b in ((None, number, number), (number, None, number), (number, number, None)):
        assert driver.call(result, KERNEL.ADD, a, b) == STATUS.ARGUMENT
    for flaw in ({"poll_limit": 0}, {"read": Read()}, {"write": Write()}, {"lock": Hook(bool)}):
        assert driver.init(field_simulator.transport(**flaw)) == STATUS.ARGUMENT
        assert driver.call(number, KERNEL.ADD, number, number) == STATUS.ARGUMENT
    assert from_words(number) == 9


def test_software_can_tell_the_cores_apart(field_simulator, field_library):
    assert field_simulator.bus.read(registers.R.REG_IDENTITY) != registers.R.IDENTITY
    signing = SigningCore()
    transport = TransportStruct.from_buffer_copy(TransportStruct.from_address(signing.address))
    writes = []
    transport.write = Write(lambda *access: writes.append(access) is None)
    status = Driver(field_library).init(transport)
    signing.close()
    assert (status, writes) == (STATUS.IDENTITY, [])


def as_from_vitis(simulator, *, operands=True):
    """Its identity reads zero until it has run. Also gives the list of writes."""
    writes = []

    def read(_, offset, value):
        has_run = (R.REG_CONTROL, R.CONTROL_START) in writes
        hidden = (offset == R.REG_IDENTITY and not has_run) or (offset >= R.REG_A and not operands)
        value[0] = 0 if hidden else simulator.bus.read(offset)
        return True

    def write(_, offset, value):
        writes.append((offset, value))
        simulator.bus.write(offset, value)
        return True

    return simulator.transport(read=Read(read), write=Write(write)), writes


def test_a_kernel_from_vitis_is_accepted_before_its_first_run(field_simulator, field_library):
    driver = Driver(field_library)
    assert driver.init(as_from_vitis(field_simulator)[0]) == STATUS.OK
    assert driver.compute(KERNEL.MULTIPLY, A, B) == PRODUCT


def test_another_hls_kernel_is_never_started(field_simulator, field_library):
    transport, writes = as_from_vitis(field_simulator, operands=False)
    assert Driver(field_library).init(transport) == STATUS.IDENTITY
    assert [offset for offset, _ in writes] == [R.REG_B + 28] * 2
    assert field_simulator.data_left() == {}


def test_each_status_has_a_text_of_its_own(field_library):
    statuses = [*vars(STATUS).values(), 99]
    assert len(set(map(field_library.k1field_status_text, statuses))) == len(statuses)
