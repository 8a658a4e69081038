"""Each guard of the core, with chosen damage, from the bus and through the driver."""

from dataclasses import replace
from random import Random

import k1core
import pytest

from bluespec.microcode import isa
from bluespec.microcode.image import read_image
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.variables import FIRST_HALF
from extracted.curves import SECP256K1
from tests import reference
from tests.host.faults import FaultyTransport
from tests.host.registers import PERMISSIONS, R, command, field
from tests.reference import N, to_bytes

D, Z = (pow(base, 1000, N) for base in (3, 7))
SIGNATURE = reference.sign(D, Z)
CHECKED = PERMISSIONS | R.COMMAND_CHECKED_MASK
IMAGE = read_image(SECP256K1)
MICROCODE = "engine.fetch.rom.memory"
ZERO = IMAGE.registers.index(0, isa.WRITABLE_REGISTERS)
_COMB = map(Instruction.decode, IMAGE.microcode[IMAGE.routines["multiply_generator"] :])
RECODED = next(x.a for x in _COMB if x.opcode == Opcode.COMB)
# Cycles into a checked signature.
HASHING, MULTIPLYING, SECOND_RUN, WIPING_LAST = 300, 2000, 3150, 4197


def assert_signs(bus):
    assert bus.run(command("SIGN"), DIGEST=Z) == R.OUTCOME_OK
    assert bus.results() == SIGNATURE[:2]


def assert_fault(bus):
    assert bus.finish() == R.OUTCOME_FAULT
    assert bus.results() == (0, 0)
    assert field(bus.read(R.REG_STATUS), "STATUS_RECOVERY_ID") == 0


def clear(bus):
    bus.write(R.REG_CONTROL, R.CONTROL_CLEAR_MASK)


def rewrite(sim, routine, opcode, b, /, **changes):
    """Changes the routine's first such instruction, and keeps its parity right."""
    for address in range(IMAGE.routines[routine], len(IMAGE.microcode)):
        old = Instruction.decode(IMAGE.microcode[address])
        if (old.opcode, old.b) == (opcode, b):
            difference = old.encode() ^ replace(old, **changes).encode()
            difference |= difference.bit_count() % 2 << isa.INSTRUCTION_BITS
            for bit in range(difference.bit_length()):
                if difference >> bit & 1:
                    sim.flip(MICROCODE, bit, address)
            return
    pytest.fail("no such instruction")


@pytest.mark.parametrize(
    ("register", "cycles"),
    [
        *(("engine.sha256.rg_state", cycles) for cycles in (HASHING, MULTIPLYING)),
        # The two inverses, which the runs share.
        *(("engine.inverter.rg_state", cycles) for cycles in (1400, SECOND_RUN - 400)),
    ],
)
def test_runs_that_differ_are_a_fault_in_the_usual_time(bus, sim, register, cycles):
    bus.load(D, flags=CHECKED)
    assert_signs(bus)
    usual = bus.read(R.REG_CYCLES)
    bus.start(command("SIGN"), DIGEST=Z)
    sim.idle(cycles)
    sim.flip(register, 100)
    assert_fault(bus)
    assert bus.read(R.REG_CYCLES) == usual
    assert_signs(bus)


@pytest.mark.parametrize("output", range(isa.OUTPUTS))
@pytest.mark.parametrize("repeat", [0, isa.CONFIRMING])
def test_an_output_that_is_not_given_or_not_repeated_is_a_fault(bus, sim, output, repeat):
    """The public key's third is zero, as a result is that was never given."""
    bus.load(D, flags=CHECKED)
    rewrite(
        sim,
        "finish_public_key" if output < 2 and not repeat else "confirm_public_key",
        Opcode.OUTPUT,
        repeat + output,
        opcode=Opcode.NOP,
    )
    bus.start(command("PUBLIC_KEY"))
    assert_fault(bus)


def test_an_output_after_its_confirmation_is_a_fault(bus, sim):
    bus.load(D, flags=CHECKED)
    rewrite(sim, "wipe", Opcode.FP_INVERT, 0, opcode=Opcode.OUTPUT)
    bus.start(command("SIGN"), DIGEST=Z)
    assert_fault(bus)


@pytest.mark.parametrize("name", ["PUBLIC_KEY", "EXCHANGE", "TWEAK_X_ONLY"])
@pytest.mark.parametrize(("flags", "outcome"), [(PERMISSIONS, "OK"), (CHECKED, "FAULT")])
def test_a_wrong_digit_passes_only_for_an_unchecked_key(bus, sim, name, flags, outcome):
    """One copy of the scalar is wrong. In a comb, that gives another point of the curve."""
    x, y = SECP256K1.generator
    bus.load(D, flags=flags | R.COMMAND_MAY_TWEAK_MASK)
    bus.start(command(name, flags=1 << R.COMMAND_TARGET_SHIFT), DIGEST=Z, POINT_X=x, POINT_Y=y)
    sim.idle(MULTIPLYING if name == "EXCHANGE" else HASHING)
    for copy in range(2):
        sim.flip(
            f"engine.registers.rams_{copy}.memory",
            0,
            FIRST_HALF.register if name == "EXCHANGE" else RECODED,
        )
    assert bus.finish() == getattr(R, f"OUTCOME_{outcome}")


def test_a_bad_nonce_is_confirmed_and_stays_a_bad_nonce(bus, sim):
    bus.load(D, flags=CHECKED)
    assert_signs(bus)
    usual = bus.read(R.REG_CYCLES)
    rewrite(sim, "give_signature", Opcode.REQUIRE, R.OUTCOME_BAD_NONCE, a=ZERO)
    assert bus.run(command("SIGN"), DIGEST=Z) == R.OUTCOME_BAD_NONCE
    assert (bus.read(R.REG_CYCLES), bus.results()) == (usual, (0, 0))


@pytest.mark.parametrize("flags", [PERMISSIONS, CHECKED], ids=["unchecked", "checked"])
@pytest.mark.parametrize(
    ("memory", "bit", "words"),
    [
        (MICROCODE, 0, [IMAGE.routines["derive_nonce"] + 5]),
        (MICROCODE, isa.INSTRUCTION_BITS, [IMAGE.routines["wipe"]]),
        ("engine.table_rom.memory", 255, range(isa.POINTS_PER_BLOCK)),
        ("engine.registers.rams_0.memory", 256, [ZERO]),
        ("engine.registers.rams_1.memory", 77, [IMAGE.registers.index(N)]),
    ],
)
def test_a_damaged_memory_word_fails_either_mode(bus, sim, flags, memory, bit, words):
    bus.load(D, flags=flags)
    for word in words:
        sim.flip(memory, bit, word)
    bus.start(command("SIGN"), DIGEST=Z)
    assert_fault(bus)
    clear(bus)
    assert (bus.run(command("ERASE_KEY")), bus.read(R.REG_SLOTS)) == (R.OUTCOME_OK, 0)


@pytest.mark.parametrize(
    ("register", "bit"),
    [
        *(("keys_rg_slots_0", bit) for bit in range(6)),
        *[("keys_rg_slots_0_parity", 0), ("keys_rg_keys_0", 200), ("keys_rg_parities_0", 31)],
    ],
)
def test_a_slot_damaged_at_rest_fails_alone_and_can_be_erased(bus, sim, register, bit):
    bus.load(D, flags=CHECKED)
    bus.load(D, 1)
    sim.flip(register, bit)
    assert bus.run(command("SIGN", 1), DIGEST=Z) == R.OUTCOME_OK
    assert bus.run(command("VERIFY")) == R.OUTCOME_BAD_POINT
    for name in ("SIGN", "PUBLIC_KEY"):
        bus.start(command(name), DIGEST=Z)
        assert_fault(bus)
    assert bus.run(command("ERASE_KEY")) == R.OUTCOME_OK
    bus.load(D, flags=CHECKED)
    assert_signs(bus)


@pytest.mark.parametrize(
    ("register", "bit"),
    [("keys_rg_slots_0", 4), ("keys_rg_slots_1", 0), ("keys_rg_keys_0", 9), ("rg_command", 0)],
)
def test_a_tweak_that_meets_damage_derives_no_key(bus, sim, register, bit):
    """The first would give the parent a permission, and the last names another target."""
    bus.load(D, flags=R.COMMAND_MAY_TWEAK_MASK)
    target = 1 << R.COMMAND_TARGET_SHIFT
    bus.start(command("TWEAK_X_ONLY", flags=PERMISSIONS | target), DIGEST=Z)
    sim.idle(HASHING)
    sim.flip(register, bit)
    assert_fault(bus)
    assert field(bus.read(R.REG_SLOTS), "SLOTS_LOADED") == 1


def test_a_key_damaged_while_it_is_staged_is_not_loaded(bus, sim):
    bus.put(KEY=D)
    sim.flip("operands_rg_words_0", 9)
    assert bus.run(command("LOAD_KEY", flags=CHECKED)) == R.OUTCOME_FAULT
    assert bus.read(R.REG_SLOTS) == 0


def test_a_failure_never_reads_as_ok(bus, sim):
    assert bus.run(command("LOAD_KEY"), KEY=0) == R.OUTCOME_BAD_KEY
    sim.flip("rg_outcome", R.OUTCOME_BAD_KEY.bit_length() - 1)
    assert field(bus.read(R.REG_STATUS), "STATUS_OUTCOME") == R.OUTCOME_FAULT


def test_a_load_whose_slot_flips_as_it_ends_fails_or_stores_the_key(bus, sim):
    bus.load(D)
    cycles, signatures = bus.read(R.REG_CYCLES), set()
    for delay in range(cycles - 6, cycles + 1):
        assert bus.run(command("ERASE_KEY")) == R.OUTCOME_OK
        bus.start(command("LOAD_KEY", flags=PERMISSIONS), KEY=D)
        sim.idle(delay)
        sim.flip("keys_rg_slots_0", 5)
        bus.finish()
        clear(bus)
        signatures.add((bus.run(command("SIGN"), DIGEST=Z), bus.results()))
    assert signatures == {(R.OUTCOME_FAULT, (0, 0)), (R.OUTCOME_OK, SIGNATURE[:2])}


@pytest.mark.parametrize(
    ("register", "bit"),
    [
        *[("operands_rg_words_1", 0), ("operands_rg_words_2", 255), ("rg_clear_operands", 0)],
        *(("rg_phase", bit) for bit in range(3)),
    ],
)
def test_damage_before_the_command_fails_it(bus, sim, register, bit):
    bus.load(D, flags=CHECKED)
    bus.put(DIGEST=Z, ENTROPY=Z)
    sim.flip(register, bit)
    bus.until_idle()
    bus.start(command("SIGN_WITH_ENTROPY"))
    assert_fault(bus)
    assert_signs(bus)


@pytest.mark.parametrize("cycles", [MULTIPLYING, WIPING_LAST])
@pytest.mark.parametrize(
    ("register", "bit"),
    [
        *(("rg_phase", bit) for bit in range(3)),
        *[("rg_checked", 0), ("rg_outcome", 2), ("rg_clear_results", 0)],
        *(("rg_command", bit) for bit in (13, 21)),  # The lowest bits of the slot and of the code.
    ],
)
def test_damaged_control_is_a_fault_and_no_hang(bus, sim, register, bit, cycles):
    bus.load(D, flags=CHECKED)
    bus.start(command("SIGN"), DIGEST=Z)
    sim.idle(cycles)
    sim.flip(register, bit)
    assert_fault(bus)
    clear(bus)
    if register == "rg_checked":  # Only the start of a command is sure to write it anew.
        bus.run(command("VERIFY"))
    assert_signs(bus)


@pytest.mark.parametrize("register", ["address", "routine", "return", "reruns", "pause_left"])
def test_a_flip_in_the_fetchers_place_fails_a_command_but_no_erasure(bus, sim, register):
    bus.load(D)
    bus.start(command("SIGN"), DIGEST=Z)
    sim.idle(HASHING)
    sim.flip(f"engine.fetch.rg_{register}_parity")
    assert_fault(bus)
    clear(bus)
    sim.flip(f"engine.fetch.rg_{register}_parity")
    assert bus.run(command("ERASE_KEY")) == R.OUTCOME_OK


def test_the_driver_erases_a_key_despite_damage_that_fails_one_command(bus, sim):
    transport = FaultyTransport(bus)
    with k1core.Core("damaged", transport) as core:
        key = core.load_key(to_bytes(D))
        sim.flip("rg_checked")
        transport.commands.clear()
        key.erase()
    assert (transport.commands, bus.read(R.REG_SLOTS)) == ([R.CODE_ERASE_KEY] * 2, 0)


def test_nothing_shows_while_busy_even_if_done_is_set(bus, sim):
    bus.load(D, flags=CHECKED)
    bus.start(command("SIGN"), DIGEST=Z)
    sim.idle(SECOND_RUN)
    sim.flip("rg_done")
    assert (bus.read(R.REG_STATUS), bus.results()) == (R.STATUS_BUSY_MASK, (0, 0))


@pytest.mark.parametrize(
    "register",
    ["results_rg_words_0", "results_rg_words_1", "results_rg_recovery_id", "rg_clear_results"],
)
def test_damage_after_done_withdraws_the_results(bus, sim, register):
    bus.load(D, flags=CHECKED)
    assert_signs(bus)
    sim.flip(register)
    assert_fault(bus)


@pytest.mark.parametrize("register", ["results_rg_words_1", "rg_clear_results"])
@pytest.mark.parametrize("offset", [R.REG_CYCLES, R.REG_RESULT_1 + 24])
def test_the_driver_notices_an_alarm_during_its_reads(bus, sim, register, offset):
    transport = FaultyTransport(bus)
    with k1core.Core("damaged", transport) as core:
        key = core.load_key(to_bytes(D), checked=True)
        transport.spoil_read(
            offset, lambda word: sim.flip(register, 255 * ("words" in register)) or word
        )
        with pytest.raises(k1core.FaultError):
            key.sign(to_bytes(Z))
        transport.heal()
        assert key.sign(to_bytes(Z)) == k1core.Signature(*SIGNATURE)


@pytest.mark.parametrize("cycles", [HASHING, SECOND_RUN])
def test_a_reset_in_either_run_leaves_a_working_core(bus, sim, cycles):
    bus.load(D, flags=CHECKED)
    bus.start(command("SIGN"), DIGEST=Z)
    sim.idle(cycles)
    sim.pulse_reset()
    bus.until_idle()
    assert (bus.read(R.REG_STATUS), bus.read(R.REG_SLOTS)) == (0, 0)
    bus.load(D, flags=CHECKED)
    assert_signs(bus)


@pytest.mark.parametrize("seed", range(8))
def test_no_alarm_follows_the_shortest_reset_from_any_state(bus, sim, state, seed):
    random = Random(seed)
    for element in state:
        words = range(isa.WRITABLE_REGISTERS if "rams" in element.name else 0)
        for word in words if element.is_memory else [0]:
            for bit in range(element.width):
                if random.getrandbits(1):
                    sim.flip(element.name, bit, word)
    sim.pulse_reset()
    bus.until_idle()
    bus.load(D, flags=CHECKED)  # With no CLEAR, which would drop an alarm.
    assert_signs(bus)
