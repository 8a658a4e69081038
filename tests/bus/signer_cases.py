"""cocotb tests of the signing core's registers."""

import itertools
import os
import random

from cocotb.triggers import ClockCycles

from bluespec.regmap import OPERANDS
from tests import p256, reference
from tests.bus import bench as any_core
from tests.bus.bench import long_test, short_test
from tests.host.registers import OFFSETS, PERMISSIONS, R, command, field
from tests.reference import N, x_of, y_of

D, Z = pow(3, 1000, N), pow(7, 1000, N)
REFERENCE = {"secp256k1": reference, "p256": p256}[os.environ["CURVE"]]
LOAD = command("LOAD_KEY", 0, PERMISSIONS)
GUARDED_OPERANDS = ("KEY", "DIGEST", "ENTROPY")


class Bench(any_core.Bench):
    SCRATCH, SCRATCH_VALUES = R.REG_INTERRUPT, (1, 0)
    IDENTITY_AT, IDENTITY = R.REG_IDENTITY, R.IDENTITY
    AFTER_IDENTITY = R.VERSION_MAJOR << R.VERSION_MAJOR_SHIFT | R.VERSION_MINOR

    async def busy(self):
        return field(await self.read(R.REG_STATUS), "STATUS_BUSY")

    async def begin(self, word, **operands):
        for name, number in operands.items():
            await self.write(getattr(R, f"REG_{name}"), number, 32)
        await self.write(R.REG_COMMAND, word)

    async def run(self, word, **operands):
        await self.begin(word, **operands)
        await self.until_idle()
        return field(await self.read(R.REG_STATUS), "STATUS_OUTCOME")

    async def results(self):
        return await self.read(R.REG_RESULT_0, 32), await self.read(R.REG_RESULT_1, 32)

    async def check_a_result(self):
        """n - 1 loads and n does not, which shows that the words arrive whole and in place."""
        assert await self.run(LOAD, KEY=N) == R.OUTCOME_BAD_KEY
        assert await self.run(LOAD, KEY=N - 1) == R.OUTCOME_OK
        assert await self.run(command("ERASE_KEY")) == R.OUTCOME_OK


@short_test
async def every_offset_is_answered_idle_and_busy(dut):
    bench = await Bench.start(dut)
    for busy in (0, 1):
        if busy:
            await bench.begin(command("VERIFY"))
        window = await bench.read(0, R.WINDOW_BYTES)
        assert window % 2**32 == R.IDENTITY
        assert window >> 8 * (R.REG_RIGHTS + 4) == 0
        await bench.write(0, 0, 4 * len(OFFSETS))
        assert await bench.busy() == busy


@short_test
async def operands_honour_strobes(dut):
    bench = await Bench.start(dut)
    for d, outcome in ((N, R.OUTCOME_BAD_KEY), (N - 1, R.OUTCOME_OK)):
        for index, byte in reversed(list(enumerate(d.to_bytes(32, "little")))):
            await bench.write(R.REG_KEY + index, byte, 1)
        assert await bench.run(LOAD) == outcome
    for missing in range(4):
        await bench.write(R.REG_KEY + 4, 1, 28)
        for index in set(range(4)) - {missing}:
            await bench.write(R.REG_KEY + index, 1, 1)
        assert await bench.run(command("LOAD_KEY", 1)) == R.OUTCOME_KEY_INCOMPLETE


@short_test
async def a_strobe_changes_its_own_byte_of_its_own_operand(dut):
    """The buffers cannot be read over the bus, so this looks inside. Each bit of each byte
    changes, and so does its parity bit, if it has one."""
    bench = await Bench.start(dut)
    chosen = random.Random(1)
    expected = {name: bytearray(32) for name in OPERANDS}
    for flipped, name, index in itertools.product((None, 0xFF, 0x01), OPERANDS, range(32)):
        expected[name][index] ^= flipped or chosen.randrange(1, 255)
        await bench.write(getattr(R, f"REG_{name}") + index, expected[name][index], 1)
        for other, number in OPERANDS.items():
            held = int(getattr(dut, f"operands_rg_words_{number}").value)
            assert held.to_bytes(32, "little") == expected[other]
        for other in GUARDED_OPERANDS:
            held = int(getattr(dut, f"operands_rg_parities_{OPERANDS[other]}").value)
            assert held == sum(x.bit_count() % 2 << i for i, x in enumerate(expected[other]))


@short_test
async def other_registers_need_all_strobes(dut):
    bench = await Bench.start(dut)
    for size in (1, 2, 3):
        await bench.write(R.REG_COMMAND, R.CODE_VERIFY, size)
        await bench.write(R.REG_INTERRUPT, 1, size)
        assert (await bench.read(R.REG_STATUS), await bench.read(R.REG_INTERRUPT)) == (0, 0)
    assert await bench.read(R.REG_IDENTITY + 3, 1) == R.IDENTITY >> 24


@short_test
async def irq_follows_done_and_enable(dut):
    bench = await Bench.start(dut)
    await bench.run(command("ERASE_KEY"))
    steps = [(R.REG_INTERRUPT, 0, 0), (R.REG_INTERRUPT, 1, 1), (R.REG_INTERRUPT, 0, 0)]
    steps += [(R.REG_INTERRUPT, 1, 1), (R.REG_CONTROL, R.CONTROL_CLEAR_MASK, 0)]
    for offset, value, level in steps:
        await bench.write(offset, value)
        await ClockCycles(dut.aclk, 2)
        assert bench.pin("irq") == level


@short_test
async def reset_ends_a_command_and_empties_the_slots(dut):
    bench = await Bench.start(dut)
    await bench.write(R.REG_INTERRUPT, 1)
    assert await bench.run(LOAD, KEY=D) == R.OUTCOME_OK
    await bench.begin(command("PUBLIC_KEY"))
    await ClockCycles(dut.aclk, 300)
    await bench.reset()
    assert await bench.busy()
    await bench.until_idle()
    for offset in (R.REG_STATUS, R.REG_SLOTS, R.REG_INTERRUPT):
        assert await bench.read(offset) == 0
    assert await bench.run(command("SIGN")) == R.OUTCOME_SLOT_EMPTY
    await bench.check_a_result()


@long_test
async def a_signature_from_power_up_has_no_unknown_bit(dut):
    bench = await Bench.start(dut)
    assert await bench.run(LOAD, KEY=D) == R.OUTCOME_OK
    assert await bench.run(command("SIGN"), DIGEST=Z) == R.OUTCOME_OK
    assert await bench.results() == REFERENCE.sign(D, Z)[:2]


@long_test
async def a_verification_from_power_up_has_no_unknown_bit(dut):
    bench = await Bench.start(dut)
    public, (r, s, _) = REFERENCE.public_key(D), REFERENCE.sign(D, Z)
    point = {"POINT_X": x_of(public), "POINT_Y": y_of(public)}
    outcome = await bench.run(command("VERIFY"), DIGEST=Z, SIGNATURE_R=r, SIGNATURE_S=s, **point)
    assert outcome == R.OUTCOME_OK
