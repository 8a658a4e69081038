"""cocotb tests of the HLS core's register block."""

import itertools
import random

from cocotb.triggers import ClockCycles

from tests.bus import bench as any_core
from tests.bus.bench import short_test
from tests.hls.field_core import KERNEL, R
from tests.reference import P

A, B = pow(3, 1000, P), pow(7, 1000, P)
LONGER_THAN_AN_OPERATION = 200


class Bench(any_core.Bench):
    SCRATCH, SCRATCH_VALUES = R.REG_OPERATION, (0xA5A5A5A5, 0x5A5A5A5A)
    IDENTITY_AT, IDENTITY, AFTER_IDENTITY = R.REG_IDENTITY, R.IDENTITY, 0

    async def busy(self):
        return not await self.read(R.REG_CONTROL) & R.CONTROL_IDLE

    async def load(self, operation=KERNEL.MULTIPLY):
        await self.write(R.REG_OPERATION, operation)
        await self.write(R.REG_A, A, 32)
        await self.write(R.REG_B, B, 32)

    async def go(self):
        await self.write(R.REG_CONTROL, R.CONTROL_START)

    async def finish(self):
        """Reads nothing, as a read of CONTROL would change it."""
        await ClockCycles(self.dut.aclk, LONGER_THAN_AN_OPERATION)

    async def check_a_result(self):
        await self.load()
        await self.go()
        await self.until_idle()
        assert await self.read(R.REG_RESULT, 32) == A * B % P
        assert await self.read(R.REG_STATUS) == KERNEL.OK

    async def irq(self):
        await ClockCycles(self.dut.aclk, 2)
        return self.pin("irq")


@short_test
async def operands_honour_strobes(dut):
    bench = await Bench.start(dut)
    for base, size in ((R.REG_OPERATION, 4), (R.REG_A, 32), (R.REG_B, 32)):
        await bench.write(base, 256**size - 1, size)
        expected = bytearray(b"\xff" * size)
        for index in random.Random(1).sample(range(size), size):
            await bench.write(base + index, index, 1)
            expected[index] = index
            word = index & ~3
            assert await bench.read(base + word) == int.from_bytes(expected[word:][:4], "little")
        assert await bench.read(base, size) == int.from_bytes(expected, "little")


@short_test
async def control_registers_need_their_strobe(dut):
    bench = await Bench.start(dut)
    # A narrow write may repeat its byte on the other lanes, which the master's model never does.
    for offset in (R.REG_CONTROL, R.REG_GIE, R.REG_IER, R.REG_ISR):
        aw, w = bench.channels["aw"], bench.channels["w"]
        await aw.send(aw._transaction_obj(awaddr=offset))
        await w.send(w._transaction_obj(wdata=0xFFFFFFFF, wstrb=0b1110))
        await bench.channels["b"].recv()
    assert await bench.read(R.REG_CONTROL, 16) == R.CONTROL_IDLE


@short_test
async def flags_clear_when_read(dut):
    bench = await Bench.start(dut)
    await bench.go()
    assert await bench.read(R.REG_CONTROL) == R.CONTROL_START
    await bench.finish()
    assert await bench.read(R.REG_CONTROL) == R.CONTROL_DONE | R.CONTROL_IDLE | R.CONTROL_READY
    assert await bench.read(R.REG_CONTROL) == R.CONTROL_IDLE
    for offset in (R.REG_STATUS_VALID, R.REG_RESULT_VALID):
        assert [await bench.read(offset) for _ in range(2)] == [1, 0]


@short_test
async def done_is_seen_exactly_once_whenever_the_polls_fall(dut):
    bench = await Bench.start(dut)
    for delay in range(1, 9):
        await bench.go()
        await ClockCycles(dut.aclk, delay)
        polls = [await bench.read(R.REG_CONTROL) for _ in range(LONGER_THAN_AN_OPERATION // 4)]
        assert sum(bool(poll & R.CONTROL_DONE) for poll in polls) == 1


@short_test
async def irq_needs_both_enables_and_isr_toggles(dut):
    bench = await Bench.start(dut)
    done, ready = R.INTERRUPT_DONE, R.INTERRUPT_READY
    for gie, ier in itertools.product((0, 1), (0, done, ready, done | ready)):
        await bench.write(R.REG_GIE, gie)
        await bench.write(R.REG_IER, ier)
        await bench.go()
        assert not await bench.irq()
        await bench.finish()
        assert (await bench.read(R.REG_ISR), await bench.irq()) == (ier, bool(gie and ier))
        await bench.write(R.REG_ISR, ier)
        assert (await bench.read(R.REG_ISR), await bench.irq()) == (0, 0)
    await bench.write(R.REG_ISR, done)
    assert (await bench.read(R.REG_ISR), await bench.irq()) == (done, 1)


@short_test
async def reset_ends_an_operation_and_zeroes_the_registers(dut):
    bench = await Bench.start(dut)
    await bench.write(R.REG_GIE, R.GIE_ENABLE)
    await bench.write(R.REG_IER, R.INTERRUPT_DONE)
    await bench.check_a_result()
    await bench.go()
    await ClockCycles(dut.aclk, 10)
    await bench.reset()
    await bench.finish()
    assert await bench.read(0, 256) == R.CONTROL_IDLE | R.IDENTITY << 8 * R.REG_IDENTITY
    assert not await bench.irq()
    await bench.check_a_result()
