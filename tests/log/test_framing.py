"""`--frames`: where the frames of a stream end."""

import hashlib
import random
import subprocess
from pathlib import Path

import pytest
from k1core._log.framing import Lines, Mjpeg, Prefixed

from tests.log.conftest import records_of, signed_names, until

CAMERA = "ffmpeg -nostdin -v error -f lavfi -i testsrc=size=96x64 -frames 12"


def ffmpeg(options):
    return subprocess.check_output([*CAMERA.split(), *options.split()])


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Each in a file of its own, so that ffmpeg says where they end."""
    folder = tmp_path_factory.mktemp("pictures")
    ffmpeg(f"{folder}/%02d.jpg")
    return [path.read_bytes() for path in sorted(folder.iterdir())]


def with_thumbnail(picture, thumbnail):
    segment = b"Exif\0\0" + thumbnail
    return picture[:2] + b"\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + picture[2:]


def prefixed(body):
    return len(body).to_bytes(4) + body


def cut(cutter, stream, piece_sizes):
    data, start, found = bytearray(), 0, []
    while len(data) < len(stream):
        data += stream[len(data) : len(data) + next(piece_sizes)]
        while start < len(data) and (end := cutter.end(data, start)):
            found.append(bytes(data[start:end]))
            start = end
    return found


def assert_signed_as(k1core, framing, parts):
    Path("stream").write_bytes(b"".join(parts))
    k1core(f"sign --key key -o log --frames {framing} stream")
    assert [(each["size"], each["sha256"]) for each in records_of("frame")] == [
        (len(part), hashlib.sha256(part).hexdigest()) for part in parts
    ]
    k1core("verify --pub pub log stream")


@pytest.mark.parametrize("largest", [1, 3, 5000])
def test_frames_end_in_the_same_places_however_the_bytes_arrive(pictures, largest):
    chance = random.Random(largest)
    sizes = iter(lambda: chance.randint(1, largest), None)
    nested = with_thumbnail(pictures[0], with_thumbnail(pictures[1], pictures[2]))
    filled = pictures[3][:-2] + b"\xff\xd3\xff\xff\xff\xd9"  # A restart marker, and fill bytes.
    for cutter, parts in (
        (Mjpeg(), [nested, b"\0\xff\xd8\0\xff", filled, pictures[4][:-100], pictures[5]]),
        (Lines(), [b"one\r\n", b"\n", b"\0\xff\n"]),
        (Prefixed(), [prefixed(b""), prefixed(bytes(300)), prefixed(b"\xff")]),
    ):
        assert cut(cutter, b"".join(parts), sizes) == parts


def test_the_stream_of_ffmpeg_is_cut_into_its_pictures(k1core, pictures):
    assert ffmpeg("-f mjpeg -") == b"".join(pictures)
    assert_signed_as(k1core, "mjpeg", pictures)


def test_pictures_with_thumbnails_stay_whole_and_decode(k1core, pictures):
    assert_signed_as(k1core, "mjpeg", [with_thumbnail(each, pictures[0]) for each in pictures])
    k1core("show log --frame 7 --extract stream -o 7.jpg")
    Path("plain.jpg").write_bytes(pictures[7])
    decoded = [
        subprocess.check_output(f"ffmpeg -nostdin -v error -i {name} -f md5 -".split())
        for name in ("7.jpg", "plain.jpg")
    ]
    assert decoded[0] == decoded[1]


def test_the_boundaries_of_a_web_camera_are_signed_as_strays(k1core, pictures):
    Path("stream").write_bytes(ffmpeg("-f mpjpeg -"))
    k1core("sign --key key -o log --frames mjpeg stream")
    real = [each["size"] for each in records_of("frame") if each["name"].isdigit()]
    assert real == list(map(len, pictures)) and signed_names()[::24] == ["stray-0", "stray-24"]
    k1core("verify --pub pub log stream")


@pytest.mark.parametrize(
    ("framing", "parts"),
    [("lines", [b"a\n", b"\n", b"no end"]), ("prefixed", [prefixed(b""), prefixed(bytes(70_000))])],
)
def test_lines_and_prefixed_frames(k1core, framing, parts):
    assert_signed_as(k1core, framing, parts)


def test_a_picture_is_sealed_without_waiting_for_the_next(signer, pictures):
    signer("--frames mjpeg --batch-age 0.05").stdin.write(pictures[0])
    until(lambda: signed_names() == ["0"])


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda parts: parts.pop(3), "missing: frame 3"),
        (
            lambda parts: parts.insert(3, parts[9][:-2] + b"\0\xff\xd9"),
            "added: the frame at position 3",
        ),
        (lambda parts: parts.insert(3, parts.pop(3)[:-2] + bytes(2)), "changed: frame 3"),
        (lambda parts: parts.insert(9, parts.pop(3)), "reordered: frame 3 is at position 9"),
        (lambda parts: parts.append(parts[0][:50]), "added: 50 bytes after the last whole frame"),
    ],
)
def test_one_fault_in_a_recording_is_one_finding(k1core, pictures, change, finding):
    assert_signed_as(k1core, "mjpeg", parts := list(pictures))
    change(parts)
    Path("stream").write_bytes(b"".join(parts))
    assert k1core("verify --pub pub log stream", status=1) == [finding, "not valid: 1 finding"]


@pytest.mark.parametrize(
    ("framing", "stream", "cause"),
    [
        ("mjpeg", b"no picture", "holds no frame of that kind"),
        ("mjpeg", b"\xff\xd8\xff\xe0", "ends 4 bytes into frame 0"),
        ("prefixed", b"\xff\xff\xff\xff", "more than 64 MiB"),
        ("prefixed", prefixed(b"whole") + prefixed(b"half")[:6], "ends 6 bytes into frame 1"),
    ],
)
def test_a_stream_of_another_kind_is_refused(k1core, framing, stream, cause):
    Path("stream").write_bytes(stream)
    assert cause in k1core(f"sign --key key -o log --frames {framing} stream", status=2)[-1]
    assert not records_of("close")


def test_a_frame_that_never_ends_is_refused(k1core):
    assert (
        "more than 64 MiB" in k1core("sign --key key -o log --frames lines /dev/zero", status=2)[0]
    )
