"""The real firmware on the whole design's RTL, from the stream's pins to a verified log."""

import contextlib
import hashlib
import json
import os
import random
import re
import struct
from pathlib import Path

import k1core
import pytest
from k1core import _abi
from k1core._abi import IsolatedPhase as Phase
from k1core._log import draining

from board.isolated import demo
from tests.isolated.conftest import SECRET, M

VERIFY = "log verify --pub public.pem log.jsonl"
QUEUE = 64


def records(kind):
    lines = (x for path in sorted(Path().glob("log.jsonl*")) for x in path.read_text().splitlines())
    return [record for record in map(json.loads, lines) if kind in record]


def signed_hashes():
    return [x["sha256"] for x in records("frame") if not x["name"].startswith("gap")]


def hashes(frames):
    return [hashlib.sha256(frame).hexdigest() for frame in frames]


def verdict(cli, source="frames.raw"):
    return json.loads(cli(f"{VERIFY} --json {source}").stdout)


def test_frames_at_every_edge_of_the_padding_make_a_valid_log(signer, cli):
    signer.provision(frames=5, seconds=0.003)
    signer.stream([1, 2, 54, 55, 56, 57, 63, 64, 65, 119, 120, 127, 128, 129, 1000, 8193])
    signer.drain_all()
    assert signed_hashes() == hashes(signer.sent)
    assert [x["count"] for x in records("batch")] == [5, 5, 5, 1]
    assert cli(f"{VERIFY} frames.raw").stdout == b"valid: 16 frames in 4 batches\n"
    assert b"no frame was compared" in cli(f"{VERIFY} --no-frames").stdout
    cli(VERIFY, status=2)
    cli("log prove log.jsonl 14 -o proof.json")
    cli("log check --pub public.pem proof.json -", input=signer.sent[14])

    whole = Path("frames.raw").read_bytes()
    for recording, finding in [
        (b"?" + whole[1:], b"changed: frame 0"),
        (whole[:-1], b"missing: frame 15"),
        (whole + b"?", b"added: 1 byte"),
    ]:
        assert cli(f"{VERIFY} -", input=recording, status=1).stdout.startswith(finding)


def test_a_camera_of_30_frames_a_second_loses_none(signer, cli):
    made = demo.run(signer, 2, Path())
    assert demo.frames_a_second(made.log) > 30
    assert cli(f"{VERIFY} frames.raw").stdout == b"valid: 2 frames in 1 batch\n"


def test_a_full_mailbox_and_its_dropped_frames_are_in_the_signed_log(signer, cli):
    """The first message takes a slot, and so does each of the next frames."""
    signer.provision(frames=1)
    signer.stream([3] * (M["SLOTS"] - 1), cycles_apart=40_000)
    while signer.mailbox.state().waiting < M["SLOTS"]:
        signer.wait()
    kept = len(signer.sent) + QUEUE
    signer.stream(range(1, QUEUE + 8))
    signer.finish_sending()  # Although nobody reads the mailbox.
    signer.drain_all()
    signer.stream([5])
    signer.drain_all()

    assert signed_hashes() == hashes([*signer.sent[:kept], signer.sent[-1]])
    found = verdict(cli)
    assert (found["frames"], found["dropped"]) == (kept + 1, 7) and found["mailbox_full"] >= 1
    said = cli(f"{VERIFY} frames.raw").stdout
    assert b"dropped by the signer, and not vouched for: 7 frames; its mailbox was full" in said
    last = found["last"]["frame"]
    assert cli(f"log show log.jsonl --frame {last} --extract frames.raw").stdout == signer.sent[-1]

    log = Path("log.jsonl")
    log.write_text(log.read_text().replace("gap frames=7", "gap frames=0"))
    assert cli(f"{VERIFY} --no-frames", status=1).stdout.startswith(b"changed: batch")


def test_a_burst_that_outruns_the_firmware_is_counted_to_the_last_frame(signer, cli):
    signer.provision(seconds=0.02)
    signer.stream([2] * 300)
    signer.drain_all()
    found = verdict(cli)
    assert found["frames"] + found["dropped"] == 300 and found["dropped"] > 100
    assert found["mailbox_full"] == 0 and found["last"]["name"].startswith("gap")
    assert max(x["count"] for x in records("batch")) >= M["MAX_BATCH_FRAMES"]


def test_a_rotating_log_verifies_without_its_oldest_segment(signer, cli):
    signer.provision(frames=2, segment_frames=4)
    signer.stream([10] * 9)
    signer.drain_all()
    assert [x["first"] for x in records("k1core_log")] == [0, 4, 8]
    assert verdict(cli)["frames"] == 9
    Path("log.jsonl").unlink()
    Path("kept.raw").write_bytes(b"".join(signer.sent[4:]))
    assert verdict(cli, "kept.raw")["frames"] == 5


def test_after_the_lock_no_write_or_reset_disturbs_a_frame_and_no_read_shows_the_key(signer, cli):
    signer.provision()
    signer.stream([20_000])
    draw, seen = random.Random(2), set()
    for offset in range(0, _abi.WINDOW_BYTES, 4):
        signer.write(offset, M["CODE_LOCK"] if offset == M["REG_LOCK"] else draw.getrandbits(32))
        seen.add(signer.read(offset))
        if offset % 512 == 0:
            signer.arm.reset()
    assert signer.unsent
    words = {int.from_bytes(SECRET[at : at + 4], x) for at in range(29) for x in ("big", "little")}
    assert M["IDENTITY"] in seen and not seen & words
    with pytest.raises(k1core.InputError, match="locked"):
        signer.provision()
    signer.drain_all()
    assert cli(f"{VERIFY} frames.raw").stdout == b"valid: 1 frame in 1 batch\n"


def test_no_frame_is_taken_before_the_lock_and_none_is_lost_by_that(signer, cli):
    signer.stream([7, 7])
    signer.mailbox.await_phase(Phase.READY)
    assert signer.unsent == 2
    with pytest.raises(k1core.InputError, match="k1core provision"):
        draining.drain(signer.mailbox, "log.jsonl")
    signer.provision()
    signer.drain_all()
    assert verdict(cli)["frames"] == 2


def give_words(signer, words):
    signer.mailbox.await_phase(Phase.READY)
    for index, word in enumerate(words):
        signer.write(M["REG_PROVISION"] + 4 * index, word)


def test_a_key_out_of_range_stops_the_firmware_and_says_so(signer):
    give_words(signer, [0xFFFFFFFF] * 8)
    signer.write(M["REG_LOCK"], M["CODE_LOCK"])
    with pytest.raises(k1core.DeviceError, match=r"has stopped: .*key"):
        signer.mailbox.await_phase(Phase.SIGNING)


def is_in_memory(words):
    """The simulator's memories are this process's. A child searches them, so that no copy stays."""
    if child := os.fork():
        return {0: False, 7: True}[os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])]
    status = 1
    try:
        first, rest = words[0].to_bytes(4, "little"), struct.pack("<7I", *words[1:])
        maps, memory = Path("/proc/self/maps").read_text(), os.open("/proc/self/mem", os.O_RDONLY)
        status = 0
        for bounds in re.findall(r"^(\w+)-(\w+) rw-p \w+ 00:00 ", maps, re.M):
            start, end = (int(x, 16) for x in bounds)
            with contextlib.suppress(OSError):  # It has been unmapped meanwhile.
                parts = os.pread(memory, end - start, start).split(first)[1:]
                status = 7 if any(part.startswith(rest) for part in parts) else status
    finally:
        os._exit(status)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_the_key_and_the_seed_are_wiped_from_the_soft_cores_memories(signer):
    draw = random.Random(3)
    key, seed = ([draw.getrandbits(31) for _ in range(8)] for _ in range(2))
    give_words(signer, key + seed)
    assert is_in_memory(key) and is_in_memory(seed)
    signer.write(M["REG_LOCK"], M["CODE_LOCK"])
    signer.mailbox.await_phase(Phase.SIGNING)
    assert not is_in_memory(key) and not is_in_memory(seed)
