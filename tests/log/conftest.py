import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from k1core._cli import main, shared

from tests import reference
from tests.host.conftest import board, cli, core, openssl, shim

__all__ = ["board", "cli", "core", "openssl", "shim"]

PROGRESS = re.compile(r"k1core: (compiling|[a-z ]+: \d[\d, of]*$)")
SECRET = 0x1F0C
NAMES = [f"frame{number}.raw" for number in range(11)]


def write_keys(folder):
    (folder / "key").write_text(f"{SECRET:064x}")
    (folder / "pub").write_text(reference.public_key(SECRET).hex())


def content(number):
    return f"picture {number:04}".encode()


def lines_of(path="log"):
    return Path(path).read_bytes().splitlines(keepends=True)


def frames(numbers):
    return b"".join(map(content, numbers))


def records_of(key, path="log"):
    """Those with that key, in every segment, while a signer may be writing."""
    files = [*Path().glob(path), *sorted(Path().glob(f"{path}.[0-9]*"))]
    whole = [line for file in files for line in lines_of(file) if line.endswith(b"\n")]
    return [record for record in map(json.loads, whole) if key in record]


def batch_counts(path="log"):
    return [record["count"] for record in records_of("batch", path)]


def signed_names(path="log"):
    return [record["name"] for record in records_of("frame", path)][: sum(batch_counts(path))]


def write_finished(path, data, seconds=1_700_000_000):
    """A file that its writer left long ago."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    os.utime(path, (seconds, seconds))


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.fixture
def signer(k1core, cli):
    """Starts `log sign` into `log` in another process, with a pipe for its input."""
    started = []

    def start(options, **more):
        command = f"log sign --key key -o log {options}".split()
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0} | more
        started.append(subprocess.Popen([sys.executable, "-m", "k1core", *command], **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        with process:
            pass


@pytest.fixture
def one_core(core, monkeypatch):
    """The commands in this process share a core, since its self-test outlasts most of them."""

    @contextmanager
    def lent(_):
        with ExitStack() as keys:
            yield SimpleNamespace(
                load_key=lambda *x, **y: keys.enter_context(core.load_key(*x, **y))
            )

    monkeypatch.setattr(shared, "open_core", lent)


@pytest.fixture
def k1core(tmp_path, monkeypatch, capfd, one_core):
    """Runs `k1core log` in this process, beside a key pair. Gives its lines, then its messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("K1CORE_DEVICE", raising=False)
    write_keys(tmp_path)

    def run(line, *more, status=0):
        capfd.readouterr()
        result = main(["log", *line.split(), *more], standalone_mode=False) or 0
        out, err = capfd.readouterr()
        assert result == status, out + err
        return out.splitlines() + [line for line in err.splitlines() if not PROGRESS.match(line)]

    return run


@pytest.fixture(scope="session")
def signed_once(tmp_path_factory):
    """Eleven frames in batches of four: `frames` with `log`, and `stream` with `stream.log`."""
    folder = tmp_path_factory.mktemp("signed")
    write_keys(folder)
    for number, name in enumerate(NAMES):
        write_finished(folder / "frames" / name, content(number), 1_700_000_000 + number)
    (folder / "stream").write_bytes(frames(range(len(NAMES))))
    sign = ["log", "sign", "--device=sim", f"--key={folder}/key"]
    sign += ["--batch-frames=4", "--batch-age=inf"]
    for rest in (["log", "frames"], ["stream.log", "stream", "--frame-size=12"]):
        paths = [str(folder / name) for name in rest[:2]]
        assert not main([*sign, "-o", *paths, *rest[2:]], standalone_mode=False)
    return folder


@pytest.fixture
def signed(signed_once, k1core, tmp_path):
    shutil.copytree(signed_once, tmp_path, dirs_exist_ok=True)
    return tmp_path
