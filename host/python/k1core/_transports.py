"""From a device's name to a k1core_transport."""

import ctypes
import functools
from ctypes import c_uint64, c_void_p
from typing import Protocol

from . import _driver, _native
from ._errors import DeviceError, InputError

_SIMULATOR_PROTOTYPES: _driver.Prototypes = {
    "k1core_sim_open": (c_void_p, []),
    "k1core_sim_close": (None, [c_void_p]),
    "k1core_sim_transport": (c_void_p, [c_void_p]),
    "k1core_sim_clock_edges": (c_uint64, [c_void_p]),
}


class Transport(Protocol):
    address: int
    """Of a k1core_transport, valid until `close`."""

    def close(self) -> None: ...


@functools.cache
def _simulator_library() -> ctypes.CDLL:
    return _driver.bind(_native.simulator_library(), _SIMULATOR_PROTOTYPES)


class Simulator:
    """A core of its own, simulated in this process (host/sim/k1core_sim.h)."""

    def __init__(self) -> None:
        self._library = _simulator_library()
        self._simulator = self._library.k1core_sim_open()
        if not self._simulator:
            raise DeviceError("there is not enough memory for a simulated core")
        self.address: int = self._library.k1core_sim_transport(self._simulator)

    @property
    def clock_edges(self) -> int:
        return int(self._library.k1core_sim_clock_edges(self._simulator))

    def close(self) -> None:
        simulator, self._simulator = self._simulator, None
        self._library.k1core_sim_close(simulator)


def open_transport(device: str) -> Transport:
    if device == "sim":
        return Simulator()
    if device.startswith(("uio:", "mem:")):
        raise DeviceError(
            f"cannot open {device}: this version has no transport to hardware, only 'sim'"
        )
    raise InputError(f"unknown device '{device}': expected sim, uio:PATH or mem:ADDRESS")
