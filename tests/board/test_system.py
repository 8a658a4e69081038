"""The board design with each core, from the PS7's pins. formal.axi proves the bus's rules."""

import ctypes
import random

import pytest
from k1core import _abi

from bluespec.regmap import WINDOW_BYTES
from board.cores import CALCULATORS
from board.design import CORE_ADDRESS
from tests.board.jobs import JOBS
from tests.hls.field_core import KERNEL, STATUS, Number, from_words, to_number
from tests.reference import P

OFFSETS = range(0, WINDOW_BYTES, 4)
# Each address bit that chooses the window, inverted in turn. Bits 31 and 30 choose the port, so
# the window's twin on GP1 differs in both.
OTHER_WINDOWS = [
    *(CORE_ADDRESS ^ 1 << bit for bit in range(12, 30)),
    CORE_ADDRESS ^ 0xC000_0000,
    *(0x4000_0000, 0x7FFF_F000, 0x8000_0000, 0xBFFF_F000, CORE_ADDRESS - WINDOW_BYTES),
]
OK = _abi.Status.OK


@pytest.fixture(params=JOBS)
def job(request, open_board):
    job = JOBS[request.param](open_board(request.param))
    job.prepare()
    return job


def visible(job):
    return {offset: value for offset in OFFSETS if (value := job.read(offset))}


def test_the_signing_driver_passes_its_self_test(open_board):
    board = open_board("bluespec")
    device = ctypes.create_string_buffer(board.library.k1core_device_size())
    step = ctypes.c_char_p()
    assert board.library.k1core_init(device, board.transport) == OK
    assert board.library.k1core_self_test(device, ctypes.byref(step)) == OK, step.value


@pytest.mark.parametrize("name", [core.name for core in CALCULATORS])
def test_the_field_driver_computes_every_operation(open_board, name):
    board = open_board(name)
    device = ctypes.pointer(_abi.FieldDevice())
    assert board.library.k1field_init(device, board.transport) == STATUS.OK
    chosen = random.Random(0)
    for a, b in [(P - 1, 2), (0, P - 1), (chosen.randrange(P), chosen.randrange(P))]:
        answers = {"MULTIPLY": a * b, "SQUARE": a * a, "ADD": a + b, "SUBTRACT": a - b}
        for name, answer in answers.items():
            result = Number()
            status = board.library.k1field_compute(
                device, result, getattr(KERNEL, name), to_number(a), to_number(b)
            )
            assert (status, from_words(result)) == (STATUS.OK, answer % P)


@pytest.mark.parametrize("beats", range(1, 17))
def test_bursts_of_words(job, beats):
    job.put_operands(beats)
    job.run()
    assert job.result(beats) == job.answer


@pytest.mark.parametrize("beats", [1, 3, 16])
@pytest.mark.parametrize("size", [1, 2])
def test_bytes_and_halfwords(job, size, beats):
    job.put_operands(beats, size)
    job.run()
    assert job.result(beats, size) == job.answer


def test_other_addresses_read_zero_and_reach_nothing(job):
    offset, identity = job.identity
    job.put_operands()
    for window in OTHER_WINDOWS:
        # This covers every register of any core.
        for address in range(window, window + 0x240, 64):
            job.board.write_burst(address, [0xFFFFFFFF] * 16)
            assert job.board.read_burst(address, 16) == [0] * 16
        job.board.write(window + WINDOW_BYTES - 1, 0xFF, size=1)
        assert job.read(offset) == identity
        assert job.board.read(window + offset) == 0
    job.run()
    assert job.result() == job.answer
    assert not job.board.wait(8), "one of the writes enabled the interrupt"


def test_every_offset_is_answered_while_busy(job):
    for first in range(0, len(OFFSETS), job.accesses_while_busy):
        job.put_operands(beats=16)
        job.start()
        for offset in OFFSETS[first : first + job.accesses_while_busy]:
            job.read(offset)
            job.write(offset, job.harmless_value(offset))
        assert job.busy()
        job.until_idle()
        assert job.result(beats=8) == job.answer


def test_the_interrupt_reaches_the_processor_as_a_level(job):
    job.put_operands()
    job.run()
    assert not job.board.wait(8)

    job.acknowledge()
    job.enable_interrupt()
    job.put_operands()
    job.start()
    assert not job.board.wait(8)
    job.until_idle()
    assert all(job.board.wait(1) for _ in range(100))
    job.acknowledge()
    assert not job.board.wait(8)


@pytest.mark.parametrize("moment", ["busy", "done"])
def test_the_fabric_reset_leaves_a_fresh_design(job, moment, open_board, request):
    name = request.node.callspec.params["job"]
    fresh = JOBS[name](open_board(name))
    fresh.until_idle()

    job.enable_interrupt()
    job.put_operands()
    job.start()
    assert job.busy()
    if moment == "done":
        job.until_idle()
        assert job.board.wait(8)
    job.board.reset()
    assert not job.board.wait(0)
    job.until_idle()
    assert visible(job) == visible(fresh)

    job.prepare()
    job.put_operands()
    job.run()
    assert job.result() == job.answer
