"""What happens around a signer that nobody watches."""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from k1core._cli import main
from k1core._log import verifying

from tests.log.conftest import batch_counts, frames, lines_of, records_of, until, write_finished

STREAM = "--frame-size 12 --batch-frames 2 --batch-age inf"


def feed_past_a_seal(signing):
    """Once it reads on, the signer has looked at its files for the last time before the next."""
    signing.stdin.write(frames(range(2)))
    until(batch_counts)
    signing.stdin.write(frames([2]))
    until(lambda: not any(fcntl.ioctl(signing.stdin, termios.FIONREAD, bytes(4))))


def test_a_producer_that_dies_at_once_leaves_no_valid_log(k1core, cli):
    sign = f"log sign --key key -o log {STREAM} --record recording"
    assert b"has its writer failed?" in cli(sign, status=2, input=b"").stderr
    assert k1core("verify --pub pub log recording", status=1)[0].startswith("unclosed: ")
    k1core("verify --pub pub --open log recording", status=1)
    cli(sign, input=frames(range(2)))
    cli(f"{sign} --append", status=2, input=b"")
    k1core("verify --pub pub log recording")


def test_a_hangup_under_nohup_ends_nothing(signer):
    signing = signer(STREAM, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    signing.stdin.write(frames(range(2)))
    until(batch_counts)
    signing.send_signal(signal.SIGHUP)
    signing.communicate(frames([2]))
    assert signing.returncode == 0 and batch_counts() == [2, 1]


@pytest.mark.parametrize(
    "command",
    [
        "cp log log.1 && : >log",  # logrotate with copytruncate
        "mv log log.1 && : >log",  # and with create
        "sed -i s/nothing/changes/ log",
        "rm log",
    ],
)
def test_a_log_that_is_disturbed_stops_the_signer_and_loses_no_record(signer, k1core, command):
    signing = signer(STREAM)
    feed_past_a_seal(signing)
    subprocess.run(["sh", "-ec", command], check=True)
    _, told = signing.communicate(frames([3]))
    assert signing.returncode == 2 and b"while it was being signed" in told
    lines = dict.fromkeys(line for path in sorted(Path().glob("log.*")) for line in lines_of(path))
    Path("whole").write_bytes(b"".join(lines))
    Path("stream").write_bytes(frames(range(4)))
    assert k1core("verify --pub pub --open whole stream")[0].startswith("valid: 4 frames")


def test_a_recording_that_is_removed_is_rescued(signer):
    signing = signer(f"{STREAM} --record recording")
    feed_past_a_seal(signing)
    Path("recording").unlink()
    signing.communicate(frames([3]))
    assert signing.returncode == 2
    assert [path.read_bytes() for path in Path().glob("recording*")] == [frames(range(4))]


@pytest.fixture(params=["closed", "full disk", "full pipe", "no reader"])
def broken_errors(request):
    """Arguments for a process whose standard error takes nothing."""
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writing, b"x")
    os.set_blocking(writing, True)
    with (
        os.fdopen(reading, "rb") as reader,
        os.fdopen(writing, "wb") as pipe,
        Path("/dev/full").open("wb") as full,
    ):
        if request.param == "no reader":
            reader.close()
        yield {
            "closed": {"preexec_fn": lambda: os.close(2)},
            "full disk": {"stderr": full},
        }.get(request.param, {"stderr": pipe})


def test_standard_error_never_costs_a_frame_or_a_verdict(signed, cli, broken_errors):
    eager = "import k1core._log.progress as p, k1core._cli as c; p._FIRST_SECONDS = 0; c.main()"

    def status(line):
        command = [sys.executable, "-c", eager, "log", *line.split()]
        return subprocess.run(command, timeout=600, **broken_errors).returncode

    write_finished("frames/new", b"")
    assert status("sign --key key -o log --append frames") == 0
    assert len(records_of("frame")) == 12
    assert status("verify --pub pub log frames") == 0
    assert status("verify --pub pub none frames") == 2
    assert status("verify --no-such-option") == 2


def test_accented_names_need_no_locale(k1core, cli):
    write_finished("frames/café.jpg", b"picture")
    plain = {"env": os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}}
    cli("log sign --key key -o log frames", **plain)
    assert records_of("frame")[0]["name"] == "café.jpg"
    cli("log verify --pub pub log frames", **plain)
    cli("log prove log café.jpg -o proof", **plain)
    for line in ("check --pub pub proof frames/café.jpg", "show log"):
        assert "café.jpg".encode() in cli(f"log {line}", **plain).stdout
    assert cli("log show log --extract frames", **plain).stdout == b"picture"
    Path("frames/café.jpg").unlink()
    cli("log verify --pub pub log frames", status=1, **plain)


@pytest.mark.parametrize(
    "error", [MemoryError(), EOFError(), BrokenPipeError(), KeyError("s3cr3t")]
)
def test_an_unexpected_failure_is_not_a_verdict(signed, monkeypatch, capfd, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(verifying, "verify", fail)
    with pytest.raises(SystemExit) as ending:
        main(["log", "verify", "--pub", "pub", "log", "frames"])
    told = capfd.readouterr().err
    assert ending.value.code == 4 and type(error).__name__ in told and "s3cr3t" not in told


def test_a_verdict_that_cannot_be_printed_is_not_a_verdict(signed, cli):
    with Path("/dev/full").open("wb") as full:
        cli("log verify --pub pub log frames", status=2, stdout=full)
