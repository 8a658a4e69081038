"""The example's second part: a key from the generator, and a signed log of sensor frames."""

import itertools
import json
from pathlib import Path

import pytest

from tests import reference
from tests.firmware.test_firmware import FAILED, PASSED, assert_nothing_is_left, loaded_slots
from tests.firmware.xadc import TICKS_PER_MICROSECOND
from tests.firmware.zynq import SEED
from tests.host.registers import words
from tests.random.model import Model


def after(label, zynq):
    return [line.split()[-1] for line in zynq.lines if line.startswith(label)]


def test_its_log_verifies_and_comes_from_the_generator(zynq, cli):
    assert zynq.run() == PASSED
    lines = [line for line in zynq.lines if line.startswith("{")]
    content = bytes.fromhex("".join(after("frame:", zynq)))
    Path("log").write_text("\r\n".join(lines))
    Path("pub").write_text(*after("log's key:", zynq))
    verdict = cli("log verify --pub pub log -", input=content)
    assert verdict.stdout == b"valid: 5 frames in 2 batches\n"
    assert content == b"".join(sample.to_bytes(2) for sample in zynq.xadc.samples[1024:])

    generator, records = Model(), list(map(json.loads, lines))
    generator.reseed(zynq.xadc.samples[:1024], SEED)
    next_seed, d = generator.read(32), int.from_bytes(generator.read(32))
    assert records[0]["public_key"] == reference.public_key(d).hex()
    assert records[0]["id"] == generator.read(16).hex()
    # Each seal's digest is the next one's `previous`.
    seals = [record for record in records if "signature" in record]
    for seal, following in itertools.pairwise(seals):
        r, s, _ = reference.sign(d, int(following["previous"], 16), generator.read(32))
        assert seal["signature"] == f"{r:064x}{s:064x}"

    times = [record["time_us"] for record in records if "frame" in record]
    assert times == sorted(set(times))
    assert times[-1] == pytest.approx(zynq.timer.ticks / TICKS_PER_MICROSECOND, abs=2000)
    generator.read(32)
    secrets = (d, *map(int.from_bytes, (generator.key, SEED, next_seed)))
    for word in itertools.chain(*map(words, secrets)):
        assert word.to_bytes(4) not in zynq.memory and word.to_bytes(4, "little") not in zynq.memory
    assert_nothing_is_left(zynq)


@pytest.mark.parametrize(
    ("part", "setting", "message"),
    [
        ("xadc", {"convert": lambda: 0x9C40}, "random: the noise source is stuck or silent"),
        ("xadc", {"silent": True}, "sensor: the XADC does not answer"),
        ("timer", {"step": 0}, "random: the noise source is stuck or silent"),
    ],
)
def test_a_stuck_source_gives_no_key_and_no_log(zynq, part, setting, message):
    vars(getattr(zynq, part)).update(setting)
    assert zynq.run() == FAILED
    assert zynq.lines[-1] == f"FAILED: {message}"
    assert not after(("log's key", "{"), zynq)
    assert_nothing_is_left(zynq)


def test_a_sensor_that_fails_later_leaves_no_key_behind(zynq):
    zynq.run(until="seal_batch")
    assert loaded_slots(zynq) == 1
    zynq.xadc.silent = True
    assert zynq.run() == FAILED
    assert "FAILED: sensor: the XADC does not answer" in zynq.lines
    assert_nothing_is_left(zynq)


def test_the_xadc_is_calibrated_and_keeps_its_alarms(zynq):
    zynq.run(until="seal_batch")
    assert zynq.xadc.settings[0x41] == 0x3000 | 0x00F0 | 0x0F0E
