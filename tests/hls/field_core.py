"""The HLS core or the field core, simulated, through their C driver and below it."""

import ctypes
import re
from ctypes import byref, c_char_p, c_uint32, c_void_p
from pathlib import Path
from types import SimpleNamespace

from k1core import _abi

from hls.bus.registers import CONSTANTS
from tests.host.registers import Bus, TransportStruct, words

ROOT = Path(__file__).parents[2]


def _constants(header, pattern):
    found = re.findall(pattern, (ROOT / header).read_text())
    return SimpleNamespace(**{name: int(value) for name, value in found})


R = SimpleNamespace(**CONSTANTS)
KERNEL = _constants("hls/k1_field.h", r"#define K1_FIELD_(\w+) (\d+)")
STATUS = _constants("host/field/k1field.h", r"K1FIELD_(?:ERROR_)?(\w+) = (\d+)")

Number = c_uint32 * KERNEL.WORDS


def to_number(value):
    return Number(*words(value))


def from_words(number):
    return sum(word << 32 * index for index, word in enumerate(number))


def load(path):
    library = ctypes.CDLL(str(path))
    library.k1core_sim_open.restype = library.k1core_sim_transport.restype = c_void_p
    library.k1field_status_text.restype = c_char_p
    return library


class Simulator:
    """A core just out of reset. `bus` reaches its registers with no driver in between."""

    def __init__(self, library):
        self.library = library
        self._handle = c_void_p(library.k1core_sim_open())
        self.address = library.k1core_sim_transport(self._handle)
        self.bus = Bus(self)

    def close(self):
        self.library.k1core_sim_close(self._handle)

    def transport(self, **changes):
        transport = TransportStruct.from_buffer_copy(TransportStruct.from_address(self.address))
        for name, value in changes.items():
            setattr(transport, name, value)
        return transport

    def driver(self, **changes):
        driver = Driver(self.library)
        assert driver.init(self.transport(**changes)) == STATUS.OK
        return driver

    def data_left(self):
        """Every word of the arguments, the result and the status that is not zero."""
        numbers = [range(base, base + 32, 4) for base in (R.REG_A, R.REG_B, R.REG_RESULT)]
        offsets = [R.REG_OPERATION, R.REG_STATUS, *(offset for at in numbers for offset in at)]
        return {offset: value for offset in offsets if (value := self.bus.read(offset))}


class Driver:
    def __init__(self, library):
        self._library = library
        self.device = ctypes.pointer(_abi.FieldDevice())

    def init(self, transport):
        self._transport = transport  # It must outlive the device.
        return self._library.k1field_init(self.device, byref(transport))

    def call(self, result, operation, a, b):
        return self._library.k1field_compute(self.device, result, c_uint32(operation), a, b)

    def compute(self, operation, a, b):
        """The status and the result."""
        result = to_number(2**256 - 1)
        return self.call(result, operation, to_number(a), to_number(b)), from_words(result)
