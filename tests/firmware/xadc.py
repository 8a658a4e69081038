"""Models of the Cortex-A9's global timer, and of the XADC behind the processor's port to it."""

import collections
import random

TICKS_PER_MICROSECOND = 1000 / 3


class Timer:
    """Each read of it takes a while, which spares most of the polls. Its low word soon wraps."""

    LOW, HIGH, CONTROL = 0x200, 0x204, 0x208

    def __init__(self):
        self.ticks, self.step, self.running = 2**32 - 10**6, 3000, False

    def read(self, offset, _size):
        self.ticks += self.step * self.running
        return {self.LOW: self.ticks % 2**32, self.HIGH: self.ticks >> 32}[offset]

    def write(self, offset, _size, value):
        assert (offset, value) == (self.CONTROL, 1)
        self.running = True


class Xadc:
    """`convert` gives each new result. A read before the next conversion repeats the last."""

    PORT = range(0x7100, 0x7120)
    CONFIGURATION, STATUS, COMMAND, ANSWER, CONTROL = 0x7100, 0x710C, 0x7110, 0x7114, 0x7118
    SLOWEST_CONVERSION = 26 * TICKS_PER_MICROSECOND

    def __init__(self, timer):
        noise = random.Random(0)
        self.convert = lambda: 0x9C40 + noise.randrange(64)
        self.timer, self.samples, self.converted_at = timer, [], 0
        self.answers, self.pending = collections.deque(), 0xDEAD
        self.enabled, self.in_reset, self.silent = False, True, False
        # Averaging, over every sensor in turn; a loader has switched some alarms off.
        self.settings = {0x40: 0x1000, 0x41: 0x0F0E}

    def read(self, offset):
        return {
            self.STATUS: lambda: 0 if self.answers else 0x100,
            self.ANSWER: self.answers.popleft,
        }[offset]()

    def write(self, offset, value):
        if offset == self.CONTROL:
            self.in_reset = bool(value & 0x10)
        elif offset == self.CONFIGURATION:
            self.enabled = bool(value >> 31)
        else:
            assert offset == self.COMMAND and self.enabled and not self.in_reset
            if not self.silent:
                self.answers.append(self.pending)
                self.pending = self._perform(value >> 26, value >> 16 & 0x3FF, value & 0xFFFF)

    def _perform(self, command, address, data):
        if command == 2:
            self.settings[address] = data
        if command != 1:
            return 0xDEAD
        if address:
            return self.settings[address]
        assert self.settings[0x40] == 0 and self.settings[0x41] >> 12 == 3
        fresh = self.timer.ticks - self.converted_at >= self.SLOWEST_CONVERSION
        self.converted_at = self.timer.ticks
        self.samples.append(self.convert() if fresh else self.samples[-1])
        return self.samples[-1]
