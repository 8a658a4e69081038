"""`log show` and `log verify --json`."""

import hashlib
import json
from pathlib import Path

import pytest

from tests.log.conftest import content, write_finished


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("", range(11)),
        ("--frame 7", [7]),
        ("--from 9", [9, 10]),
        ("--from 3 --to 2023-11-14T22:13:24", [3, 4]),
        ("--from 2023-11-14T23:13:29+01:00 --to 2023-11-15", [9, 10]),
        ("--to 2023-11-14T22:13:20Z", [0]),
        ("--from 11", []),
    ],
)
def test_frames_are_listed_by_number_or_time(signed, k1core, options, numbers):
    assert k1core(f"show log {options}") == [
        f"{number}\t2023-11-14T22:13:{20 + number}+00:00\t"
        f"{hashlib.sha256(content(number)).hexdigest()}\tframe{number}.raw"
        for number in numbers
    ]


def test_a_name_cannot_pass_for_another_line(k1core):
    write_finished("frames/a\n1\t\x1b[2J", b"")
    k1core("sign --key key -o log frames")
    (line,) = k1core("show log")
    assert line.count("\t") == 3 and "\x1b" not in line


@pytest.mark.parametrize("source", ["recording", "stream"])
def test_each_frame_is_extracted_from_segments_or_a_whole_stream(k1core, source):
    parts = [b"%d\n" % 7**number for number in range(9)]
    Path("stream").write_bytes(b"".join(parts))
    k1core("sign --key key -o log --frames lines --record recording --rotate 600 stream")
    assert Path("recording.000002").exists()
    for number, part in enumerate(parts):
        k1core(f"show log --frame {number} --extract {source} -o {number}")
        assert Path(str(number)).read_bytes() == part


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("log --frame 3 --extract frames -o out", 1, "other content"),
        ("stream.log --frame 10 --extract frames/frame0.raw -o out", 1, "other content"),
        ("log --frame 11 --extract frames -o out", 2, "no such frame"),
        ("stream.log --frame 1 --extract stream -o stream", 2, "destroyed"),
        ("log --from yesterday", 2, "neither a frame's number nor a time"),
    ],
)
def test_what_is_not_the_frame_is_not_given(signed, k1core, line, status, cause):
    Path("frames/frame3.raw").write_text("another")
    assert cause in k1core(f"show {line}", status=status)[-1]
    assert not Path("out").exists()


def test_json_has_the_keys_of_the_manual_and_the_findings_of_the_text(signed, k1core):
    verify = "verify --pub pub log frames"
    found = json.loads("".join(k1core(f"{verify} --json")))
    manual = (Path(__file__).parents[2] / "docs/log.md").read_text().partition("`--json` prints")[2]
    assert all(f"`{key}`" in manual for key in found)
    assert (found["valid"], found["findings"], found["closed"]) == (True, [], True)
    assert (found["frames"], found["batches"], found["last"]["name"]) == (11, 3, "frame10.raw")

    Path("frames/frame3.raw").rename('frames/"new"')
    found = json.loads("".join(k1core(f"{verify} --json", status=1)))
    lines = ["{kind}: {text}".format(**each) for each in found["findings"]]
    assert not found["valid"] and lines == k1core(verify, status=1)[:-1]
