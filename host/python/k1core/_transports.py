"""From a device's name to a k1core_transport."""

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_int, c_uint64, c_void_p
from typing import Protocol

from . import _abi, _driver, _native
from ._curves import B233, BUILDS, CURVES, SECP256K1, WIDE, Curve
from ._errors import DeviceError, InputError
from ._machine import system_root, within_limit

_SIMULATOR_PROTOTYPES: _driver.Prototypes = {
    "k1core_sim_open": (c_void_p, []),
    "k1core_sim_close": (None, [c_void_p]),
    "k1core_sim_transport": (c_void_p, [c_void_p]),
    "k1core_sim_clock_edges": (c_uint64, [c_void_p]),
}

_LINUX_PROTOTYPES: _driver.Prototypes = {
    "k1core_linux_open": (
        c_int,
        [POINTER(c_void_p), c_char_p, c_char_p, POINTER(_abi.LinuxOptions)],
    ),
    "k1core_linux_close": (None, [c_void_p]),
    "k1core_linux_transport": (c_void_p, [c_void_p]),
    "k1core_linux_owners": (c_void_p, [c_void_p]),
}


class Transport(Protocol):
    address: int
    """Of a k1core_transport, valid until `close`."""

    def close(self) -> None: ...


@functools.cache
def _simulator_library(build: str) -> ctypes.CDLL:
    if build == WIDE:
        path = _native.wide_simulator_library()
    elif build == B233.build:
        path = _native.b233_simulator_library()
    else:
        path = _native.simulator_library(next(curve for curve in CURVES if curve.build == build))
    return _driver.bind(path, _SIMULATOR_PROTOTYPES)


class Simulator:
    """A core of its own, simulated in this process (host/sim/k1core_sim.h)."""

    def __init__(self, core: Curve | str = SECP256K1) -> None:
        """`core` is one of BUILDS, or the curve whose core is meant."""
        self._library = _simulator_library(core if isinstance(core, str) else core.build)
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


@functools.cache
def linux_library() -> ctypes.CDLL:
    return _driver.bind(_native.linux_library(), _LINUX_PROTOTYPES)


class Hardware:
    """A core on this board, which other processes may be using (host/linux/k1core_linux.h)."""

    def __init__(self, device: str, *, deploying: bool = False) -> None:
        if "\0" in device:
            raise InputError("a device's name cannot hold a null character")
        self._library = linux_library()
        self._link = c_void_p()
        reason = ctypes.create_string_buffer(_abi.REASON_BYTES)
        options = _abi.LinuxOptions(root=bytes(system_root()).rstrip(b"/"), deploying=deploying)
        status = self._library.k1core_linux_open(self._link, reason, os.fsencode(device), options)
        if status != _abi.Status.OK:
            error = InputError if status == _abi.Status.ERROR_ARGUMENT else DeviceError
            raise error(f"cannot open {device}: {os.fsdecode(reason.value)}")
        self.address: int = self._library.k1core_linux_transport(self._link)
        self.owners: int = self._library.k1core_linux_owners(self._link)

    def close(self) -> None:
        link, self._link = self._link, c_void_p()
        self._library.k1core_linux_close(link)


def simulated_builds(device: str) -> list[str]:
    """The cores that a device's name asks to have simulated: none for a board."""
    if device.startswith(("uio:", "mem:")):
        return []
    builds = list(BUILDS)
    listed = device.removeprefix("sim:").split(",") if device.startswith("sim:") else builds
    if device.partition(":")[0] != "sim" or not {*listed} <= {*builds}:
        raise InputError(
            f"unknown device '{device}': expected sim, uio:PATH or mem:ADDRESS, "
            f"or a list of simulated cores such as sim:{','.join(builds)}"
        )
    return sorted(within_limit(listed), key=builds.index)


def simulated_curves(device: str) -> list[Curve]:
    """The curves whose own cores are among those."""
    return [curve for curve in CURVES if curve.build in simulated_builds(device)]
