import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import k1core
import pytest
from k1core import _native
from k1core._transports import Simulator

from tests.host.registers import Bus, R
from tests.host.standin.board import Board, build_shim
from tests.host.standin.process import Process


@pytest.fixture(scope="module")
def core():
    """Shared by a module's tests, each of which erases its keys."""
    with k1core.open("sim") as opened:
        yield opened


@pytest.fixture
def bus():
    """A new core, idle, with its interrupt enabled."""
    simulator = Simulator()
    raw = Bus(simulator)
    raw.write(R.REG_INTERRUPT, R.INTERRUPT_ENABLE_MASK)
    raw.until_idle()
    yield raw
    simulator.close()


@pytest.fixture
def openssl(tmp_path, monkeypatch):
    """Runs a command line of OpenSSL in a folder that is also the test's current one."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        return subprocess.run(["openssl", *line.split()], check=True, capture_output=True).stdout

    return run


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command line of k1core in the test's current folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("K1CORE_DEVICE", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(Path(k1core.__file__).parents[1]), prepend=os.pathsep)

    def run(line, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        command = [sys.executable, "-m", "k1core", *line.split()]
        result = subprocess.run(command, stderr=subprocess.PIPE, timeout=600, **options)
        assert result.returncode == status, result.stderr
        assert b"Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def offline_pip(monkeypatch):
    """pip takes what it needs from the tool cache. What was compiled from these sources is kept."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(Path(os.environ["K1CORE_STOCK"], "wheels")))
    monkeypatch.setenv("K1CORE_NATIVE_CACHE", str(_native.driver_library().parent))


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    if platform.machine() != "x86_64":
        pytest.skip("the stand-in board decodes x86-64 instructions")
    return build_shim(tmp_path_factory.mktemp("shim"), "gcc")


def standing_in(kind, shim, monkeypatch):
    # A socket's path must be short, and one test's user must be able to reach it.
    with tempfile.TemporaryDirectory() as folder:
        standin = kind(Path(folder))
        monkeypatch.setenv("K1CORE_SYSROOT", folder)
        monkeypatch.setenv("LD_PRELOAD", str(shim))
        monkeypatch.setenv("PYTHONPATH", str(Path(k1core.__file__).parents[1]), prepend=os.pathsep)
        yield standin
        standin.close()
    assert standin.harm == []


@pytest.fixture
def board(shim, monkeypatch):
    """A blank stand-in board, on which every program that the test starts finds itself."""
    yield from standing_in(Board, shim, monkeypatch)


@pytest.fixture
def user(board):
    """Starts a process that has a device open as `core`."""
    started = []

    def start(device):
        started.append(Process())
        started[-1].do(f"core = k1core.open({device!r})")
        return started[-1]

    yield start
    for process in started:
        process.kill()
