"""The cross-compiled example, run in an emulator against the RTL of the board design."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bluespec.regmap import WINDOW_BYTES
from board.design import CORE_ADDRESS
from board.firmware import HERE, Settings
from tests import reference
from tests.board.jobs import Signature
from tests.firmware import zynq as model
from tests.firmware.zynq import Firmware, Zynq
from tests.host.registers import R, command, field, words

SECRET = hashlib.sha256(b"k1core published example key").digest()
DIGEST = hashlib.sha256(b"k1core example message").digest()
SECRET_WORDS = words(int.from_bytes(SECRET))
PASSED, FAILED, FAULT = 0, 1, 2
MANUAL = Path(__file__).parents[2] / "docs/firmware.md"


def secret_words_in_memory(zynq):
    """Those found in either byte order, anywhere but in the image's own constant."""
    memory = bytearray(zynq.memory)
    constant = zynq.symbols["published_example_key"] - zynq.base
    assert memory[constant : constant + 32] == SECRET
    memory[constant : constant + 32] = bytes(32)
    return [
        word
        for word in SECRET_WORDS
        if word.to_bytes(4, "big") in memory or word.to_bytes(4, "little") in memory
    ]


def secret_words_on_the_bus(zynq):
    return [access.value for access in zynq.bus if access.value in SECRET_WORDS]


def loaded_slots(zynq):
    return field(zynq.board.read(CORE_ADDRESS + R.REG_SLOTS), "SLOTS_LOADED")


def assert_nothing_is_left(zynq):
    assert secret_words_in_memory(zynq) == []
    assert zynq.registers[1:] == [0] * 12
    bottom, top = (zynq.symbols[name] - zynq.base for name in ("stack_bottom", "stack_top"))
    assert not any(zynq.memory[bottom:top])
    assert loaded_slots(zynq) == 0


def assert_fails(zynq, message):
    assert zynq.run() == FAILED
    assert f"FAILED: {message}" in zynq.lines
    assert not any(line.startswith(("signature", "PASSED")) for line in zynq.lines)


def first_part(zynq):
    """What follows depends on the XADC's noise."""
    return zynq.lines[: zynq.lines.index("key slot:       erased") + 1]


def flip_a_result_bit(address, value):
    return value ^ (address == CORE_ADDRESS + R.REG_RESULT_1)


def run_until_the_key_is_loaded(zynq):
    """Stops where the example signs."""
    zynq.run(until="k1core_load_key", when=lambda: "self test:      passed" in zynq.lines)
    # The search that must find nothing later does find the copy on the stack.
    assert secret_words_in_memory(zynq) == SECRET_WORDS
    assert secret_words_on_the_bus(zynq) == []
    zynq.run(until="k1core_sign", when=lambda: secret_words_on_the_bus(zynq))
    assert secret_words_on_the_bus(zynq) == SECRET_WORDS
    assert loaded_slots(zynq) == 1


def test_it_signs_as_libsecp256k1_does_and_leaves_no_secret(zynq):
    run_until_the_key_is_loaded(zynq)
    assert secret_words_in_memory(zynq) == []

    assert zynq.run() == PASSED
    printed = dict(re.split(r": +", line) for line in first_part(zynq)[1:])
    r, s, _ = reference.sign(int.from_bytes(SECRET), int.from_bytes(DIGEST))
    assert printed["public key"] == reference.public_key(int.from_bytes(SECRET)).hex()
    assert printed["digest"] == DIGEST.hex()
    assert printed["signature"] == f"{r:064x}{s:064x}"
    assert zynq.lines[-1] == "PASSED"
    assert "\n".join(first_part(zynq)) in MANUAL.read_text()
    assert not zynq.uarts[1].sent

    assert_nothing_is_left(zynq)
    assert all(0 <= access.address - CORE_ADDRESS < WINDOW_BYTES for access in zynq.bus)
    bottom, top = zynq.symbols["stack_bottom"], zynq.symbols["stack_top"]
    # A fifth of the stack is kept for whoever changes the example.
    assert bottom + (top - bottom) // 5 <= zynq.lowest_stack_pointer < top


def test_it_runs_from_ddr_and_prints_on_the_other_uart(firmware, open_board):
    zynq = Zynq(firmware(uart=1, load_address=0x10_0000), open_board("bluespec"))
    assert zynq.run() == PASSED
    assert "\n".join(first_part(zynq)) in MANUAL.read_text() and zynq.lines[-1] == "PASSED"
    assert not zynq.uarts[0].sent


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        ({model.DEVCFG_STATUS: 0xFFFF_FFFB}, "it is not configured; load the bitstream first"),
        ({model.LEVEL_SHIFTERS: 0xA}, "its level shifters are off"),
        ({model.CLOCK_GATE: 1}, "its clock, FCLK0, is stopped"),
        ({model.RESETS: 0xF}, "it is held in reset"),
    ],
)
def test_a_fabric_that_would_not_answer_is_not_touched(firmware, system, reason):
    zynq = Zynq(firmware(), board=None, system=system)
    assert_fails(zynq, f"fabric: {reason}")
    assert zynq.bus == []


@pytest.mark.parametrize(
    ("core", "settings"),
    [
        ("hls", {}),
        ("bluespec", {"core_address": CORE_ADDRESS + WINDOW_BYTES}),
        ("bluespec", {"core_address": 0x8000_0000}),
    ],
)
def test_nothing_is_written_to_another_device(firmware, open_board, core, settings):
    zynq = Zynq(firmware(**settings), open_board(core))
    assert_fails(zynq, "identity: the device is not a k1core: its identity register is wrong")
    address = settings.get("core_address", CORE_ADDRESS)
    assert {(access.writes, access.address) for access in zynq.bus} == {(False, address)}


def test_a_core_that_fails_its_self_test_never_gets_the_key(zynq):
    zynq.tamper = flip_a_result_bit
    assert_fails(zynq, "public key: the core gave a wrong answer in its self test")
    assert any(access.address == CORE_ADDRESS + R.REG_KEY for access in zynq.bus)
    assert secret_words_on_the_bus(zynq) == []
    assert_nothing_is_left(zynq)


def test_a_wrong_signature_is_not_shown_and_the_key_is_erased(zynq):
    run_until_the_key_is_loaded(zynq)
    zynq.tamper = flip_a_result_bit
    assert_fails(zynq, "verify: the signature is not valid")
    assert_nothing_is_left(zynq)


def test_a_core_that_accepts_anything_and_cannot_erase_is_reset(zynq):
    erase = model.Access(True, CORE_ADDRESS + R.REG_COMMAND, 4, command("ERASE_KEY"))

    def tamper(address, value):
        if address != CORE_ADDRESS + R.REG_STATUS:
            return value
        outcome = R.OUTCOME_UNKNOWN_SLOT if erase in zynq.bus[since:] else R.OUTCOME_OK
        return value & ~R.STATUS_OUTCOME_MASK | outcome << R.STATUS_OUTCOME_SHIFT

    run_until_the_key_is_loaded(zynq)
    since, zynq.tamper = len(zynq.bus), tamper
    assert_fails(zynq, "changed digest: the core accepted it")
    assert zynq.lines[-1].startswith("FAILED: erase the key: ")
    assert zynq.resets == 1
    assert_nothing_is_left(zynq)


@pytest.mark.parametrize("name", model.EXCEPTIONS)
def test_an_exception_is_reported_and_empties_the_slots(zynq, name):
    Signature(zynq.board).prepare()
    assert loaded_slots(zynq) == 1
    zynq.run(until="k1core_run_job")
    zynq.take_exception(name)
    assert zynq.run() == FAULT
    assert zynq.lines[-1] == f"FAILED: {name} at {zynq.symbols['k1core_run_job']:#010x}"
    assert zynq.locked and zynq.system == model.CONFIGURED
    assert_nothing_is_left(zynq)


def test_an_exception_while_reporting_one_halts(firmware):
    zynq = Zynq(firmware(), board=None, system={model.RESETS: 1})
    for _ in range(2):
        zynq.run(until="console_text")
        zynq.take_exception("data abort")
    assert zynq.run() == FAULT
    assert zynq.lines == []
    assert zynq.system[model.RESETS] == 1, "the loader's reset was released"


def test_the_image_and_its_stack_are_under_16_kb(firmware):
    built = firmware()
    assert len(built.image) < 16_000
    assert built.symbols["stack_top"] - built.settings.load_address <= 16 << 10


def edited_source(folder, name, old, new):
    source = shutil.copytree(HERE, folder / "source")
    text = (source / name).read_text()
    assert text.count(old) == 1
    (source / name).write_text(text.replace(old, new))
    return source


# Unicorn passes a failed read's exception on, and ctypes then misses the read's value.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "old", "new", "system", "complaint"),
    [
        ("main.c", "if (problem)", "if (problem && !*problem)", {model.RESETS: 1}, "would hang"),
        ("transport.c", "mmio_read(", "mmio_read(2 + ", {}, "unaligned access"),
        ("firmware.ld", "STACK_BYTES = 2048", "STACK_BYTES = 64", {}, "stack overflow"),
    ],
)
def test_the_emulator_notices_a_planted_bug(
    tmp_path, open_board, name, old, new, system, complaint
):
    planted = Firmware(tmp_path, Settings(), source=edited_source(tmp_path, name, old, new))
    with pytest.raises(AssertionError, match=complaint):
        Zynq(planted, open_board("bluespec"), system).run()


def test_the_link_refuses_more_than_16_kb(tmp_path, capfd):
    source = edited_source(tmp_path, "start.S", "  b 1b\n", "  b 1b\n  .ltorg\n  .space 8000\n")
    with pytest.raises(subprocess.CalledProcessError):
        Firmware(tmp_path, Settings(), source=source)
    assert "will not fit in region 'ram'" in capfd.readouterr().err
    assert not (tmp_path / "firmware.bin").exists()


@pytest.mark.parametrize(
    "settings",
    [
        {"uart": 2},
        {"load_address": 0x10_0004},
        {"load_address": CORE_ADDRESS},
        {"core_address": CORE_ADDRESS + 4},
        {"core_address": 0xF800_0000},
        {"seed_address": 0},
        {"seed_address": 0xFC_0000},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match="must be"):
        Settings(**settings)
