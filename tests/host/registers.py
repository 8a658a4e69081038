"""The register map for tests that go below the driver, and raw access to a simulated core."""

import ctypes
import re
from ctypes import CFUNCTYPE, POINTER, c_bool, c_uint32, c_void_p
from pathlib import Path
from types import SimpleNamespace

DRIVER = Path(__file__).parents[2] / "host/driver"

_DEFINES = re.findall(r"#define K1CORE_(\w+) (\w+)u", (DRIVER / "k1core_registers.h").read_text())
R = SimpleNamespace(**{name: int(value, 0) for name, value in _DEFINES})

OFFSETS = range(0, R.WINDOW_BYTES, 4)
PERMISSIONS = R.COMMAND_MAY_SIGN_MASK | R.COMMAND_MAY_EXCHANGE_MASK


def field(value, name):
    return (value & getattr(R, f"{name}_MASK")) >> getattr(R, f"{name}_SHIFT")


def command(name, slot=0, flags=0):
    return getattr(R, f"CODE_{name}") | slot << R.COMMAND_SLOT_SHIFT | flags


def words(number):
    return [number >> 32 * index & 0xFFFFFFFF for index in range(8)]


Read = CFUNCTYPE(c_bool, c_void_p, c_uint32, POINTER(c_uint32))
Write = CFUNCTYPE(c_bool, c_void_p, c_uint32, c_uint32)
Hook = CFUNCTYPE(c_bool, c_void_p)
TryLock = CFUNCTYPE(ctypes.c_int, c_void_p)
Unlock = CFUNCTYPE(None, c_void_p)


class TransportStruct(ctypes.Structure):
    """k1core_transport"""

    _fields_ = (
        ("context", c_void_p),
        ("read", Read),
        ("write", Write),
        ("wait", Hook),
        ("lock", Hook),
        ("unlock", Unlock),
        ("poll_limit", c_uint32),
        ("uses_interrupt", c_bool),
        ("try_lock", TryLock),
    )


class Bus:
    """Reads and writes on a simulator's transport, with no driver in between."""

    def __init__(self, simulator):
        self.simulator = simulator
        self._transport = TransportStruct.from_address(simulator.address)

    def read(self, offset):
        value = c_uint32()
        assert self._transport.read(self._transport.context, offset, value)
        return value.value

    def write(self, offset, value):
        assert self._transport.write(self._transport.context, offset, value)

    def wait(self):
        return self._transport.wait(self._transport.context)

    def put(self, **operands):
        for name, number in operands.items():
            for index, word in enumerate(words(number)):
                self.write(getattr(R, f"REG_{name}") + 4 * index, word)

    def results(self):
        return tuple(
            sum(self.read(base + 4 * index) << 32 * index for index in range(8))
            for base in (R.REG_RESULT_0, R.REG_RESULT_1)
        )

    def busy(self):
        return bool(field(self.read(R.REG_STATUS), "STATUS_BUSY"))

    def until_idle(self):
        for _ in range(self._transport.poll_limit):
            if not self.busy():
                return
            self.wait()
        raise AssertionError("the core stays busy")

    def start(self, word, **operands):
        self.put(**operands)
        self.write(R.REG_COMMAND, word)

    def finish(self):
        """The outcome."""
        self.until_idle()
        status = self.read(R.REG_STATUS)
        assert field(status, "STATUS_DONE")
        return field(status, "STATUS_OUTCOME")

    def run(self, word, **operands):
        self.start(word, **operands)
        return self.finish()

    def load(self, d, slot=0, flags=PERMISSIONS):
        assert self.run(command("LOAD_KEY", slot, flags), KEY=d) == R.OUTCOME_OK

    def visible(self, offsets=OFFSETS):
        """Every word of the window that is not zero."""
        return {offset: value for offset in offsets if (value := self.read(offset))}
