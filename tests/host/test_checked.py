"""Checked mode with no fault, and the host's side of a fault. tests/faults damages the core."""

import k1core
import pytest
from k1core import Signature, _cli

from tests import reference
from tests.host.faults import FaultyTransport
from tests.host.registers import PERMISSIONS, R, command, field
from tests.host.test_timing import DIGESTS, KEYS, only_count, timed
from tests.reference import G, to_bytes, x_of, y_of

CHECKED = PERMISSIONS | R.COMMAND_CHECKED_MASK
SECRET, DIGEST = to_bytes(11), to_bytes(12)
SIGNATURE = Signature(*reference.sign(11, 12))


@pytest.fixture
def transport(bus):
    return FaultyTransport(bus)


def lose_the_flag(transport):
    transport.on_write = lambda offset, word: (
        word & ~R.COMMAND_CHECKED_MASK if offset == R.REG_COMMAND else word
    )


def test_the_flag_belongs_to_the_slot(bus):
    bus.load(11, 0)
    bus.load(11, 2, CHECKED)
    assert field(bus.read(R.REG_SLOTS), "SLOTS_CHECKED") == 1 << 2
    counts = [
        timed(bus, command("SIGN", slot, flags))[1]
        for slot in (0, 2)
        for flags in (0, R.COMMAND_CHECKED_MASK)
    ]
    assert counts[0] == counts[1] < counts[2] == counts[3]
    bus.run(command("ERASE_KEY", 2, CHECKED))
    assert field(bus.read(R.REG_SLOTS), "SLOTS_CHECKED") == 0


@pytest.mark.parametrize("name", ["SIGN", "SIGN_WITH_ENTROPY"])
def test_a_checked_signature_is_the_same_and_its_runs_overlap(bus, name):
    runs = []
    for d, z in zip(KEYS, DIGESTS, strict=True):
        bus.load(d, flags=CHECKED)
        runs.append(timed(bus, command(name), DIGEST=z, ENTROPY=d))
        recovery_id = field(bus.read(R.REG_STATUS), "STATUS_RECOVERY_ID")
        entropy = None if name == "SIGN" else to_bytes(d)
        assert (*bus.results(), recovery_id) == reference.sign(d, z, entropy)
        bus.run(command("ERASE_KEY"))
    bus.load(1)
    assert 1.2 < only_count(runs) / timed(bus, command(name))[1] < 1.5


@pytest.mark.parametrize("name", ["PUBLIC_KEY", "EXCHANGE"])
def test_other_results_are_the_same_and_take_longer_to_confirm(bus, name):
    runs, results = [], []
    for slot, flags in enumerate((PERMISSIONS, CHECKED)):
        bus.load(11, slot, flags)
        runs.append(timed(bus, command(name, slot), POINT_X=x_of(G), POINT_Y=y_of(G)))
        results.append(bus.results())
    assert runs[0][0] == runs[1][0] == R.OUTCOME_OK and runs[0][1] < runs[1][1]
    assert results[0] == results[1]


def test_a_verification_ignores_the_slot(bus):
    bus.load(11, 1, CHECKED)
    assert timed(bus, command("VERIFY", 0)) == timed(bus, command("VERIFY", 1))


def test_an_abort_in_either_run_or_as_the_results_are_confirmed(bus):
    bus.load(11, flags=CHECKED)
    whole = timed(bus, command("SIGN"))[1]
    # A read takes three cycles and a write four, so together they reach every cycle.
    for delay in [100, whole // 2, whole - 500, *range(whole - 52, whole - 36)]:
        bus.start(command("SIGN"), DIGEST=12)
        deadline = bus.simulator.clock_edges + delay
        while (deadline - bus.simulator.clock_edges) % 3:
            bus.write(R.REG_DIGEST, 0)
        while bus.simulator.clock_edges < deadline:
            assert bus.read(R.REG_STATUS) == R.STATUS_BUSY_MASK
        assert bus.simulator.clock_edges == deadline
        bus.write(R.REG_CONTROL, R.CONTROL_ABORT_MASK)
        assert (bus.finish(), bus.results()) == (R.OUTCOME_ABORTED, (0, 0))
        assert bus.read(R.REG_CYCLES) < delay + 300
    assert bus.run(command("SIGN"), DIGEST=12) == R.OUTCOME_OK
    assert bus.results() == (SIGNATURE.r, SIGNATURE.s)


def test_the_package_checks_unless_told_otherwise(core):
    cycles = []
    for options in ({}, {"checked": False}, {"checked": True}):
        with core.load_key(SECRET, **options) as key:
            assert key.sign(DIGEST) == SIGNATURE
            cycles.append(core.last_cycles)
    assert cycles[0] == cycles[2] > cycles[1]


def test_a_fault_has_its_own_error_and_renews_the_self_test(transport):
    with k1core.Core("faulty", transport) as core:
        key = core.load_key(SECRET, checked=True)
        transport.force_outcome(R.OUTCOME_FAULT)
        for use in (lambda: key.sign(DIGEST), lambda: core.verify(G, DIGEST, SIGNATURE), key.erase):
            with pytest.raises(k1core.FaultError, match="detected a fault"):
                use()
        transport.heal()
        key.erase()
        transport.commands.clear()
        core.load_key(SECRET)
        assert R.CODE_EXCHANGE in transport.commands


def test_a_core_of_version_1_0_is_refused_and_never_written(transport):
    transport.spoil_read(R.REG_VERSION, lambda word: word & ~R.VERSION_MINOR_MASK)
    with pytest.raises(k1core.UnsupportedError, match="version"):
        k1core.Core("old", transport)
    assert {kind for kind, _, _ in transport.accesses} == {"read"}


def test_a_core_that_ignores_the_flag_keeps_no_key(transport):
    with k1core.Core("replaced", transport) as core:
        core.self_test()
        lose_the_flag(transport)
        with pytest.raises(k1core.UnsupportedError):
            core.load_key(SECRET, checked=True)
        assert transport.bus.read(R.REG_SLOTS) == 0


def test_a_core_that_only_claims_to_check_fails_the_self_test(transport):
    lose_the_flag(transport)
    transport.spoil_read(R.REG_SLOTS, lambda word: word | R.SLOTS_CHECKED_MASK)
    with k1core.Core("pretending", transport) as core:
        with pytest.raises(k1core.DeviceError, match="step: sign twice"):
            core.self_test()
        assert transport.bus.read(R.REG_SLOTS) == 0


class TestCommand:
    @pytest.fixture
    def sign(self, transport, tmp_path, monkeypatch, capfd):
        """Gives the exit status, the errors and whether there is a signature."""
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(_cli.shared, "open_core", lambda _: k1core.Core("faulty", transport))
        (tmp_path / "key").write_text(SECRET.hex())

        def run(*options):
            arguments = ["sign", "--key", "key", "-o", "sig", *options, "key"]
            status = _cli.main(arguments, standalone_mode=False) or 0
            return status, capfd.readouterr().err, (tmp_path / "sig").exists()

        return run

    @pytest.mark.parametrize(
        ("options", "checked"), [([], True), (["--checked"], True), (["--unchecked"], False)]
    )
    def test_it_checks_by_default(self, sign, transport, options, checked):
        written = []
        transport.on_write = lambda offset, word: written.append((offset, word)) or word
        assert sign(*options) == (0, "", True)
        loads = [w for at, w in written if at == R.REG_COMMAND and w & 0xFF == R.CODE_LOAD_KEY]
        assert field(loads[-1], "COMMAND_CHECKED") == checked

    def test_a_fault_is_a_device_fault(self, sign, transport):
        def fail_the_user_s_signature(offset, word):
            if (offset, word) == (R.REG_KEY, 11):
                transport.spoil_read(R.REG_STATUS, spoil)
            return word

        def spoil(status):
            signed = transport.commands[-1] == R.CODE_SIGN and status & R.STATUS_DONE_MASK
            return status | R.OUTCOME_FAULT << R.STATUS_OUTCOME_SHIFT if signed else status

        transport.on_write = fail_the_user_s_signature
        status, errors, written = sign()
        assert (status, written, transport.bus.read(R.REG_SLOTS)) == (3, False, 0)
        assert "detected a fault" in errors
