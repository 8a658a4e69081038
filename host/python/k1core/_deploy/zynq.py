"""The chip's identity, fabric clock and fabric reset, in its system registers (UG585)."""

import contextlib
import itertools
import math
import mmap
import os
import time
from collections.abc import Iterator
from fractions import Fraction

from .._abi import WINDOW_BYTES
from .._errors import DeviceError, InputError
from . import kernel

FABRIC = range(0x4000_0000, 0xC000_0000)  # The ports GP0 and GP1
IDCODES = {
    "xc7z020clg400-1": 0x03727093,
    "xc7z020clg484-1": 0x03727093,
    "xc7z010clg400-1": 0x03722093,
    "xc7z007sclg225-1": 0x03723093,
}

_SLCR = 0xF800_0000
_UNLOCK, _UNLOCK_KEY = 0x008, 0xDF0D
_ARM_PLL, _DDR_PLL, _IO_PLL = 0x100, 0x104, 0x108
_FCLK0, _FCLK0_GATE = 0x170, 0x178
_FABRIC_RESETS = 0x240
_PSS_IDCODE = 0x530
_LEVEL_SHIFTERS, _ALL_LEVEL_SHIFTERS = 0x900, 0xF

_PLL_OF_SOURCE = (_IO_PLL, _IO_PLL, _ARM_PLL, _DDR_PLL)
_PLL_STOPPED, _PLL_BYPASSED = 0b11, 1 << 4
_DIVISOR_SHIFTS, _DIVISOR_MASK = (8, 20), 0x3F
_DIVISORS = range(1, _DIVISOR_MASK + 1)
_RESET_SECONDS = 0.001  # A thousand cycles of the slowest clock that a manifest may name.


def _device_code(idcode: int) -> int:
    return idcode >> 12 & 0x1F


def chip_name(idcode: int) -> str:
    for part, known in IDCODES.items():
        if _device_code(known) == _device_code(idcode) and known >> 21 == idcode >> 21 & 0x7F:
            return f"an {part.partition('clg')[0]}"
    return f"a chip with IDCODE {idcode:#010x}"


def megahertz(hertz: Fraction) -> str:
    return f"{float(hertz) / 1e6:g} MHz"


class Zynq:
    """Never touches the fabric's own addresses, so nothing here can hang."""

    def __init__(self, words: memoryview) -> None:
        self._words = words

    def _read(self, offset: int) -> int:
        return self._words[offset // 4]

    def _write(self, offset: int, value: int) -> None:
        self._words[_UNLOCK // 4] = _UNLOCK_KEY  # Linux relies on their staying unlocked.
        self._words[offset // 4] = value

    def require_part(self, part: str) -> None:
        idcode = self._read(_PSS_IDCODE)
        if _device_code(idcode) != _device_code(IDCODES[part]):
            raise InputError(f"the design is for the part {part}, but this is {chip_name(idcode)}")

    def _source_hz(self) -> int:
        """The source is never changed: the kernel remembers it, and would divide the wrong rate."""
        pll = self._read(_PLL_OF_SOURCE[self._read(_FCLK0) >> 4 & 3])
        multiplier = pll >> 12 & 0x7F
        if pll & (_PLL_STOPPED | _PLL_BYPASSED) or not multiplier:
            raise DeviceError("the PLL that feeds FCLK0 is stopped or bypassed")
        return kernel.crystal_hz() * multiplier

    def clock_hz(self) -> Fraction:
        """What FCLK0 is set to, running or not. A divisor of zero divides by one."""
        control = self._read(_FCLK0)
        first, second = (control >> shift & _DIVISOR_MASK or 1 for shift in _DIVISOR_SHIFTS)
        return Fraction(self._source_hz(), first * second)

    def _divisors(self, limit_hz: Fraction) -> tuple[int, int]:
        source = self._source_hz()
        pairs = itertools.product(_DIVISORS, _DIVISORS)
        allowed = [pair for pair in pairs if source <= limit_hz * math.prod(pair)]
        if not allowed:
            raise DeviceError(f"FCLK0 cannot be divided down to {megahertz(limit_hz)}")
        return min(allowed, key=lambda pair: (math.prod(pair), pair[1]))

    def best_clock_hz(self, limit_hz: Fraction) -> Fraction:
        """The fastest that FCLK0 can run without passing the limit."""
        return Fraction(self._source_hz(), math.prod(self._divisors(limit_hz)))

    def set_clock(self, limit_hz: Fraction) -> None:
        """Sets FCLK0 to `best_clock_hz` and starts it, then reads both back."""
        control = self._read(_FCLK0)
        for shift, divisor in zip(_DIVISOR_SHIFTS, self._divisors(limit_hz), strict=True):
            control = control & ~(_DIVISOR_MASK << shift) | divisor << shift
        self._write(_FCLK0, control)
        self._write(_FCLK0_GATE, self._read(_FCLK0_GATE) & ~1)
        if (found := self.clock_hz()) != (wanted := self.best_clock_hz(limit_hz)):
            raise DeviceError(f"FCLK0 reads back as {megahertz(found)}, not {megahertz(wanted)}")
        if self._read(_FCLK0_GATE) & 1:
            raise DeviceError("FCLK0 stays stopped")

    @property
    def in_reset(self) -> bool:
        return bool(self._read(_FABRIC_RESETS) & 1)

    def hold_reset(self) -> None:
        self._write(_FABRIC_RESETS, self._read(_FABRIC_RESETS) | 1)
        time.sleep(_RESET_SECONDS)

    def release_reset(self) -> None:
        self._write(_FABRIC_RESETS, self._read(_FABRIC_RESETS) & ~1)
        time.sleep(_RESET_SECONDS)

    def require_answering_fabric(self) -> None:
        if self.in_reset:
            raise DeviceError("the fabric stays in reset")
        if self._read(_LEVEL_SHIFTERS) & _ALL_LEVEL_SHIFTERS != _ALL_LEVEL_SHIFTERS:
            raise DeviceError("the fabric's level shifters are off")


@contextlib.contextmanager
def mapped(*, writable: bool) -> Iterator[Zynq]:
    """Only on a machine that `is_zynq`."""
    mode, access = (os.O_RDWR, mmap.ACCESS_WRITE) if writable else (os.O_RDONLY, mmap.ACCESS_READ)
    memory = os.open(kernel.path("dev/mem"), mode | os.O_SYNC)
    try:
        page = mmap.mmap(memory, WINDOW_BYTES, access=access, offset=_SLCR)
    finally:
        os.close(memory)
    with page, memoryview(page) as view, view.cast("I") as words:
        yield Zynq(words)
