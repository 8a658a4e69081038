"""cocotb tests of the AXI4-Lite rules, for any core."""

import itertools
import random

import cocotb
from cocotb.triggers import ClockCycles, gather

from tests.bus import field_cases, signer_cases
from tests.bus.bench import short_test

BENCHES = {"mkK1Core": signer_cases.Bench, "k1_field_axi": field_cases.Bench}


@short_test
async def address_and_data_come_in_either_order(dut):
    bench = await BENCHES[dut._name].start(dut)
    for late, delay in itertools.product(("aw", "w"), (1, 2, 3, 7)):
        for value in bench.SCRATCH_VALUES:
            bench.channels[late].pause = True
            write = cocotb.start_soon(bench.write(bench.SCRATCH, value))
            await ClockCycles(dut.aclk, delay)
            bench.channels[late].pause = False
            await write
            assert await bench.read(bench.SCRATCH) == value
    assert {-1, 1} <= bench.leads and min(bench.leads) < -4 and max(bench.leads) > 4, bench.leads


@short_test
async def responses_are_held_until_taken(dut):
    bench = await BENCHES[dut._name].start(dut)
    for name in ("b", "r"):
        bench.channels[name].set_pause_generator(itertools.cycle([True] * 12 + [False]))
    await bench.check_a_result()
    # The second read is offered while the answer to the first still waits.
    assert await bench.read(bench.IDENTITY_AT, 8) == bench.AFTER_IDENTITY << 32 | bench.IDENTITY
    assert min(bench.longest_stall.values()) >= 5


@short_test
async def reads_and_writes_interleave_under_random_stalls(dut):
    bench = await BENCHES[dut._name].start(dut)
    coin = random.Random(1)
    for channel in bench.channels.values():
        channel.set_pause_generator(coin.random() < 0.5 for _ in itertools.count())

    async def keep_reading():
        for _ in range(100):
            assert await bench.read(bench.IDENTITY_AT) == bench.IDENTITY

    await gather(keep_reading(), bench.check_a_result())
