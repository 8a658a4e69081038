"""`log sign --follow`."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from k1core._log.following import _Follower

from tests.log.conftest import NAMES, signed_names, until, write_finished

VERIFY = "verify --pub pub log frames"


@pytest.fixture
def follow(signer):
    """Gives a signer that has finished its first look at the folder."""

    def start(options=""):
        first = f"start{len(signed_names())}"
        write_finished(f"frames/{first}", b"")
        following = signer(f"--follow --batch-age 0.05 {options} frames")
        until(lambda: first in signed_names())
        return following

    return start


def stop(following, status=0):
    following.terminate()
    _, messages = following.communicate()
    assert following.returncode == status, messages
    return messages.decode()


def test_files_are_signed_as_they_become_complete(follow, k1core):
    following = follow()
    with Path("frames/slow.jpg").open("wb", buffering=0) as camera:
        camera.write(b"half")
        temporaries = [".a.jpg.Xy12ab", "b.jpg.tmp", "c.part.jpg", "tmpab12cd34", "e.jpg~"]
        for name in [*temporaries, "quick.jpg"]:
            Path("frames", name).write_text(name)
        until(lambda: "quick.jpg" in signed_names())
        assert signed_names() == ["start0", "quick.jpg"]
        assert "newer data is not signed yet" in k1core(f"{VERIFY} --open")[0]
        camera.write(b"half")
    for number, name in enumerate(temporaries):
        Path("frames", name).rename(f"frames/{number}.jpg")
    until(lambda: len(signed_names()) == 8)
    stop(following)
    assert k1core(VERIFY)[0].startswith("valid: 8 frames")


def test_new_folders_and_those_moved_in_are_followed(follow, k1core):
    following = follow()
    write_finished("frames/2030/01/31/a.jpg", b"a")
    write_finished("elsewhere/deep/b.jpg", b"b")
    Path("elsewhere").rename("frames/moved")
    until(lambda: len(signed_names()) == 3)
    Path("frames/moved/deep/c.jpg").write_text("c")
    os.link("key", "frames/2030/linked.jpg")  # The kernel announces no closing for this.
    until(lambda: len(signed_names()) == 5)
    stop(following)
    k1core(VERIFY)


def test_a_ring_of_names_gives_a_frame_each_time(follow, k1core):
    following = follow()
    for number in range(6):
        Path("frames/.next").write_text(f"picture {number}")
        if number < 4:
            Path("frames/.next").rename(f"frames/{number % 2}.jpg")
        else:
            shutil.copy("frames/.next", "frames/0.jpg")
            Path("frames/.next").unlink()
        until(lambda count=number + 2: len(signed_names()) == count)
    stop(following)
    assert "replaced by later ones of the same name: 4 frames" in k1core(VERIFY)[0]


def test_ffmpeg_writes_pictures_into_the_folder(follow, k1core):
    following = follow("--rotate 2K")
    camera = "ffmpeg -nostdin -v error -f lavfi -i testsrc=duration=1"
    subprocess.run([*camera.split(), "frames/%03d.jpg"], check=True)
    subprocess.run([*camera.split(), "-atomic_writing", "1", "frames/b%03d.jpg"], check=True)
    until(lambda: len(signed_names()) >= 51)
    stop(following)
    assert k1core(VERIFY)[0].startswith("valid: 51 frames")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP])
def test_a_restart_signs_what_came_meanwhile_and_nothing_twice(follow, k1core, ending):
    following = follow("--rotate 1")
    following.send_signal(ending)
    following.wait()
    write_finished("frames/meanwhile", b"")
    stop(follow("--rotate 1"))
    assert signed_names() == ["start0", "meanwhile", "start1"]
    k1core(VERIFY)


def test_live_frames_do_not_wait_for_those_that_came_meanwhile(signer, k1core):
    """The first of those takes long to hash, so the signer is behind when the live one comes."""
    meanwhile = [f"2030/01/{number}" for number in range(3)]
    for number, name in enumerate(meanwhile):
        write_finished(f"frames/{name}", b"", 1_700_000_000 + number)
    os.truncate("frames/2030/01/0", 1 << 30)
    os.utime("frames/2030/01/0", (1_600_000_000, 1_600_000_000))
    Path("frames/2030/02").mkdir()
    following = signer("--follow --batch-age 0.05 --rotate 1M frames")
    descriptors = Path(f"/proc/{following.pid}/fd")
    until(lambda: any(os.path.realpath(each).endswith("01/0") for each in descriptors.iterdir()))
    Path("frames/2030/02/live").write_text("picture")
    until(lambda: len(signed_names()) == 4)
    Path("frames/2030/02/later").write_text("picture")
    stop(following)
    assert signed_names() == [meanwhile[0], "2030/02/live", *meanwhile[1:], "2030/02/later"]

    Path("frames", meanwhile[0]).unlink()
    Path("frames", meanwhile[2]).unlink()
    assert k1core(VERIFY, status=1)[0] == "missing: 2030/01/2 (frame 3)"
    Path("frames", meanwhile[1]).unlink()
    verdict = k1core(VERIFY)[0]
    assert verdict.startswith("valid: 1 frame; frame 4, ") and "vouched for: 1 file" in verdict
    assert "replaced" not in verdict
    Path("frames/2030/02/live").write_text("another")
    assert k1core(VERIFY, status=1)[0] == "changed: 2030/02/live (frame 1)"


def test_what_cannot_be_signed_is_told_and_stops_nothing(follow):
    following = follow()
    following.send_signal(signal.SIGSTOP)
    os.waitpid(following.pid, os.WUNTRACED)
    os.mkfifo("frames/pipe")
    Path("frames/fleeting").write_text("picture")
    Path("frames/fleeting").unlink()
    for number in range(2):
        Path(f"frames/.{number}").write_text(f"picture {number}")
        Path(f"frames/.{number}").rename("frames/latest")
    following.send_signal(signal.SIGCONT)
    until(lambda: "latest" in signed_names())
    told = stop(following, status=2)
    assert "unsigned: pipe in frames is not a file" in told
    assert "unsigned: fleeting was gone" in told
    assert "unsigned: an earlier latest was replaced" in told
    assert "3 files could not be signed" in told


def test_no_file_is_lost_when_the_kernel_drops_events(follow):
    following = follow()
    following.send_signal(signal.SIGSTOP)
    os.waitpid(following.pid, os.WUNTRACED)
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2):
        Path("frames/.noise").touch()
        Path("frames/.noise").unlink()
    write_finished("frames/unannounced", b"picture")
    following.send_signal(signal.SIGCONT)
    until(lambda: "unannounced" in signed_names())
    stop(following)


def test_a_scan_that_is_dropped_leaves_no_rows(signed, k1core, monkeypatch):
    """Each step lists one file, and a signal after the third makes the scan start afresh."""
    step, rows = _Follower.step, []

    def counting_step(follower, seconds):
        step(follower, seconds)
        database = follower._signer.batcher.log.stored.database
        rows.append(database.execute("SELECT count(*) FROM new").fetchone()[0])
        if len(rows) == 3:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("k1core._log.following._TURN_SECONDS", 0)
    monkeypatch.setattr(_Follower, "step", counting_step)
    Path("log").unlink()
    k1core("sign --key key -o log --follow frames")
    assert rows[:4] == [1, 2, 3, 1] and rows[-1] == 0
    assert signed_names() == NAMES


def test_a_folder_that_goes_ends_the_run(follow):
    following = follow()
    Path("frames").rename("elsewhere")
    assert following.wait() == 2 and b"was moved, removed or unmounted" in following.stderr.read()
