"""The files are what docs/log-format.md says, and stay readable."""

import codecs
import hashlib
import json
from pathlib import Path

import pytest
from k1core import Signature

from tests import reference
from tests.log.conftest import NAMES, SECRET, content, lines_of, write_finished
from tests.log.test_tree import by_levels, leaf

VALID = ["valid: 11 frames in 3 batches"]


def test_a_log_is_what_the_manual_defines_and_libsecp256k1_would_sign(signed):
    header, *rest = map(json.loads, lines_of())
    assert header.pop("public_key") == reference.public_key(SECRET).hex()
    identity = bytes.fromhex(header.pop("id"))
    assert header == {"k1core_log": 2, "framing": "files", "frame_size": 0}
    previous, leaves, frames, counts = bytes(32), [], 0, []
    for record in rest:
        if "frame" in record:
            time, sha256 = (1_700_000_000 + frames) * 10**6, hashlib.sha256(content(frames))
            name = NAMES[frames]  # frame10 comes after frame9.
            assert list(record.values()) == [frames, name, time, sha256.hexdigest()]
            head = frames.to_bytes(8) + time.to_bytes(8) + bytes(8)
            leaves.append(leaf(head + sha256.digest() + name.encode()))
            frames += 1
            continue
        numbers = [len(counts), frames - len(leaves), len(leaves)]
        message = (
            b"k1core log 2" + identity + bytes(5 * 8) + b"".join(x.to_bytes(8) for x in numbers)
        )
        hashed = hashlib.sha256(message + by_levels(leaves) + previous).digest()
        digest = bytes(255 - byte for byte in hashed)
        r, s, _ = reference.sign(SECRET, int.from_bytes(digest))
        assert (record.pop("previous"), record.pop("signature")) == (
            previous.hex(),
            f"{r:064x}{s:064x}",
        )
        assert list(record.values()) == (
            [*numbers, by_levels(leaves).hex()] if leaves else numbers[:2]
        )
        counts.append(len(leaves))
        previous, leaves = digest, []
    assert counts == [4, 4, 3, 0]


def test_the_signature_of_a_crafted_file_is_no_seal(signed, k1core, cli):
    """The file is what the closing record's digest is made from, or the digest itself."""
    header, *_, close = map(json.loads, lines := lines_of())
    numbers = b"".join(x.to_bytes(8) for x in (close["close"], close["frames"], 0))
    hashed = b"k1core log 2" + bytes.fromhex(header["id"]) + bytes(5 * 8) + numbers
    hashed += by_levels([]) + bytes.fromhex(close["previous"])
    digest = bytes(255 - byte for byte in hashlib.sha256(hashed).digest())
    assert close["signature"] == "{:064x}{:064x}".format(
        *reference.sign(SECRET, int.from_bytes(digest))
    )
    for crafted in (hashed, digest):
        made = Signature.from_der(cli("sign --key key -o - -", input=crafted).stdout)
        forged = json.dumps(close | {"signature": f"{made.r:064x}{made.s:064x}"}).encode()
        Path("log").write_bytes(b"".join([*lines[:-1], forged]))
        assert k1core("verify --pub pub log frames", status=1)[0].startswith("forged: ")


@pytest.mark.parametrize(("seconds", "shown"), [(-1, "1969-12-31T23:59:59"), (-(2**31), "1901-")])
def test_a_time_before_1970_is_signed_as_it_is(k1core, seconds, shown):
    write_finished("frames/old", b"picture", seconds)
    k1core("sign --key key -o log frames")
    assert json.loads(lines_of()[1])["time_us"] == seconds * 10**6
    k1core("verify --pub pub log frames")
    k1core("prove log old -o proof")
    assert f"at {shown}" in k1core("check --pub pub proof frames/old")[0]


SAVED = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "bom": lambda text: codecs.BOM_UTF8 + text,
    "no last newline": lambda text: text.rstrip(),
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \n"),
    "floats": lambda text: text.replace(b"000000,", b"e6,").replace(b":4,", b":4.0,"),
    "spaces": lambda text: text.replace(b'":', b'" :  '),
}


@pytest.mark.parametrize("how", SAVED)
def test_files_as_editors_save_them_check_and_resume(signed, k1core, how):
    k1core("prove log frame5.raw -o proof")
    for name in ("log", "proof"):
        Path(name).write_bytes(SAVED[how](Path(name).read_bytes()))
    assert k1core("verify --pub pub log frames") == VALID
    k1core("check --pub pub proof frames/frame5.raw")
    Path("frames/new").touch()
    k1core("sign --key key -o log --append frames")
    assert k1core("verify --pub pub log frames") == ["valid: 12 frames in 4 batches"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: b"", "it is empty"),
        (lambda text: text.decode().encode("utf-16"), "it is not UTF-8"),
        (lambda text: text.replace(b"{", b"{\n"), "it is not one whole JSON object"),
        (lambda text: text.replace(b'log":2', b'log":3,"new":0'), "it has format version 3"),
        (lambda text: text.replace(b"\n", b"\r"), "it ends in CR alone"),
        (lambda text: b"[" * 10**6, "it has an enormous number, or nests too deep"),
    ],
)
def test_a_file_that_is_no_log_is_named_as_such(signed, k1core, change, cause):
    Path("log").write_bytes(change(Path("log").read_bytes()))
    assert f"on line 1, {cause}" in k1core("verify --pub pub log frames", status=2)[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"frame":1', b'"frame":true', "its frame is not an integer"),
        (b'"frame":1', b'"frame":1.5', "its frame is not an integer"),
        (b'"frame":1', b'"frame":' + b"9" * 30, "its frame is not an integer"),
        (b'"name"', b'"name":"other","name"', "it has a key twice"),
        (b'"name"', b'"note":"unsigned","name"', "its keys are not frame, name, time_us, sha256"),
        (b"frame1.raw", b"\\ud800", "its name is not text"),
        (b"frame1.raw", b"x" * 40_000, "it is longer than 32 KiB"),
        (b'"sha256":"', b'"sha256":"00', "its sha256 is not 64 hex digits"),
        (b'"frame"', b'"picture"', "it is not a frame, a batch or a closing record"),
    ],
)
def test_a_damaged_line_is_named(signed, k1core, old, new, cause):
    lines = lines_of()
    lines[2] = lines[2].replace(old, new)
    Path("log").write_bytes(b"".join(lines))
    found = k1core("verify --pub pub log frames", status=1)
    assert found[0].startswith(f"damaged: line 3: {cause}")
    assert found[1:3] == ["missing: the log has no record of frame 1", "added: frame1.raw"]
