"""Logs and proofs that release 6ef2207 wrote, of the frames in conftest.py."""

import json
import shutil
from pathlib import Path

import pytest

from tests.log.conftest import content, frames, lines_of, write_finished

STORED = Path(__file__).with_name("version1")
KINDS = {"log.jsonl": "frames", "stream.jsonl": "--frame-size 12 stream"}


@pytest.fixture
def stored(signed):
    shutil.copytree(STORED, signed, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("log", "proof", "number"),
    [("log.jsonl", "proof.json", 5), ("stream.jsonl", "stream-proof.json", 6)],
)
def test_they_verify_and_give_the_same_proofs(stored, k1core, log, proof, number):
    source = KINDS[log].split()[-1]
    assert k1core(f"verify --pub pub {log} {source}") == ["valid: 11 frames in 3 batches"]
    assert k1core(f"check --pub pub {proof} frames/frame{number}.raw")[0].startswith("valid: ")
    k1core(f"check --pub pub {proof} frames/frame0.raw", status=1)
    k1core(f"prove {log} {number} -o again")
    assert json.loads(Path("again").read_text()) == json.loads(Path(proof).read_text())
    k1core(f"verify --pub pub --since {k1core(f'head {log}')[0]} {log} {source}")


@pytest.mark.parametrize("log", KINDS)
@pytest.mark.parametrize("kept", [1, 3, 6, None])
def test_they_resume_and_take_more_frames_in_their_format(stored, k1core, log, kept):
    Path(log).write_bytes(b"".join(lines_of(log)[:kept]))
    write_finished("frames/new", content(11))
    Path("stream").write_bytes(frames(range(12)))
    k1core(f"sign --key key -o {log} --append {KINDS[log]}")
    found = json.loads("".join(k1core(f"verify --json --pub pub {log} {KINDS[log].split()[-1]}")))
    assert (found["valid"], found["format"], found["frames"]) == (True, 1, 12)
    assert lines_of(log)[0] == lines_of(STORED / log)[0]


def test_what_their_format_cannot_hold_is_refused(stored, k1core):
    sign = "sign --key key -o log.jsonl --append frames"
    assert "start a new log to rotate" in k1core(f"{sign} --rotate 1M", status=2)[-1]
    write_finished("frames/old", b"", -5)
    assert "takes none before 1970" in k1core(sign, status=2)[-1]
    assert lines_of("log.jsonl") == lines_of(STORED / "log.jsonl")


def test_a_file_that_would_be_one_of_their_seals_is_not_signed(k1core, cli):
    crafted = b"k1core log 1".ljust(124, b"\0")
    assert b"seal" in cli("sign --key key -o signature -", status=2, input=crafted).stderr
    assert not Path("signature").exists()
    cli("sign --key key -o signature -", input=crafted + b"\0")


def test_a_new_log_cannot_be_passed_off_as_theirs(signed, k1core):
    header, *rest = lines_of()
    header = header.replace(b'log":2', b'log":1').replace(b'"framing":"files",', b"")
    Path("log").write_bytes(b"".join([header, *rest]))
    assert k1core("verify --pub pub log frames", status=1)[0].startswith("forged: ")
