import os
import re
import shutil
from pathlib import Path

import pytest
from k1core._cli import main

from tests import reference
from tests.host.conftest import board, cli, openssl, shim

__all__ = ["board", "cli", "openssl", "shim"]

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


@pytest.fixture
def k1core(tmp_path, monkeypatch, capfd):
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
    (folder / "frames").mkdir()
    for number, name in enumerate(NAMES):
        (folder / "frames" / name).write_bytes(content(number))
        os.utime(folder / "frames" / name, ns=(0, (1_700_000_000 + number) * 10**9))
    (folder / "stream").write_bytes(b"".join(map(content, range(len(NAMES)))))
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
