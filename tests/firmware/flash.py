"""A model of the Quad-SPI controller, as Linux's driver uses it, and of a NOR flash behind it."""

import collections
import random

BASE = 0xE000_D000
CONFIG, STATUS, ENABLE, SEND_WORD, RECEIVED, LEVEL = 0x00, 0x04, 0x14, 0x1C, 0x20, 0x2C
SEND_BYTE, LINEAR = 0x80, 0xA0
DESELECTED, BY_HAND = 1 << 10, 1 << 31 | 1 << 14 | 3 << 6 | 1
PROGRAM, READ, READ_STATUS, ALLOW_WRITE, ERASE = 0x02, 0x03, 0x05, 0x06, 0xD8
SECTOR_BYTES = 0x10000


class PowerCutError(Exception):
    pass


class Flash:
    """`cells` holds the bytes that are not erased, and outlasts the model. The power fails during
    change number `cut_at`, which then reaches only some of its bits."""

    def __init__(self, cells):
        self.cells, self.changes, self.cut_at = cells, 0, None
        self.protected = self.silent = False
        # As a loader that read the flash as memory leaves them.
        self.registers = {CONFIG: DESELECTED, ENABLE: 1, LEVEL: 32, LINEAR: 1 << 31}
        self._answers, self._sent = collections.deque(), bytearray()
        self._writable, self._busy_polls = False, 0

    def content(self, address, length):
        return bytes(self.cells.get(address + at, 0xFF) for at in range(length))

    def read(self, offset, _size):
        if offset == RECEIVED:
            return self._answers.popleft()
        assert offset == STATUS
        return 0x10 * (len(self._answers) >= self.registers[LEVEL])

    def write(self, offset, _size, value):
        if offset in (SEND_WORD, SEND_BYTE):
            assert self.registers[CONFIG] & (BY_HAND | DESELECTED) == BY_HAND
            assert (self.registers[ENABLE], self.registers[LINEAR]) == (1, 0)
            sent = value.to_bytes(4, "little")[: 4 if offset == SEND_WORD else 1]
            answer = bytes(map(self._shift, sent)).rjust(4, b"\0")
            if not self.silent:
                self._answers.append(int.from_bytes(answer, "little"))
            return
        assert offset in self.registers
        self.registers[offset] = value
        if offset == CONFIG and value & DESELECTED and self._sent:
            sent, self._sent = self._sent, bytearray()
            self._finish(sent)

    def _shift(self, byte):
        self._sent.append(byte)
        code, place = self._sent[0], len(self._sent) - 1
        if code == READ_STATUS and place:
            return int(self._busy_polls > 0)
        assert code == READ_STATUS or not self._busy_polls, "a command while the flash is busy"
        if code == READ and place > 3:
            return self.cells.get(int.from_bytes(self._sent[1:4]) + place - 4, 0xFF)
        return 0xFF

    def _finish(self, sent):
        code, address = sent[0], int.from_bytes(sent[1:4])
        if code == READ_STATUS:
            self._busy_polls = max(0, self._busy_polls - 1)
        elif code == ALLOW_WRITE:
            self._writable = len(sent) == 1
        elif code == PROGRAM:
            pairs = enumerate(sent[4:], address)
            self._change({at: self.cells.get(at, 0xFF) & byte for at, byte in pairs})
        elif code == ERASE:
            assert len(sent) == 4
            sector = address // SECTOR_BYTES
            self._change({at: 0xFF for at in self.cells if at // SECTOR_BYTES == sector})
        else:
            assert code == READ

    def _change(self, wanted):
        writable, self._writable, self._busy_polls = self._writable, False, 2
        if self.protected or not writable:
            return
        cut, self.changes = self.changes == self.cut_at, self.changes + 1
        chance = random.Random(self.changes)
        for at, byte in wanted.items():
            reached = chance.getrandbits(8) if cut else 0xFF
            self.cells[at] = byte & reached | self.cells.get(at, 0xFF) & ~reached
        if cut:
            raise PowerCutError
