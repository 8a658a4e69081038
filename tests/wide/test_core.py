"""What the core itself refuses, whatever a driver sends, and what it does about faults."""

import subprocess
from ctypes import c_bool
from pathlib import Path

import pytest
from k1core._abi import MAY_SIGN, Status

from bluespec.wide import isa, layout
from bluespec.wide.microcode import modular, nonce
from bluespec.wide.regmap import COMMANDS, PLACE
from board.cores import B233, WIDE
from board.design import CORE_ADDRESS
from tests.board import system
from tests.bus.icarus import cases_of, passes
from tests.host.registers import R
from tests.wide import reference
from tests.wide.driver import Driver, Simulator
from tests.wide.raw import WideBus

CURVE = reference.curve("brainpoolP160r1")
RSA = reference.rsa_key(512, 512)
SMALL = [("MODULUS", 1, 2), ("EXPONENT", 1, 1)]


def open_to_damage(core, verilate, folder):
    access = folder / "access.vlt"
    access.write_text('`verilator_config\npublic_flat_rw -module "k1_*" -var "memory"\n')
    harness = [Path(__file__).parents[1] / "faults/damageable.cpp"]
    settings = {"verilog": [access, *core.files], "model": "VmkK1Core", "level": "-O1"}
    built = verilate(f"{core.name}.so", core.module, harness, "--l2-name", "mkK1Core", **settings)
    return Simulator(built)


@pytest.fixture(scope="module")
def damageable(verilate, tmp_path_factory):
    simulator = open_to_damage(WIDE, verilate, tmp_path_factory.mktemp("access"))
    yield Driver(simulator)
    simulator.close()


@pytest.fixture
def lasting_driver(damageable):
    return damageable


@pytest.fixture
def bus(driver):
    return WideBus(driver.transport)


def flip(driver, address, *bits, memory=b"engine.ram.memory"):
    assert all(driver.transport._library.flip(memory, address, bit) for bit in bits)


def wait(driver, cycles):
    driver.transport._library.idle(driver.transport._simulator, cycles)


def in_slot(key, name):
    return layout.VAULT.end + layout.VAULT.size * key.handle.slot + PLACE[name] - layout.KEY.first


@pytest.mark.parametrize(
    ("modulus", "words", "count"),
    [
        *((1000, 1, 2), (1, 1, 1), (0, 1, 1), (2**260 + 1, 1, 33)),
        *((1001, 1, 3), (1001, 1, 0), (1001, 1, 34), (1001, 1, 40)),
    ],
)
def test_a_modulus_that_is_even_or_lacks_its_length(bus, modulus, words, count):
    lengths = [("MODULUS", words, count), SMALL[1]]
    assert bus.do("MODEXP", 0, lengths, MODULUS=modulus, EXPONENT=1) == "BAD_MODULUS"
    assert bus.get(0) == 0


@pytest.mark.parametrize(("base", "outcome"), [(1000, "OK"), (1001, "BAD_OPERAND")])
def test_the_base_is_below_the_modulus(bus, base, outcome):
    assert bus.do("MODEXP", 0, SMALL, MODULUS=1001, BASE=base, EXPONENT=3) == outcome
    assert bus.get(0) == (1000 if outcome == "OK" else 0)


def test_what_could_make_two_digests_share_a_nonce_is_refused(driver, bus):
    slot = driver.load(CURVE, 5)[1].handle.slot
    for digest, entropy, outcome in (
        (2 * CURVE.n - 1, 2**256 - 1, "OK"),
        (2 * CURVE.n, 1, "BAD_OPERAND"),
        (1, 2**256, "BAD_OPERAND"),
    ):
        assert bus.do("CURVE_SIGN_WITH_ENTROPY", slot, DIGEST=digest, ENTROPY=entropy) == outcome


def test_a_key_keeps_its_curve_and_its_lengths(driver, bus):
    slot = driver.load(CURVE, 5)[1].handle.slot
    weaker = {"PRIME": 23, "ORDER": 7, "GENERATOR_X": 1, "SECRET": 1}
    assert bus.do("CURVE_PUBLIC_KEY", slot, [("PRIME", 1, 1), ("ORDER", 1, 1)], **weaker) == "OK"
    assert (bus.get(0), bus.get(2)) == CURVE.times(5)
    assert bus.do("RSA_PRIVATE", slot, BASE=2) == "WRONG_KIND"


def test_the_bus_puts_nothing_beyond_the_numbers(driver, bus):
    slot = driver.load(CURVE, 5)[1].handle.slot
    bus.until_idle()
    for address in (layout.ONE, layout.ZERO, layout.VAULT.first + 20, layout.RESULTS.end - 1):
        bus.put_at(address, 77)
    assert bus.do("CURVE_PUBLIC_KEY", slot) == "OK"
    assert (bus.get(0), bus.get(layout.RESULTS.end - 1)) == (CURVE.times(5)[0], 0)
    assert bus.get(PLACE["SECRET"]) == 0


def test_an_aborted_command_releases_nothing_and_spoils_nothing(driver, bus):
    key = driver.load_rsa(RSA)[1]
    for cycles in (100, 101, 102, 103, 30_000):
        bus.begin("RSA_PRIVATE", key.handle.slot, BASE=2)
        wait(driver, cycles)
        bus.write(R.REG_CONTROL, R.CONTROL_ABORT_MASK)
        assert (bus.outcome(), bus.get(0)) == ("ABORTED", 0)
    assert driver.rsa_private(key, pow(2, RSA["e"], RSA["n"])) == (Status.OK, 2)


@pytest.mark.parametrize("name", ["P", "Q", "EXPONENT_P", "EXPONENT_Q", "COEFFICIENT"])
def test_a_wrong_half_is_never_released(driver, bus, name):
    """Two flips in one lane pass the parity check, so only the public power can notice."""
    key = driver.load_rsa(RSA)[1]
    flip(driver, in_slot(key, name), 5, 9)
    assert (bus.do("RSA_PRIVATE", key.handle.slot, BASE=3), bus.get(0)) == ("FAULT", 0)


@pytest.mark.parametrize(("name", "bits"), [("SECRET", [7]), ("ORDER", [7]), ("CURVE_B", [5, 9])])
def test_a_damaged_key_signs_nothing(driver, name, bits):
    key = driver.load(CURVE, 5)[1]
    flip(driver, in_slot(key, name), *bits)
    assert driver.sign(key, bytes(20)) == (Status.ERROR_FAULT, None)


def test_a_damaged_instruction_is_a_fault(driver, bus):
    parity_of_entry = isa.ENTRY_WORDS * COMMANDS["MODEXP"], isa.INSTRUCTION_BITS
    flip(driver, *parity_of_entry, memory=b"engine.rom.memory")
    outcome = bus.do("MODEXP", 0, SMALL, MODULUS=1001, BASE=2, EXPONENT=3)
    flip(driver, *parity_of_entry, memory=b"engine.rom.memory")
    assert outcome == "FAULT"


@pytest.mark.parametrize("address", [nonce.NONCE, modular.EXPONENT])
def test_the_two_runs_of_a_checked_signature_must_agree(driver, bus, address):
    """Another nonce, or another multiple, still gives a point of the curve."""
    key = driver.load(CURVE, 5, MAY_SIGN)[1]
    assert bus.do("CURVE_SIGN", key.handle.slot, DIGEST=1) == "OK"
    both_runs = bus.read(R.REG_CYCLES)
    bus.begin("CURVE_SIGN", key.handle.slot, DIGEST=1)
    wait(driver, both_runs // 4)
    flip(driver, address, *((5, 9) if address == nonce.NONCE else (225, 229)))
    assert (bus.outcome(), bus.get(4)) == ("FAULT", 0)


def test_the_binary_fields_registers_are_wiped(verilate, tmp_path):
    simulator = open_to_damage(B233, verilate, tmp_path)
    bus, library = WideBus(simulator), simulator._library
    library.is_zero.restype = c_bool
    assert bus.do("LOAD_CURVE_KEY", 0, [("ORDER", 1, 30)], SECRET=3**100) == "OK"
    for ending in ("OK", "ABORTED"):
        bus.begin("CURVE_PUBLIC_KEY")
        library.idle(simulator._simulator, 3000)
        assert not library.is_zero(b"engine.field_registers.memory")
        bus.write(R.REG_CONTROL, R.CONTROL_ABORT_MASK * (ending == "ABORTED"))
        assert bus.outcome() == ending
        assert bool(bus.get(0)) == (ending == "OK")
        assert library.is_zero(b"engine.field_registers.memory")
    simulator.close()


def test_the_manuals_commands_work(cli, tmp_path):
    page = (Path(__file__).parents[2] / "docs/wide.md").read_text()
    (tmp_path / "README.md").write_text(page)
    for line in filter(None, page.split("```sh")[1].split("```")[0].splitlines()):
        if line.startswith("k1core "):
            cli(line.removeprefix("k1core "))
        else:
            assert subprocess.check_output(line.split()) == b"Verified OK\n"


def test_the_driver_works_through_the_board_design(tmp_path_factory):
    board = system.Board(system.library(WIDE.name, tmp_path_factory.getbasetemp()), CORE_ADDRESS)
    board.address = board.transport.value
    modulus = 2**521 - 1
    assert Driver(board).modexp(3, modulus - 2, modulus) == (Status.OK, pow(3, -1, modulus))
    board.close()


@pytest.mark.parametrize("case", cases_of("tests.wide.bus_cases"))
def test_in_icarus(tmp_path_factory, case):
    assert passes(WIDE.name, "tests.wide.bus_cases", case, tmp_path_factory.getbasetemp())
