"""No two boots share a seed, though the image, the noise and the clock are all the same."""

import re
import subprocess

import pytest

from tests.firmware.flash import PowerCutError
from tests.firmware.test_firmware import FAILED, MANUAL, PASSED, assert_nothing_is_left
from tests.firmware.test_frames import after
from tests.firmware.zynq import MARK, SEED, Zynq
from tests.random.model import Model

FIRST, SECOND = 0xF8_0000, 0xFC_0000
# Zeroing a mark and erasing its sector, nine words of the new record, and nine of the old.
CHANGES = 20


@pytest.fixture
def boot(firmware, open_board):
    """A machine that is new, but for its flash."""
    board = open_board("bluespec")

    def power_up(cells=None):
        board.reset()
        zynq = Zynq(firmware(), board)
        zynq.flash.cells = zynq.flash.cells if cells is None else cells
        return zynq

    return power_up


def seeds_in(zynq):
    records = [zynq.flash.content(address, 36) for address in (FIRST, SECOND)]
    return [record[4:] for record in records if record.startswith(MARK)]


def test_each_boot_makes_another_key_and_leaves_no_seed_that_it_used(boot, tmp_path):
    (recipe,) = re.findall(r"^.*/dev/urandom.*$", MANUAL.read_text(), re.M)
    subprocess.run(["sh", "-ec", recipe], cwd=tmp_path, check=True)
    cells, keys = dict(enumerate((tmp_path / "seed.bin").read_bytes(), FIRST)), set()
    for emptied in (FIRST, SECOND, FIRST):
        zynq = boot(cells)
        assert zynq.run() == PASSED
        keys.update(after("log's key:", zynq))
        assert len(seeds_in(zynq)) == 1 and zynq.flash.content(emptied, 36) == bytes(36)
        assert zynq.flash.changes == CHANGES
    assert len(keys) == 3


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("change", [0, 1, 2, 9, 10, 11, 12, CHANGES - 1])
def test_a_power_cut_leaves_a_whole_seed_that_has_made_no_key(boot, change):
    zynq = boot()
    zynq.flash.cells |= dict(enumerate(MARK + bytes(range(32)), SECOND))
    zynq.flash.cut_at = change
    with pytest.raises(PowerCutError):
        zynq.run()
    generator = Model()
    generator.reseed(zynq.xadc.samples, SEED)
    assert seeds_in(zynq) == [SEED if change <= 10 else generator.read(32)]
    assert not after("log's key", zynq)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"cells": {}}, "the random generator has no seed"),
        (
            {"cells": dict(enumerate(b"a boot image" * 9, FIRST))},
            "the random generator has no seed",
        ),
        ({"cells": dict(enumerate(MARK, FIRST))}, "the random generator has no seed"),
        ({"silent": True}, "the random generator has no seed"),
        ({"protected": True}, "the next seed could not be stored"),
    ],
)
def test_without_a_seed_that_it_can_replace_it_makes_no_key(zynq, setting, cause):
    vars(zynq.flash).update(setting)
    assert zynq.run() == FAILED
    assert zynq.lines[-1] == f"FAILED: random: {cause}"
    assert zynq.flash.changes == 0 and not after("log's key", zynq)
    assert_nothing_is_left(zynq)
