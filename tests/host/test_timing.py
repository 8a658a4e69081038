"""Each command takes one number of cycles, and the core's counter tells the truth about it."""

from contextlib import closing

import pytest
from k1core._transports import Simulator

from tests import reference
from tests.host.registers import PERMISSIONS, Bus, R, command
from tests.reference import G, N, P, x_of, y_of
from tests.strategies import NIBBLE_PATTERNS, TOP

CEILINGS = {"PUBLIC_KEY": 6000, "SIGN": 6000, "SIGN_WITH_ENTROPY": 6000, "EXCHANGE": 16_000}
VERIFY_CEILING = 16_000
RESET_CEILING = 1000
KEYS = [1, N - 1, 2**255, NIBBLE_PATTERNS[2]]
DIGESTS = [0, TOP, N, NIBBLE_PATTERNS[0]]
POINTS = [(x_of(G), y_of(G)), (1, 1), (P + 1, y_of(reference.lift(1))), (0, 0)]
# From the edge that ends the write of COMMAND to the one that raises irq, the simulator counts
# the cycles of BUSY, give or take the registers of the bus interface.
BUS_LATENCY = 3


def timed(bus, word, **operands):
    """The outcome, the core's count, and the simulator's."""
    bus.write(R.REG_CONTROL, R.CONTROL_CLEAR_MASK)
    bus.start(word, **operands)
    start = bus.simulator.clock_edges
    edges = None
    # A wait runs the clock only while irq is low.
    while edges != bus.simulator.clock_edges - start:
        edges = bus.simulator.clock_edges - start
        assert edges < 10 * VERIFY_CEILING
        bus.wait()
    return bus.finish(), bus.read(R.REG_CYCLES), edges


def only_count(runs):
    counts = {(cycles, edges) for _, cycles, edges in runs}
    assert len(counts) == 1
    cycles, edges = counts.pop()
    assert cycles > 0
    assert abs(cycles - edges) <= BUS_LATENCY
    return cycles


def test_reset_and_every_command_keep_within_their_cycles():
    with closing(Simulator()) as simulator:
        bus = Bus(simulator)

        def assert_idle_within(cycles, what):
            deadline = simulator.clock_edges + cycles
            while bus.busy():
                assert simulator.clock_edges < deadline, f"{what} takes over {cycles} cycles"

        assert_idle_within(RESET_CEILING, "a reset")
        for name in ("LOAD_KEY", *CEILINGS, "VERIFY", "VERIFY_LOW_S", "ERASE_KEY"):
            bus.start(command(name, 0, PERMISSIONS), KEY=1)
            assert_idle_within(CEILINGS.get(name, VERIFY_CEILING), name)


@pytest.mark.parametrize("name", CEILINGS)
def test_operations_on_a_key(bus, name):
    runs = []
    for slot, (d, z, (x, y)) in enumerate(zip(KEYS, DIGESTS, POINTS, strict=True)):
        bus.load(d, slot)
        runs.append(timed(bus, command(name, slot), DIGEST=z, ENTROPY=d, POINT_X=x, POINT_Y=y))
        runs.append(timed(bus, command(name, slot), POINT_X=x_of(G), POINT_Y=y_of(G)))
    refusals = {R.OUTCOME_BAD_POINT} if name == "EXCHANGE" else set()
    assert {run[0] for run in runs} == {R.OUTCOME_OK} | refusals
    assert only_count(runs) <= CEILINGS[name]


@pytest.mark.parametrize("name", ["VERIFY", "VERIFY_LOW_S"])
def test_verification(bus, name):
    r, s, _ = reference.sign(1, N - 1)
    cases = [(POINTS[0], pair) for pair in [(r, s), (r, N - s), (0, 0), (1, 1), (TOP, TOP)]]
    cases += [(point, (r, s)) for point in POINTS[1:]]
    runs = [
        timed(bus, command(name), DIGEST=N - 1, POINT_X=x, POINT_Y=y, SIGNATURE_R=r, SIGNATURE_S=s)
        for (x, y), (r, s) in cases
    ]
    assert {run[0] for run in runs} == {R.OUTCOME_OK, R.OUTCOME_NOT_VALID, R.OUTCOME_BAD_POINT}
    assert only_count(runs) <= VERIFY_CEILING


@pytest.mark.parametrize(
    ("name", "ceiling"),
    [("SIGN_SCHNORR", 5000), ("VERIFY_SCHNORR", 13_000), ("TWEAK", 5000), ("TWEAK_X_ONLY", 5000)],
)
def test_schnorr_and_tweaks(bus, name, ceiling):
    runs, rights = [], R.COMMAND_MAY_SCHNORR_MASK | R.COMMAND_MAY_TWEAK_MASK
    for d, z, (x, _) in zip(KEYS, DIGESTS, POINTS, strict=True):
        r, s = divmod(int.from_bytes(reference.sign_schnorr(d, z.to_bytes(32), bytes(32))), TOP + 1)
        bus.load(d, 0, rights)
        word = command(name, 0, 1 << R.COMMAND_TARGET_SHIFT)
        runs.append(timed(bus, word, DIGEST=z, ENTROPY=d, POINT_X=x, SIGNATURE_R=r, SIGNATURE_S=s))
        for slot in (0, 1):
            bus.run(command("ERASE_KEY", slot))
    outcomes = {run[0] for run in runs}
    assert R.OUTCOME_OK in outcomes and (len(outcomes) > 1 or name == "SIGN_SCHNORR")
    assert only_count(runs) <= ceiling


def test_loading_and_erasing(bus):
    loads, erasures = [], []
    for d in [*KEYS, 0, N, TOP]:
        loads.append(timed(bus, command("LOAD_KEY", 0, PERMISSIONS), KEY=d))
        erasures.append(timed(bus, command("ERASE_KEY")))
    assert {run[0] for run in loads} == {R.OUTCOME_OK, R.OUTCOME_BAD_KEY}
    only_count(loads)
    only_count(erasures)


def test_the_package_reports_the_core_s_count(core, bus):
    bus.load(1)
    _, cycles, _ = timed(bus, command("SIGN"))
    with core.load_key(reference.to_bytes(2), checked=False) as key:
        key.sign(bytes(32))
        assert core.last_cycles == cycles
