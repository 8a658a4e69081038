"""`log verify`, `prove` and `check` find and name what was tampered with."""

import json
import os
import random
from pathlib import Path

import pytest

from tests import reference
from tests.log.conftest import NAMES, content, lines_of

UNCLOSED = "unclosed: the log has no closing record, so later frames may be missing"


@pytest.fixture
def findings(signed, k1core):
    def verify(arguments="log frames"):
        *found, verdict = k1core(f"verify --pub pub {arguments}", status=1)
        assert verdict.startswith(f"not valid: {len(found)} finding")
        return found

    return verify


def test_verifying_needs_neither_a_device_nor_a_compiler(signed, cli, monkeypatch):
    monkeypatch.setenv("K1CORE_NATIVE_CACHE", "/dev/null/none")
    stream = Path("stream").read_bytes()
    verdict = cli("--device uio:/none log verify --pub pub stream.log -", input=stream)
    assert verdict.stdout == b"valid: 11 frames in 3 batches\n"
    cli("log prove stream.log 7 -o proof")
    cli("log check --pub pub proof -", input=content(7))
    cli("log sign --key key -o new frames", status=3)


def test_each_kind_of_change_to_a_folder_is_named(findings):
    os.chdir("frames")
    Path("frame1.raw").write_bytes(b"retouched")
    Path("frame2.raw").unlink()
    Path("frame4.raw").write_bytes(content(9))
    Path("frame9.raw").write_bytes(content(4))
    Path("frame6.raw").rename("moved")
    Path("frame7.raw").unlink()
    os.mkfifo("frame7.raw")
    Path("deep/er").mkdir(parents=True)
    Path("deep/er/.hidden").touch()
    Path("x\nvalid: \x1b[2J").touch()
    Path(os.fsdecode(b"\xff")).touch()
    os.chdir("..")
    assert findings() == [
        "changed: frame1.raw (frame 1)",
        "missing: frame2.raw (frame 2)",
        "reordered: frame4.raw (frame 4) has the content of frame9.raw (frame 9)",
        "missing: frame6.raw (frame 6); moved has its content",
        "changed: frame7.raw (frame 7)",
        "reordered: frame9.raw (frame 9) has the content of frame4.raw (frame 4)",
        "added: deep/er/.hidden",
        "added: moved",
        r"added: 'x\nvalid: \x1b[2J'",
        r"added: '\udcff'",
    ]


# The log's lines: 0 header; 1-4 frames, 5 batch; 6-9 frames, 10 batch; 11-13 frames, 14 batch; 15.
@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (range(15), [UNCLOSED]),
        (range(14), [*(f"unsigned: frame{n}.raw (frame {n})" for n in (8, 9, 10)), UNCLOSED]),
        (range(11), [UNCLOSED, "added: frame10.raw", "added: frame8.raw", "added: frame9.raw"]),
        (
            [0, 1, *range(3, 16)],
            ["missing: the log has no record of frame 1", "added: frame1.raw"],
        ),
        (
            [0, 2, 1, *range(3, 16)],
            ["reordered: frame1.raw (frame 1) stands before frame0.raw (frame 0) in the log"],
        ),
        (
            [0, *range(6, 11), *range(1, 6), *range(11, 16)],
            ["reordered: batch 1 stands before frame0.raw (frame 0) in the log"],
        ),
        (
            [*range(6), *range(11, 16)],
            [
                "missing: the log has no valid record of batch 1, of frames 4 to 7",
                *(f"added: frame{n}.raw" for n in range(4, 8)),
            ],
        ),
        ([0, 1, *range(1, 16)], ["added: the log has a second record of frame0.raw (frame 0)"]),
        ([*range(16), 15], ["added: the log has a second closing record 3"]),
    ],
)
def test_lines_that_are_cut_moved_or_repeated_are_named(findings, order, expected):
    lines = lines_of()
    Path("log").write_bytes(b"".join(lines[number] for number in order))
    assert findings() == expected


def altered(value):
    return value + 1 if isinstance(value, int) else value[:-1] + "10"[value[-1] == "1"]


def alterations(record):
    """One for each field. A header's framing and frame size must still suit each other."""
    changes = {key: {key: altered(value)} for key, value in record.items() if key != "k1core_log"}
    if "framing" in record:
        fixed = {"framing": "fixed", "frame_size": record["frame_size"] + 1}
        other = {"framing": "lines", "frame_size": 0} if record["frame_size"] else fixed
        changes |= {"frame_size": fixed, "framing": other, "segment": {"segment": 0, "first": 0}}
    return [record | change for change in changes.values()]


def test_no_field_of_a_log_can_change(signed, k1core):
    lines = lines_of("stream.log")
    for number in (0, 1, 9, 10, 15):
        for record in alterations(json.loads(lines[number])):
            changed = json.dumps(record).encode() + b"\n"
            Path("changed").write_bytes(b"".join([*lines[:number], changed, *lines[number + 1 :]]))
            k1core("verify --pub pub changed stream", status=1)


def test_a_frame_changed_along_with_its_record_is_traced_to_its_batch(findings):
    Path("frames/frame5.raw").write_bytes(content(0))
    lines = lines_of()
    record = json.loads(lines[7]) | {"sha256": json.loads(lines[1])["sha256"]}
    Path("log").write_bytes(b"".join([*lines[:7], json.dumps(record).encode(), b"\n", *lines[8:]]))
    assert findings() == [
        "changed: batch 1 did not sign what the log records of "
        "frame4.raw (frame 4) to frame7.raw (frame 7)"
    ]


def test_a_high_s_is_refused(findings):
    *lines, last = lines_of()
    record = json.loads(last)
    r, s = record["signature"][:64], int(record["signature"][64:], 16)
    record["signature"] = f"{r}{reference.N - s:064x}"
    Path("log").write_bytes(b"".join(lines) + json.dumps(record).encode())
    assert findings() == ["forged: the signature of closing record 3 is not valid", UNCLOSED]


def test_another_key_is_refused_even_if_the_header_names_it(findings):
    ours, other = Path("pub").read_text(), reference.public_key(2).hex()
    Path("pub").write_text(other)
    assert findings() == ["forged: the log names another key than the one given"]
    Path("log").write_text(Path("log").read_text().replace(ours, other))
    assert findings()[0] == "forged: the signature of batch 0 is not valid"


def test_batches_of_another_log_or_another_history_do_not_fit(findings, k1core):
    first = lines_of()
    k1core("sign --key key -o other --batch-frames 4 --batch-age inf frames")
    Path("mixed").write_bytes(b"".join(first[:6] + lines_of("other")[6:11] + first[11:]))
    assert findings("mixed frames")[0] == "forged: the signature of batch 1 is not valid"

    Path("fork").write_bytes(b"".join(first[:6]))
    os.utime("frames/frame4.raw", (0, 0))
    k1core("sign --key key -o fork --batch-frames 4 --batch-age inf frames")
    Path("mixed").write_bytes(b"".join(first[:11] + lines_of("fork")[11:]))
    assert findings("mixed frames") == [
        "changed: batch 2 was signed after another record than the one before it"
    ]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ([0, 1, 99, *range(3, 11)], ["changed: frame 2"]),
        ([0, 1, *range(3, 11)], ["missing: frame 2"]),
        (range(9), ["missing: frame 9", "missing: frame 10"]),
        ([0, 99, *range(1, 11)], ["added: the frame at position 1"]),
        ([*range(11), 3], ["added: the frame at position 11"]),
        ([0, *range(2, 11), 1], ["reordered: frame 1 is at position 10"]),
        ([0, 9, *range(1, 9), 10], ["reordered: frame 9 is at position 1"]),
        (
            [0, 7, *range(2, 7), 1, 8, 9, 10],
            ["reordered: frame 1 is at position 7", "reordered: frame 7 is at position 1"],
        ),
    ],
)
def test_a_stream_is_lined_up_by_content(findings, order, expected):
    Path("stream").write_bytes(b"".join(map(content, order)))
    assert findings("stream.log stream") == expected


def test_any_change_to_a_stream_of_repeating_frames_is_found(findings, k1core):
    choices, original = random.Random(1), b"aaaabaaabbcaaaaa"
    Path("still").write_bytes(original)
    k1core("sign --key key -o still.log --frame-size 1 still")
    Path("still").write_bytes(original.replace(b"a", b"z", 1))
    assert findings("still.log still") == ["changed: frame 0"]
    for _ in range(60):
        changed = bytes(choices.sample(original + b"abz", choices.randrange(len(original) + 3)))
        Path("still").write_bytes(changed)
        kinds = [line.split(":")[0] for line in findings("still.log still")]
        assert kinds.count("added") - kinds.count("missing") == len(changed) - len(original)


def test_bytes_after_the_last_frame_are_named(findings):
    Path("stream").write_bytes(Path("stream").read_bytes() + b"xy")
    assert findings("stream.log stream") == ["added: 2 bytes after the last whole frame"]


def test_each_proof_checks_alone_and_tells_of_no_other_frame(signed, k1core):
    for name in NAMES:
        k1core(f"prove log {name} -o {name}.proof")
    identity = json.loads(lines_of()[0])["id"]
    Path("log").unlink()
    for number, name in enumerate(NAMES):
        assert k1core(f"check --pub pub {name}.proof frames/{name}") == [
            f"valid: {name} (frame {number}) of log {identity}, "
            f"at 2023-11-14T22:13:{20 + number}+00:00"
        ]
        assert Path(f"{name}.proof").read_text().count(".raw") == 1
    assert k1core("check --pub pub frame1.raw.proof frames/frame2.raw", status=1) == [
        "not valid: the content is not that of frame1.raw (frame 1)"
    ]


def test_no_field_of_a_proof_can_change(signed, k1core):
    proof = json.loads("".join(k1core("prove log frame5.raw")))
    forgeries = [proof | {"path": path} for path in (proof["path"][::-1], [], proof["path"] * 40)]
    for part in ("header", "frame", "batch"):
        forgeries += [proof | {part: record} for record in alterations(proof[part])]
    for forgery in forgeries:
        Path("proof").write_text(json.dumps(forgery))
        k1core("check --pub pub proof frames/frame5.raw", status=1)


def test_only_a_sound_batch_gives_a_proof(signed, k1core):
    Path("log").write_bytes(b"".join(lines_of()[:14]).replace(b"frame1.raw", b"other"))
    k1core("prove log frame5.raw")
    assert "changed: batch 0" in k1core("prove log frame0.raw -o proof", status=1)[0]
    assert "unsigned: frame9.raw" in k1core("prove log frame9.raw -o proof", status=1)[0]
    assert k1core("prove log none -o proof", status=2) == ["k1core: log has no frame named none"]
    assert not Path("proof").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("verify --pub pub none frames", "cannot read none: No such file"),
        ("verify --pub pub log stream", "is the log of a folder"),
        ("verify --pub pub --frame-size 5 stream.log stream", "not the log of frames of 5 bytes"),
        ("verify --pub pub proof frames", "`k1core log check` takes"),
        ("check --pub pub log frames/frame0.raw", "is not a proof"),
        ("check --pub pub /dev/zero frames/frame0.raw", "larger than 64 KiB"),
        ("prove log frame0.raw -o log", "would be destroyed"),
    ],
)
def test_mix_ups_are_named(signed, k1core, line, cause):
    k1core("prove log frame0.raw -o proof")
    assert cause in k1core(line, status=2)[0]
