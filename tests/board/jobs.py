"""For each core, one job with a known answer, run through the board design without a driver."""

import random

from board.cores import CALCULATORS
from board.design import CORE_ADDRESS
from tests import p256, reference
from tests.hls.field_core import KERNEL
from tests.hls.field_core import R as FIELD
from tests.host.registers import PERMISSIONS, R, command, field


def little_endian(*numbers):
    return b"".join(number.to_bytes(32, "little") for number in numbers)


class Job:
    """`operands` maps an offset to its bytes. `answer` is what `result_offset` must then hold."""

    def __init__(self, board):
        self.board = board
        self.random = random.Random(0)

    def read(self, offset):
        return self.board.read(CORE_ADDRESS + offset)

    def write(self, offset, value):
        self.board.write(CORE_ADDRESS + offset, value)

    def put(self, offset, data, beats=1, size=4):
        for at in range(0, len(data), beats * size):
            burst = data[at : at + beats * size]
            values = [
                int.from_bytes(burst[i : i + size], "little") for i in range(0, len(burst), size)
            ]
            self.board.write_burst(CORE_ADDRESS + offset + at, values, size)

    def put_operands(self, beats=1, size=4):
        for offset, data in self.operands.items():
            self.put(offset, data, beats, size)

    def result(self, beats=1, size=4):
        data = b""
        while len(data) < len(self.answer):
            burst = self.board.read_burst(
                CORE_ADDRESS + self.result_offset + len(data), beats, size
            )
            data += b"".join(value.to_bytes(size, "little") for value in burst)
        return data[: len(self.answer)]

    def until_idle(self):
        for _ in range(2000):
            if not self.busy():
                return
            self.board.wait(64)
        raise AssertionError("the core stays busy")

    def run(self):
        self.start()
        self.until_idle()


class Signature(Job):
    identity, reference = (R.REG_IDENTITY, R.IDENTITY), reference
    result_offset = R.REG_RESULT_0
    # So many reads and as many writes take less time than the job.
    accesses_while_busy = 128

    def prepare(self):
        self.secret = self.random.randrange(1, self.reference.N)
        self.until_idle()
        self.put(R.REG_KEY, little_endian(self.secret))
        self.write(R.REG_COMMAND, command("LOAD_KEY", flags=PERMISSIONS))
        self.until_idle()
        digest, entropy = self.random.getrandbits(256), self.random.getrandbits(256)
        # The two are neighbours, so they take a burst of the greatest length.
        self.operands = {R.REG_DIGEST: little_endian(digest, entropy)}
        r, s, _ = self.reference.sign(self.secret, digest, reference.to_bytes(entropy))
        self.answer = little_endian(r, s)

    def start(self):
        self.write(R.REG_COMMAND, command("SIGN_WITH_ENTROPY"))

    def busy(self):
        return bool(field(self.read(R.REG_STATUS), "STATUS_BUSY"))

    def harmless_value(self, offset):
        return 0xFFFFFFFF ^ (R.CONTROL_ABORT_MASK if offset == R.REG_CONTROL else 0)

    def enable_interrupt(self):
        self.write(R.REG_INTERRUPT, R.INTERRUPT_ENABLE_MASK)

    def acknowledge(self):
        self.write(R.REG_CONTROL, R.CONTROL_CLEAR_MASK)


class P256Signature(Signature):
    identity, reference = (R.REG_IDENTITY, R.IDENTITY_P256), p256


class Product(Job):
    identity = FIELD.REG_IDENTITY, FIELD.IDENTITY
    result_offset = FIELD.REG_RESULT
    accesses_while_busy = 2

    def prepare(self):
        a, b = self.random.randrange(reference.P), self.random.randrange(reference.P)
        # Long bursts pass through the gap between A and B, which ignores writes.
        gap = b"\xff" * (FIELD.REG_B - FIELD.REG_A - 32)
        self.operands = {FIELD.REG_A: little_endian(a) + gap + little_endian(b)}
        self.answer = little_endian(a * b % reference.P)
        self.write(FIELD.REG_OPERATION, KERNEL.MULTIPLY)

    def start(self):
        self.write(FIELD.REG_CONTROL, FIELD.CONTROL_START)

    def busy(self):
        return not self.read(FIELD.REG_CONTROL) & FIELD.CONTROL_IDLE

    def harmless_value(self, offset):
        return 0xFFFFFFFF

    def enable_interrupt(self):
        self.write(FIELD.REG_IER, FIELD.INTERRUPT_DONE)
        self.write(FIELD.REG_GIE, FIELD.GIE_ENABLE)

    def acknowledge(self):
        self.write(FIELD.REG_ISR, self.read(FIELD.REG_ISR))


JOBS = {"bluespec": Signature, "p256": P256Signature} | {core.name: Product for core in CALCULATORS}
