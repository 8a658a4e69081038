"""`log sign`: batching, surviving a kill or a full disk, resuming, and refusing."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import k1core as package
import pytest
from k1core._log import progress

from tests.log.conftest import batch_counts, content, frames, lines_of, until

SIGN = "sign --key key -o log --batch-frames 4 --batch-age inf"
VALID = ["valid: 11 frames in 3 batches"]


@pytest.fixture
def live(signer):
    return lambda options: signer(f"--frame-size 12 {options}")


def test_a_batch_closes_by_age_while_the_stream_is_silent(live, k1core):
    signer = live("--batch-age 0.1")
    signer.stdin.write(frames(range(3)) + content(3)[:5])
    until(lambda: sum(batch_counts()) == 3)
    signer.communicate(content(3)[5:])
    assert signer.returncode == 0 and batch_counts()[-1] == 1
    Path("stream").write_bytes(frames(range(4)))
    k1core("verify --pub pub log stream")


def test_a_kill_loses_no_closed_batch_and_a_second_signer_is_kept_out(live, k1core, cli):
    signer = live("--batch-frames 4 --batch-age inf")
    signer.stdin.write(frames(range(10)))
    until(lambda: batch_counts() == [4, 4])
    assert b"another k1core is signing" in cli(f"log {SIGN} --frame-size 12", status=2).stderr
    signer.kill()
    signer.wait()
    before = Path("log").read_bytes()
    cli(f"log {SIGN} --frame-size 12", input=frames(range(10, 13)))
    assert Path("log").read_bytes().startswith(before)
    Path("stream").write_bytes(frames([*range(8), 10, 11, 12]))
    assert k1core("verify --pub pub log stream") == VALID


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_a_signal_has_the_open_batch_signed_and_leaves_the_log_open(live, ending):
    signer = live("--batch-frames 4 --batch-age inf")
    signer.stdin.write(frames(range(6)))  # One write, which the signer reads whole.
    until(lambda: batch_counts() == [4])
    signer.send_signal(ending)
    assert signer.wait() == 130
    assert batch_counts() == [4, 2] and b"close" not in lines_of()[-1]


@pytest.mark.parametrize("source", ["frames", "--frame-size 12 stream"])
def test_signing_resumes_from_a_cut_anywhere(signed, k1core, source):
    lines = lines_of("log" if source == "frames" else "stream.log")
    ends = [len(b"".join(lines[:count])) for count in range(len(lines) + 1)]
    whole = b"".join(lines)
    cuts = [0, 5, 60, ends[1], ends[3] + 9, ends[6] - 30, ends[6] - 1, ends[6], ends[15], -5]
    zeros = [  # The disk took the file's new length, and only some of its new blocks.
        bytes(ends[1]),
        whole[:60] + bytes(ends[1] - 60),
        whole[: ends[6]] + bytes(70_000),
        whole[: ends[7] + 9] + bytes(200) + whole[ends[7] + 209 : ends[11]],
    ]
    for torn in [*(whole[:cut] for cut in cuts), *zeros]:
        Path("log").write_bytes(torn)
        assert k1core(f"{SIGN} {source}")[0] == "signed: 11 frames in 3 batches"
        assert k1core(f"verify --pub pub log {source.split()[-1]}") == VALID
        if len(torn) >= ends[6] - 1:
            assert lines_of()[:6] == lines[:6]


@pytest.mark.parametrize("again", ["", "--append"])
def test_a_torn_batch_after_a_closing_record_is_dropped(signed, k1core, again):
    closed = Path("log").read_bytes()
    Path("frames/new").touch()
    k1core(f"{SIGN} --append frames")
    Path("frames/new").unlink()
    Path("log").write_bytes(b"".join(lines_of()[:-1])[:-40])
    k1core(f"{SIGN} {again} frames")
    assert Path("log").read_bytes() == closed


def test_zeros_before_a_later_batch_are_damage_and_no_power_cut(signed, k1core):
    lines = lines_of()
    Path("log").write_bytes(damaged := b"".join([*lines[:2], bytes(99), *lines[3:]]))
    assert "cannot be resumed" in k1core(f"{SIGN} frames", status=2)[-1]
    assert Path("log").read_bytes() == damaged


def test_a_full_disk_loses_no_closed_batch(signed, k1core, cli):
    room = len(b"".join(lines_of()[:12]))
    Path("log").unlink()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    failed = cli(f"log {SIGN} frames", status=2, preexec_fn=limit)
    assert b"cannot write log: File too large; its closed batches are safe" in failed.stderr
    assert batch_counts() == [4, 4] and len(lines_of()) == 11
    k1core(f"{SIGN} frames")
    assert k1core("verify --pub pub log frames") == VALID


def test_each_batch_is_on_the_disk_before_the_next_begins(signed, k1core, monkeypatch):
    synced = []
    Path("log").unlink()
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(len(lines_of())))
    k1core(f"{SIGN} frames")
    assert synced == [0, 1, 6, 11, 15, 16]  # The first is the folder's.


def test_a_closed_log_grows_only_with_append(signed, k1core):
    before = Path("log").read_bytes()
    assert k1core(f"{SIGN} frames")[0] == "signed: 11 frames in 3 batches"
    Path("frames/a").touch()
    assert "give --append" in k1core(f"{SIGN} frames", status=2)[-1]
    assert Path("log").read_bytes() == before
    k1core(f"{SIGN} --append frames")
    assert Path("log").read_bytes().startswith(before)
    assert k1core("verify --pub pub log frames") == ["valid: 12 frames in 4 batches"]


def test_a_replayed_stream_must_be_the_one_in_the_log(signed, k1core, cli):
    Path("log").write_bytes(b"".join(lines_of("stream.log")[:6]))
    Path("rest").write_bytes(frames(range(4, 8)))
    assert "give --no-replay" in k1core(f"{SIGN} --frame-size 12 rest", status=2)[-1]
    k1core(f"{SIGN} --frame-size 12 --no-replay rest")
    cli(f"log {SIGN} --frame-size 12 --replay --append", input=frames(range(11)))
    assert k1core("verify --pub pub log stream") == VALID


def test_a_stream_that_ends_inside_a_frame_keeps_its_whole_frames(k1core):
    Path("stream").write_bytes(frames(range(5)) + b"abc")
    assert "ends 3 bytes into frame 5" in k1core(f"{SIGN} --frame-size 12 stream", status=2)[0]
    assert batch_counts() == [4, 1] and b"close" not in lines_of()[-1]


def test_frames_may_be_large_nested_empty_or_beside_their_log(k1core):
    Path("frames/b 2").mkdir(parents=True)
    for name, size in {"b 2/é": 700_000, "b 10": 0, '-"x': 1}.items():
        Path("frames", name).write_bytes(os.urandom(size))
    k1core("sign --key key -o frames/log --batch-age 0 frames")
    assert k1core("verify --pub pub frames/log frames") == ["valid: 3 frames in 3 batches"]
    names = [json.loads(line).get("name") for line in lines_of("frames/log")]
    assert list(filter(None, names)) == ['-"x', "b 2/é", "b 10"]

    Path("big").write_bytes(Path("frames/b 2/é").read_bytes())
    k1core("sign --key key -o log --frame-size 350000 big")
    Path("second").write_bytes(Path("big").read_bytes()[350_000:])
    k1core("prove log 1 -o proof")
    k1core("check --pub pub proof second")


@pytest.mark.parametrize(
    ("prepare", "arguments", "cause"),
    [
        (lambda: Path("key").write_text("11" * 32), "frames", "signed with another key"),
        (lambda: None, "--frame-size 12 stream", "log is the log of a folder"),
        (lambda: Path("log").write_text("notes\n"), "frames", "is not a log"),
        (
            lambda: Path("log").write_bytes(b"".join(lines_of()[:11]).replace(b"e1.", b"e1x.")),
            "frames",
            "cannot be resumed, and is left as it is. changed: batch 0",
        ),
        (lambda: os.mkfifo("frames/pipe"), "--append frames", "pipe in frames is not a file"),
        (lambda: Path(os.fsdecode(b"frames/\xff")).touch(), "--append frames", "is not UTF-8"),
        (lambda: None, ".", "the private key is inside"),
        (lambda: None, "stream", "give --frame-size"),
        (lambda: None, "none", "cannot read none"),
        (lambda: None, "--frame-size 12 frames", "frames is a folder"),
        (lambda: None, "--frame-size 12 log", "would be destroyed"),
        (lambda: None, "--batch-age nan frames", "must be a number"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(signed, k1core, prepare, arguments, cause):
    prepare()
    before = Path("log").read_bytes()
    assert cause in k1core(f"{SIGN} {arguments}", status=2)[-1]
    assert Path("log").read_bytes() == before


def test_a_wrong_signature_from_the_core_is_never_written(signed, k1core, monkeypatch):
    Path("log").unlink()
    monkeypatch.setattr(package.Key, "sign", lambda *_: package.Signature(1, 1))
    assert "wrong signature" in k1core(f"{SIGN} frames", status=3)[0]
    assert len(lines_of()) == 1


def test_the_same_command_signs_on_a_board(signed, board, cli):
    board.start_design()
    Path("log").unlink()
    cli(f"log {SIGN} --device uio:/dev/uio0 frames")
    cli("log verify --pub pub log frames")
    assert board.loaded_slots() == 0


def test_the_manual_works_as_written(cli):
    manual = (Path(__file__).parents[2] / "docs/log.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.S))
    prelude = f'k1core() {{ {sys.executable} -m k1core "$@"; }}\n'
    output = subprocess.check_output(["bash", "-ec", prelude + script], text=True)
    assert output.count("valid: ") == 4 and "valid: 50 frames" in output
    assert "deleted, and not vouched for: frames 0 to" in output
    assert Path("picture.jpg").read_bytes().startswith(b"\xff\xd8")


def test_a_long_run_shows_progress_and_a_short_one_does_not(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    for moment in progress.tracked("frames signed", (0.5, 2, 3, 13), 100_000, lambda _: 1000):
        now[0] = moment
    assert capsys.readouterr().err.splitlines() == [
        "k1core: frames signed: 2,000 of 100,000",
        "k1core: frames signed: 4,000 of 100,000",
    ]
