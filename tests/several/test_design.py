"""A board design with several cores, at the pins of the PS7, and what its build requires."""

import pytest

from board.bitstream import release
from board.bitstream.boards import Board
from board.bitstream.build import Build
from board.design import CORE_ADDRESS, DESIGNS
from tests.board import system
from tests.host.registers import R, command
from tools.bench import scaling

# These two have modules of the same names, and the third window tells a count from a mask.
MIXED = "bluespec,bluespec,p256"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return system.library(MIXED, tmp_path_factory.getbasetemp())


@pytest.fixture
def design(library):
    opened = system.Board(library, CORE_ADDRESS)
    opened.wait(1000)
    yield opened
    opened.close()


def test_each_window_has_its_core_and_the_next_has_none(design):
    found = [design.read(CORE_ADDRESS + page * R.WINDOW_BYTES) for page in range(-1, 5)]
    assert found == [0, R.IDENTITY, R.IDENTITY, R.IDENTITY_P256, 0, 0]


def test_a_command_and_its_interrupt_are_those_of_one_core(design):
    windows = DESIGNS[MIXED].windows
    for window in windows:
        design.write(window.address + R.REG_INTERRUPT, R.INTERRUPT_ENABLE_MASK)
    for window in windows:
        design.write(window.address + R.REG_COMMAND, command("ERASE_KEY"))
        assert design.wait(200) == 1 << window.interrupt - windows[0].interrupt
        design.write(window.address + R.REG_CONTROL, R.CONTROL_CLEAR_MASK)


def test_two_cores_do_at_least_1_9_times_the_work_of_one_in_the_same_cycles(library):
    one, two = (scaling.cycles_each(library, cores, items=20) for cores in (1, 2))
    assert all(one[work] / two[work] >= 1.9 for work in ("checked_sign", "verify")), (one, two)


def test_a_release_requires_each_core_s_proofs_and_those_of_the_whole():
    required = release.required(Build(Board.read("pynq-z2"), DESIGNS["p256,wide"]))
    assert {"coq.p256.ecdsa.sign", "formal.wide.timing", "board.timing"} <= {*required}
    of_whole = "formal.axi", "formal.shell", "board.netlist.equivalence.pins"
    assert {f"{claim}.p256-wide" for claim in of_whole} <= {*required}
    assert not [claim for claim in required if "b233" in claim or "bluespec-bluespec" in claim]
