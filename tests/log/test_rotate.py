"""Months of data: segments, deleting the oldest, restarting, and heads."""

import codecs
import json
import resource
import shutil
from pathlib import Path

import pytest

from tests.log.conftest import NAMES, content, frames, lines_of, signed_names, write_finished

OPTIONS = "--key key -o log --rotate 1100 --batch-frames 2 --batch-age inf"
RECORD = f"sign {OPTIONS} --frame-size 12 --record recording"
VERIFY = "verify --pub pub log recording"


@pytest.fixture
def fresh(signed):
    Path("log").unlink()


@pytest.fixture
def rotated(fresh, k1core):
    """Three segments, which begin at frames 0, 4 and 8."""
    k1core(f"{RECORD} stream")
    assert [json.loads(lines_of(path)[0])["first"] for path in sorted(Path().glob("log*"))] == [
        0,
        4,
        8,
    ]


def remove(names):
    for name in names.split():
        Path(name).unlink()


def verdict(k1core, line, status=0):
    return json.loads("".join(k1core(f"{line} --json", status=status)))


def test_a_recording_stays_within_the_size(k1core):
    Path("stream").write_bytes(bytes(7000))
    k1core("sign --key key -o log --rotate 3K --frame-size 1000 --record recording stream")
    assert [path.stat().st_size for path in sorted(Path().glob("recording*"))] == [3000, 3000, 1000]
    k1core(VERIFY)
    k1core("verify --pub pub log stream")


@pytest.mark.parametrize(
    ("deleted", "first"),
    [
        ("", 0),
        ("log recording", 4),
        ("log", 4),
        ("recording recording.000001", 8),
        ("log log.000001 recording", 8),
    ],
)
def test_the_verdict_gives_the_span_that_is_left(rotated, k1core, deleted, first):
    remove(deleted)
    said = k1core(VERIFY)[0]
    assert f"frames {first} to 10, from " in said
    assert (f"not vouched for: frames 0 to {first - 1}" in said) == bool(first)
    found = verdict(k1core, VERIFY)
    assert (found["first"]["frame"], found["last"]["frame"], found["frames"]) == (
        first,
        10,
        11 - first,
    )
    k1core("prove log 9 -o proof")
    k1core("check --pub pub proof frames/frame9.raw")


@pytest.mark.parametrize(
    ("deleted", "kind", "text"),
    [
        ("log.000001 recording.000001", "missing", "4 to 7"),
        ("recording.000001", "missing", "frames 4 to 7"),
        ("recording.000002", "missing", "frames 8 to 10"),
        ("log.000002 recording.000002", "unclosed", "no closing record"),
    ],
)
def test_a_hole_is_found(rotated, k1core, deleted, kind, text):
    remove(deleted)
    findings = verdict(k1core, VERIFY, status=1)["findings"]
    assert any(each["kind"] == kind and text in each["text"] for each in findings), findings


def test_a_hole_is_not_hidden_by_renumbering_or_by_another_logs_segment(rotated, k1core):
    k1core(RECORD.replace("-o log", "-o other").replace("recording", "again") + " stream")
    Path("other.000001").replace("log.000001")
    assert "forged: log.000001: it is a segment of another log" in k1core(VERIFY, status=1)
    for name in ("log", "recording"):
        Path(f"{name}.000002").replace(f"{name}.000001")
    assert k1core(VERIFY, status=1)[0].startswith("missing: ")


def test_the_start_of_a_segment_or_of_a_plain_log_cannot_be_cut_off(signed, k1core):
    header, *rest = lines_of("stream.log")
    claim = json.dumps(json.loads(header) | {"segment": 1, "first": 4}).encode() + b"\n"
    Path("cut.000001").write_bytes(b"".join([claim, *rest[5:]]))
    Path("stream").write_bytes(frames(range(4, 11)))
    assert "forged: " in k1core("verify --pub pub cut stream", status=1)[0]
    remove("frames/frame0.raw")
    assert k1core("verify --pub pub log frames", status=1)[0].startswith("missing: frame0.raw")


def test_a_header_that_claims_countless_earlier_frames_gets_a_verdict(signed, cli):
    header, *rest = lines_of("stream.log")
    claim = json.dumps(json.loads(header) | {"segment": 1, "first": 2**53 - 1}).encode() + b"\n"
    Path("cut.000001").write_bytes(b"".join([claim, *rest[5:]]))

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    assert b"forged: " in cli("log verify --pub pub cut stream", status=1, preexec_fn=limit).stdout


def test_a_folders_oldest_files_may_go_and_no_others(fresh, k1core):
    k1core(f"sign {OPTIONS} frames")
    verify = "verify --pub pub log frames"
    remove("frames/frame0.raw frames/frame1.raw")
    assert "frames 2 to 10" in k1core(verify)[0]
    remove("log")
    assert "older than that, and not vouched for: 2 files" in k1core(verify)[0]
    write_finished("frames/new", b"", 1_800_000_000)
    remove("frames/frame6.raw")
    assert k1core(verify, status=1)[:2] == ["missing: frame6.raw (frame 6)", "added: new"]
    shutil.rmtree("frames")
    Path("frames").mkdir()
    k1core(verify, status=1)


@pytest.mark.parametrize(
    "source", ["frames", "--frame-size 12 --record recording --no-replay stream"]
)
def test_a_restart_reads_no_earlier_segment(fresh, k1core, source):
    k1core(f"sign {OPTIONS} {source}")
    earlier = [*Path().glob("log"), *Path().glob("recording"), *Path().glob("*.000001")]
    for path in earlier:
        path.rename(f"kept-{path}")
        path.mkdir()  # Reading this fails.
    write_finished("frames/new", content(11), 1_800_000_000)
    Path("stream").write_bytes(content(11))
    k1core(f"sign {OPTIONS} --append {source}")
    for path in earlier:
        path.rmdir()
        Path(f"kept-{path}").rename(path)
    kept = "frames" if source == "frames" else "recording"
    assert k1core(f"verify --pub pub log {kept}")[0].startswith("valid: 12 frames")


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"damaged" * 999)])
def test_the_index_is_only_a_cache(fresh, k1core, harm):
    k1core(f"sign {OPTIONS} frames")
    harm(Path(".log.index"))
    write_finished("frames/new", b"", 1_800_000_000)
    k1core(f"sign {OPTIONS} --append frames")
    assert signed_names() == [*NAMES, "new"]


def test_an_index_that_is_ahead_of_its_log_hides_no_file(fresh, k1core):
    k1core(f"sign {OPTIONS} frames")
    remove("log.000002")
    k1core(f"sign {OPTIONS} frames")
    assert signed_names() == NAMES


def test_a_head_holds_while_the_log_grows_and_old_segments_go(rotated, k1core):
    (head,) = k1core("head log")
    assert verdict(k1core, VERIFY)["head"] == head and len(head) < 100
    Path("head").write_bytes(codecs.BOM_UTF8 + head.encode() + b"\r\n")
    Path("stream").write_bytes(frames(range(30)))
    k1core(f"{RECORD} --append stream")
    remove("log log.000001")
    for given in (head, "head"):
        k1core(f"{VERIFY} --since {given}")
    remove("log.000002 log.000003")
    assert "the segments are gone" in k1core(f"{VERIFY} --since head", status=1)[0]
    assert "--since takes one line" in k1core(f"{VERIFY} --since key", status=2)[0]


def test_a_head_finds_a_log_that_was_cut_back_or_rewritten(signed, k1core):
    sign, verify = "sign --key key -o log --append frames", "verify --pub pub log frames"
    earlier = Path("log").read_bytes()
    write_finished("frames/new", b"the truth")
    k1core(sign)
    (head,) = k1core("head log")

    Path("log").write_bytes(earlier)
    remove("frames/new")
    k1core(verify)
    assert "missing: the log was cut back" in k1core(f"{verify} --since {head}", status=1)[0]

    write_finished("frames/new", b"a story")
    k1core(sign)
    k1core(verify)
    assert "changed: the log was rewritten" in k1core(f"{verify} --since {head}", status=1)[0]
