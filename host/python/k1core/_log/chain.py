"""host/log/k1core_log.h as ctypes sees it: the tree and the chain of a log that is being signed."""

import ctypes
import functools
import hashlib
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint8, c_uint64, c_void_p

from .. import _driver, _native
from .._core import Key
from .._driver import NUMBER_BYTES
from .._errors import InputError
from .records import HASH_BYTES, Frame, Header, Seal

_Hash = c_uint8 * HASH_BYTES
_Sha256 = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t)


class _Frame(ctypes.Structure):
    """k1core_frame"""

    _fields_ = (
        *(("number", c_uint64), ("time_us", c_uint64)),
        *(("name", c_char_p), ("name_length", c_size_t), ("sha256", _Hash)),
    )


class _Seal(ctypes.Structure):
    """k1core_seal"""

    _fields_ = (
        *(("number", c_uint64), ("first", c_uint64), ("count", c_uint64)),
        *(("root", _Hash), ("previous", _Hash), ("digest", _Hash)),
    )


_PROTOTYPES: _driver.Prototypes = {
    "k1core_log_size": (c_size_t, []),
    "k1core_log_start": (None, [c_void_p, _Sha256, c_char_p, c_uint64]),
    "k1core_log_resume": (None, [c_void_p, POINTER(_Seal)]),
    "k1core_log_add": (c_bool, [c_void_p, POINTER(_Frame)]),
    "k1core_log_seal": (None, [c_void_p, POINTER(_Seal)]),
}


def _hash_both(digest: int, head: int, head_length: int, tail: int, tail_length: int) -> None:
    data = ctypes.string_at(head, head_length) + ctypes.string_at(tail, tail_length)
    ctypes.memmove(digest, hashlib.sha256(data).digest(), HASH_BYTES)


sha256_callback = _Sha256(_hash_both)


@functools.cache
def library() -> ctypes.CDLL:
    return _driver.bind(_native.log_library(), _PROTOTYPES)


class Chain:
    """ctypes swallows an exception in a callback, so no signal handler may raise during a call."""

    def __init__(self, header: Header, last: Seal | None) -> None:
        self._library = library()
        self._log = _driver.aligned_memory(self._library.k1core_log_size())
        self._library.k1core_log_start(self._log, sha256_callback, header.id, header.frame_size)
        if last:
            digest = _Hash.from_buffer_copy(last.digest(header))
            stored = _Seal(last.number, last.first, last.count, digest=digest)
            self._library.k1core_log_resume(self._log, stored)

    def add(self, name: str, time_us: int, sha256: bytes) -> Frame:
        encoded = name.encode()
        frame = _Frame(0, time_us, encoded, len(encoded), _Hash.from_buffer_copy(sha256))
        if not self._library.k1core_log_add(self._log, frame):
            raise InputError(f"the name or the time of {name!r} does not fit in a log")
        return Frame(frame.number, name, time_us, sha256)

    def seal(self, key: Key) -> Seal:
        """Signs the frames added since the last seal; with none, the closing record."""
        seal = _Seal()
        self._library.k1core_log_seal(self._log, seal)
        signature = key.sign(bytes(seal.digest))
        pair = b"".join(half.to_bytes(NUMBER_BYTES, "big") for half in (signature.r, signature.s))
        hashes = bytes(seal.root), bytes(seal.previous)
        return Seal(seal.number, seal.first, seal.count, *hashes, pair)
