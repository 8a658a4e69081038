"""host/driver/k1core.h as ctypes sees it."""

import ctypes
import enum
import functools
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint8, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from . import _errors, _native

NUMBER_BYTES = 32
PUBLIC_KEY_BYTES = 65
SIGNATURE_BYTES = 64
MAY_SIGN = 1
MAY_EXCHANGE = 2
UNCHECKED = 8

Prototypes = dict[str, tuple[Any, list[Any]]]


class Status(enum.IntEnum):
    """The statuses that Python tells apart. Any other is a device fault."""

    OK = 0
    NOT_VALID = 1
    ERROR_ARGUMENT = 2
    ERROR_DIGEST_LENGTH = 3
    ERROR_BAD_KEY = 4
    ERROR_BAD_POINT = 5
    ERROR_NO_FREE_SLOT = 7
    ERROR_NO_KEY = 8
    ERROR_NOT_PERMITTED = 9
    ERROR_VERSION = 11
    ERROR_SELF_TEST = 17
    ERROR_FAULT = 18
    ERROR_UNSUPPORTED = 19


_EXCEPTIONS: dict[int, type[_errors.Error]] = {
    Status.ERROR_DIGEST_LENGTH: _errors.InputError,
    Status.ERROR_BAD_KEY: _errors.BadKeyError,
    Status.ERROR_BAD_POINT: _errors.BadKeyError,
    Status.ERROR_NO_FREE_SLOT: _errors.NoFreeSlotError,
    Status.ERROR_NO_KEY: _errors.ClosedError,
    Status.ERROR_NOT_PERMITTED: _errors.NotPermittedError,
    Status.ERROR_VERSION: _errors.UnsupportedError,
    Status.ERROR_FAULT: _errors.FaultError,
    Status.ERROR_UNSUPPORTED: _errors.UnsupportedError,
}


class KeyHandle(ctypes.Structure):
    """k1core_key"""

    _fields_ = (("slot", c_uint8), ("loaded", c_bool))


class DeviceInfo(ctypes.Structure):
    """k1core_info"""

    _fields_ = (
        ("version_major", c_uint32),
        ("version_minor", c_uint32),
        ("slots", c_uint32),
        ("free_slots", c_uint32),
    )


_DEVICE = _BYTES = c_void_p
_KEY = POINTER(KeyHandle)
_PROTOTYPES: Prototypes = {
    "k1core_device_size": (c_size_t, []),
    "k1core_init": (c_int, [_DEVICE, c_void_p]),
    "k1core_init_shared": (c_int, [_DEVICE, c_void_p, c_void_p]),
    "k1core_get_info": (c_int, [_DEVICE, POINTER(DeviceInfo)]),
    "k1core_last_cycles": (c_uint32, [_DEVICE]),
    "k1core_load_key": (c_int, [_DEVICE, _KEY, _BYTES, c_uint32]),
    "k1core_erase_key": (c_int, [_DEVICE, _KEY]),
    "k1core_public_key": (c_int, [_DEVICE, _BYTES, _KEY]),
    "k1core_fit_digest": (c_int, [_BYTES, _BYTES, c_size_t]),
    "k1core_sign": (c_int, [_DEVICE, _BYTES, POINTER(c_uint8), _KEY, _BYTES, c_size_t, _BYTES]),
    "k1core_verify": (c_int, [_DEVICE, _BYTES, _BYTES, c_size_t, _BYTES, c_bool]),
    "k1core_exchange": (c_int, [_DEVICE, _BYTES, _KEY, _BYTES]),
    "k1core_self_test": (c_int, [_DEVICE, POINTER(c_char_p)]),
    "k1core_status_text": (c_char_p, [c_int]),
}


def declare(loaded: ctypes.CDLL, prototypes: Prototypes) -> ctypes.CDLL:
    for name, (result, arguments) in prototypes.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def bind(path: Path, prototypes: Prototypes) -> ctypes.CDLL:
    """Loads one of the package's own libraries, and declares its functions."""
    try:
        return declare(ctypes.CDLL(str(path)), prototypes)
    except OSError as error:
        raise _errors.DeviceError(f"{error}; delete the file to have it rebuilt") from error


@functools.cache
def library() -> ctypes.CDLL:
    return bind(_native.driver_library(), _PROTOTYPES)


def aligned_memory(size: int) -> ctypes.Array[ctypes.c_uint64]:
    words = -(-size // ctypes.sizeof(ctypes.c_uint64))
    memory: ctypes.Array[ctypes.c_uint64] = (ctypes.c_uint64 * words)()
    return memory


def new_device() -> ctypes.Array[ctypes.c_uint64]:
    """Memory for a k1core_device."""
    return aligned_memory(library().k1core_device_size())


def check(status: int, detail: str = "") -> None:
    """Raises the exception for a status, with the driver's own text."""
    if status != Status.OK:
        text = library().k1core_status_text(status).decode()
        raise _EXCEPTIONS.get(status, _errors.DeviceError)(text + detail)
