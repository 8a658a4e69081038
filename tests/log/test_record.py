"""`--record`: the recording and the log agree after a crash at any point."""

import itertools
import os
from pathlib import Path

import pytest
from k1core._log import journal

from tests.log.conftest import batch_counts, frames, signed_names, until

OPTIONS = "--record recording --batch-frames 2 --batch-age inf"
SIGN, VERIFY = f"sign --key key -o log {OPTIONS}", "verify --pub pub log recording"
PARTS = {
    "--frame-size 12": [frames([number]) for number in range(5)],
    "--frames lines": [b"line %07d\n" % number for number in range(5)],
    "--frames prefixed": [b"\0\0\0\x08part %03d" % number for number in range(5)],
    "--frames mjpeg": [b"\xff\xd8\xff\xfe\0\x06%04d\xff\xd9" % number for number in range(5)],
}


def recorded():
    return b"".join(path.read_bytes() for path in sorted(Path().glob("recording*")))


class Killed(BaseException):
    pass


def kill_during_write(patch, survivors):
    """That many writes succeed, the next is torn, and no later one reaches a file."""
    write_all, count = journal.write_all, itertools.count()

    def write(descriptor, data):
        number = next(count)
        if number < survivors:
            return write_all(descriptor, data)
        if number == survivors:
            write_all(descriptor, data[: len(data) * 2 // 3])
        raise Killed

    patch.setattr(journal, "write_all", write)


@pytest.mark.parametrize("framing", PARTS)
@pytest.mark.parametrize("source", ["--replay", "--no-replay"])
def test_a_kill_during_any_write_loses_nothing_that_was_written(
    k1core, monkeypatch, framing, source
):
    whole = b"".join(PARTS[framing])
    Path("stream").write_bytes(whole)
    sign = f"{SIGN} --rotate 800 {framing} {source} stream"  # The log fills one segment.
    for survivors in itertools.count():
        for path in [*Path().glob("log*"), *Path().glob("recording*")]:
            path.unlink()
        try:
            with monkeypatch.context() as patch:
                kill_during_write(patch, survivors)
                k1core(sign)
            break
        except Killed:
            before, names = recorded(), signed_names()
        k1core(sign)
        k1core(VERIFY)
        assert signed_names()[: len(names)] == names
        assert recorded().startswith(before) and recorded().endswith(whole)
        assert source == "--no-replay" or recorded() == whole
    assert survivors >= 10


def test_the_same_command_after_a_real_kill_appends(signer, k1core, cli):
    signing = signer(f"{OPTIONS} --frame-size 12")
    signing.stdin.write(frames(range(3)))
    until(lambda: recorded() == frames(range(3)))
    signing.kill()
    signing.wait()
    with Path("recording").open("ab") as recording:
        recording.write(b"torn")
    cli(f"log {SIGN} --frame-size 12", input=frames([7]))
    assert recorded() == frames(range(3)) + b"torn" + bytes(8) + frames([7])
    assert signed_names() == ["0", "1", "recovered-2", "torn-3", "4"]
    k1core(VERIFY)


def test_frames_are_on_the_disk_before_their_batch_is_written(k1core, monkeypatch):
    flushed = []

    def note(descriptor):
        if Path(f"/proc/self/fd/{descriptor}").readlink().name == "recording":
            flushed.append((len(recorded()) // 12, sum(batch_counts())))

    monkeypatch.setattr(os, "fsync", note)
    Path("stream").write_bytes(frames(range(5)))
    k1core(f"{SIGN} --frame-size 12 stream")
    assert flushed == [(2, 0), (4, 2), (5, 4), (5, 5)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: Path("log").unlink(), "is not the recording of log"),
        (lambda: Path("recording").write_bytes(frames([0])), "frame 1 of recording is not the one"),
        (lambda: Path("recording").write_bytes(frames([5, 1])), "frame 0 of recording is not the"),
    ],
)
def test_a_recording_that_is_not_the_logs_is_refused_and_kept(k1core, cli, change, cause):
    cli(f"log {SIGN} --frame-size 12", input=frames(range(2)))
    change()
    before = recorded()
    refused = cli(f"log {SIGN} --frame-size 12 --append", status=2, input=frames([9]))
    assert cause in refused.stderr.decode() and recorded() == before


@pytest.mark.parametrize("victim", ["key", "log", "stream"])
def test_the_recording_is_no_other_file_of_the_command(k1core, victim):
    Path("stream").write_bytes(frames(range(2)))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    k1core(f"sign --key key -o log --frame-size 12 --record {victim} stream", status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
