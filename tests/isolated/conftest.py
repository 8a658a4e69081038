import random
from pathlib import Path

import pytest
from k1core import _keyfiles
from k1core._curves import SECP256K1
from k1core._isolated import Batching
from k1core._log import draining

from board.design import CORE_ADDRESS
from board.isolated import mailbox
from board.isolated.simulation import Simulation
from tests.board import system
from tests.host.conftest import board, cli, openssl, shim

__all__ = ["board", "cli", "openssl", "shim"]

M = mailbox.constants()
SECRET = bytes(range(1, 33))
# Far more than the firmware takes over a frame or a seal.
QUIET_CYCLES = 200_000


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return system.library("isolated", tmp_path_factory.getbasetemp())


class Signer(Simulation):
    """Just configured. It records what it sends, in the current folder."""

    def __init__(self, library):
        self.arm = system.Board(library, CORE_ADDRESS)
        super().__init__(library, self.arm.handle)
        self.sent, self._random = [], random.Random(1)

    def read(self, offset):
        return self.arm.read(CORE_ADDRESS + offset)

    def write(self, offset, value):
        self.arm.write(CORE_ADDRESS + offset, value)

    def provision(self, frames=32, seconds=0.001, segment_frames=0):
        point = self.mailbox.provision(bytearray(SECRET), Batching(frames, seconds, segment_frames))
        pem = _keyfiles.encoded_public_key(point, SECP256K1, "pem", compressed=False)
        Path("public.pem").write_bytes(pem)

    def stream(self, sizes, cycles_apart=0):
        for number, size in enumerate(sizes):
            self.sent.append(self._random.randbytes(size))
            self.send(self.sent[-1], self.cycle + number * cycles_apart)
        Path("frames.raw").write_bytes(b"".join(self.sent))

    def finish_sending(self):
        for _ in range(10_000):
            if not self.unsent:
                return
            self.wait()
        pytest.fail("the stream has stalled")

    def drain_all(self):
        """Until the log is closed, and nothing follows."""
        self.finish_sending()
        quiet = 0
        for _ in range(200):
            quiet = 0 if self.wait(QUIET_CYCLES // 4) else quiet + 1
            draining.drain(self.mailbox, "log.jsonl")
            last_line = max(Path().glob("log.jsonl*")).read_bytes().splitlines()[-1]
            if quiet >= 4 and b'"close"' in last_line:
                return
        pytest.fail("the log was never closed")


@pytest.fixture
def signer(library, cli):
    made = Signer(library)
    yield made
    made.arm.close()
