"""A folder as a camera leaves it: files half written, names used again, links and accents."""

import os
import unicodedata
from pathlib import Path

import pytest

from tests.log.conftest import signed_names, until, write_finished

SIGN, VERIFY = "sign --key key -o log", "verify --pub pub log frames"


def test_a_file_is_not_signed_while_it_is_open_for_writing(signer, k1core):
    write_finished("frames/2.jpg", b"whole")
    with Path("frames/1.jpg").open("wb", buffering=0) as camera:
        camera.write(b"first half")
        os.utime(camera.fileno(), (0, 0))  # Its writer has stalled for a long time.
        signing = signer("--batch-age 0 frames")
        assert any(b"waiting for 1.jpg" in line for line in signing.stderr)
        assert signed_names() == ["2.jpg"]
        camera.write(b"second half")
    assert signing.wait() == 0 and signed_names() == ["2.jpg", "1.jpg"]
    k1core(VERIFY)


def test_a_file_that_is_opened_anew_for_each_piece_is_signed_whole(signer, k1core):
    write_finished("frames/0.jpg", b"whole")
    signing = signer("--batch-age 0 frames")
    pieces = []

    def add_piece():
        with Path("frames/1.jpg").open("ab") as camera:
            camera.write(b"piece")
        pieces.extend(signed_names())
        return len(pieces) > 20

    until(add_piece)
    assert signing.wait() == 0 and signed_names() == ["0.jpg", "1.jpg"]
    k1core(VERIFY)


def test_a_file_that_gets_its_name_while_the_signer_waits_is_signed_under_that(signer, k1core):
    Path("frames").mkdir()
    with Path("frames/1.part").open("wb"):
        signing = signer("frames")
        assert any(b"waiting for 1.part" in line for line in signing.stderr)
        Path("frames/1.part").rename("frames/1.jpg")
    assert signing.wait() == 0 and signed_names() == ["1.jpg"]


@pytest.mark.parametrize("options", ["", "--rotate 1"])
def test_new_content_under_an_old_name_is_a_new_frame(k1core, options):
    for picture in (b"A", b"B", b"B", b"A"):  # With the same size and time.
        write_finished("frames/latest.jpg", picture)
        k1core(f"{SIGN} {options} --append frames")
    assert signed_names() == ["latest.jpg"] * 3
    assert "replaced by later ones of the same name: 2 frames" in k1core(VERIFY)[0]
    k1core("prove log latest.jpg -o proof")
    assert "frame 2" in k1core("check --pub pub proof frames/latest.jpg")[0]

    write_finished("frames/latest.jpg", b"B")
    assert k1core(VERIFY, status=1)[0].startswith("changed: latest.jpg")
    assert "give --append" in k1core(f"{SIGN} frames", status=2)[-1]


def test_an_empty_folder_gives_no_valid_log(k1core):
    Path("frames").mkdir()
    assert "gave no frame" in k1core(f"{SIGN} frames", status=2)[-1]
    assert k1core(VERIFY, status=1)[0].startswith("unclosed: ")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_the_log_is_an_added_file(signed, k1core, link):
    Path("log").rename("frames/log")
    k1core("verify --pub pub frames/log frames")
    link(Path("frames/log").resolve(), "frames/extra.jpg")
    assert k1core("verify --pub pub frames/log frames", status=1)[0] == "added: extra.jpg"
    refusal = k1core("sign --key key -o frames/log --append frames", status=2)
    assert "extra.jpg in frames is a link to the log" in refusal[-1]


def test_a_looping_link_is_named_and_hides_nothing(signed, k1core):
    Path("frames/loop").symlink_to("loop")
    Path("frames/up").symlink_to(".")
    Path("frames/frame3.raw").write_text("another")
    assert k1core(VERIFY, status=1) == [
        *("changed: frame3.raw (frame 3)", "added: loop", "added: up", "not valid: 3 findings")
    ]
    Path("frames/up").unlink()
    assert "loop in frames is not a file" in k1core(f"{SIGN} --append frames", status=2)[-1]


@pytest.mark.parametrize(("before", "after"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_names_match_after_a_copy_has_respelt_their_accents(k1core, before, after):
    old, new = (unicodedata.normalize(form, "frames/été/café.jpg") for form in (before, after))
    write_finished(old, b"picture")
    k1core(f"{SIGN} frames")
    os.renames(old, new)
    assert k1core(VERIFY) == ["valid: 1 frame in 1 batch"]
    assert k1core(f"{SIGN} frames")[0] == "signed: 1 frame in 1 batch"
    k1core("prove log", new.removeprefix("frames/"))

    Path(new).write_text("another")
    assert k1core(VERIFY, status=1)[0].startswith("changed: ")
    write_finished(old, b"picture")
    assert k1core(VERIFY, status=1)[0].startswith("added: ")
