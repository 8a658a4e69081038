"""`deploy`, `provision` and `log drain` on the stand-in board, with the whole design's RTL."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.host.installing import CHECKOUT
from tests.host.standin import designs
from tests.isolated.conftest import M, Signer

DRAIN = "log drain -o log.jsonl"
VERIFY = "log verify --pub public.pem log.jsonl frames.raw"


class OnTheBoard(Signer):
    """Time passes whenever a program polls. `on_write` may keep a write from arriving."""

    def __init__(self, library):
        super().__init__(library)
        self.bus, self.close = self, self.arm.close
        self.on_write = lambda offset, value: True

    def read(self, offset):
        if offset == M["REG_WAITING"]:
            self.wait(20_000)
        return super().read(offset)

    def write(self, offset, value):
        if self.on_write(offset, value):
            super().write(offset, value)

    def shows_busy(self, offset, value):
        return False


@pytest.fixture
def design(board, library, cli):
    board.make_core = lambda: OnTheBoard(library)
    return designs.write_list(Path("pynq-z2"), "isolated")


@pytest.fixture
def deployed(design, cli):
    assert b"the known answers are right" in cli(f"deploy {design}").stdout


def send(board, sizes):
    with board.lock:
        board.core.stream(sizes)
        board.core.finish_sending()
        board.core.wait(60_000 * len(sizes) + 200_000)


def start(line):
    command = [sys.executable, "-m", "k1core", *line.split()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_the_page_works_as_printed(board, design, tmp_path):
    """Its drain runs until it is interrupted, which happens here once it has stored a batch."""
    page = (CHECKOUT / "docs/isolated.md").read_text()
    deploy, provision, drain, verify = re.findall(r"^# k1core (.*)", page, re.M)
    for line in (deploy, provision):
        assert start(line).wait() == 0
    with board.lock:
        board.core.stream([100] * M["MAX_BATCH_FRAMES"])
    following = start(drain)

    def interrupt(offset, value):
        if (offset, value) == (M["REG_ACKNOWLEDGE"], 1):
            following.send_signal(signal.SIGINT)
        return True

    board.core.on_write = interrupt
    assert following.communicate(timeout=300) == (b"drained: 32 frames\n", b"")
    assert following.returncode == 0
    assert start(verify).communicate()[0].startswith(b"valid: 32 frames in 1 batch")


def test_a_drain_that_is_killed_at_each_message_resumes_and_loses_nothing(board, deployed, cli):
    cli("provision -o public.pem --batch-frames 1 --batch-age 0.001 --rotate-frames 2")
    send(board, [10, 20, 30])
    for number in range(5):  # The first message, three batches and the closing record.

        def kill(offset, value, wanted=(M["REG_ACKNOWLEDGE"], number)):
            if (offset, value) == wanted:
                os.kill(board._process, signal.SIGKILL)
            return (offset, value) != wanted

        board.core.on_write = kill
        cli(DRAIN, status=-signal.SIGKILL)
        if number == 1:  # As if the power had failed while that batch was being written.
            os.truncate("log.jsonl", Path("log.jsonl").stat().st_size - 100)
    board.core.on_write = lambda offset, value: True
    assert cli(DRAIN).stdout == b"drained: 0 frames\n"
    assert board.peek(M["REG_WAITING"]) == 0
    assert cli(VERIFY).stdout.startswith(b"valid: 3 frames in 3 batches")


def test_what_cannot_be_stored_stays_in_the_mailbox(board, deployed, cli, design):
    cli("provision -o public.pem --batch-frames 1 --batch-age 0.001")
    send(board, [10])
    cli(DRAIN)
    early = Path("log.jsonl").read_bytes()
    send(board, [20])
    cli(DRAIN)
    send(board, [30])
    Path("early.jsonl").write_bytes(early)
    Path("notes.txt").write_text("not a log\n")
    for name, cause in {
        "new.jsonl": b"the mailbox begins with batch 4",
        "early.jsonl": b"does not follow the end",
        "notes.txt": b"not a log",
        "absent/log.jsonl": b"give the log that has the earlier ones",
    }.items():
        assert cause in cli(f"log drain -o {name}", status=2).stderr
    assert not Path("new.jsonl").exists() and Path("notes.txt").read_text() == "not a log\n"

    first_hash = M["REG_MESSAGE"] + 296 + 16
    board.on_access = lambda process, offset, value: value ^ (offset == first_hash)
    assert b"is not valid, and is left there" in cli(DRAIN, status=3).stderr
    board.on_access = lambda process, offset, value: None
    assert cli(DRAIN).stdout == b"drained: 1 frame\n"
    assert cli(VERIFY).stdout == b"valid: 3 frames in 3 batches\n"

    cli(f"deploy {design}")
    assert b"--force" in cli("provision -o public.pem", status=2).stderr
    cli("provision -o second.pem")
    assert b"another key" in cli(DRAIN, status=2).stderr


def test_a_key_file_is_checked_before_the_one_provisioning(board, deployed, cli, openssl, design):
    for curve in ("secp256k1", "P-256"):
        openssl(f"genpkey -algorithm EC -pkeyopt ec_paramgen_curve:{curve} -out {curve}.pem")
    assert b"plain key on secp256k1" in cli("provision --key P-256.pem", status=2).stderr
    cli("provision --key secp256k1.pem -o absent/public.pem", status=2)
    assert b"takes only `provision`" in cli("pubkey --key secp256k1.pem", status=3).stderr
    assert b"k1core provision" in cli(DRAIN, status=2).stderr
    assert cli("provision --key secp256k1.pem").stdout == openssl("pkey -in secp256k1.pem -pubout")
    assert b"locked" in cli("provision", status=2).stderr
    cli(DRAIN)

    cli(f"deploy {design}")
    cli("provision --key secp256k1.pem")
    assert b"from before the signer was provisioned" in cli(DRAIN, status=2).stderr
    cli("log drain -o next.jsonl")
    first, second = (json.loads(Path(x).read_text()) for x in ("log.jsonl", "next.jsonl"))
    assert first["public_key"] == second["public_key"] and first["id"] != second["id"]


def test_another_device_is_named_as_such(board, cli):
    assert b"make demo-isolated" in cli(f"{DRAIN} --device sim", status=3).stderr
    board.start_design()
    assert b"not the isolated signer" in cli("provision --device uio:/dev/uio0", status=3).stderr
