"""A core and its keys. Every result comes from the device, through the C driver."""

import contextlib
import ctypes
import operator
import os
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn, Self

from . import _driver
from ._driver import NUMBER_BYTES, PUBLIC_KEY_BYTES, SIGNATURE_BYTES, KeyHandle, Status, check
from ._errors import BadKeyError, ClosedError, InputError
from ._points import uncompressed
from ._secrets import BytesLike, secret_buffer
from ._signature import Signature
from ._transports import Hardware, Transport, open_transport


@dataclass(frozen=True)
class Info:
    """What a core reports about itself. `version` is that of its register interface."""

    device: str
    version: tuple[int, int]
    slots: int
    free_slots: int


class _Connection:
    """What has to be released. It is apart from `Core`, so that a finaliser can hold it."""

    def __init__(self, transport: Transport) -> None:
        self.keys: list[KeyHandle] = []
        self.closed = False
        self.transport = transport
        self._hardware = transport if isinstance(transport, Hardware) else None
        self._lock = threading.RLock()
        try:
            self.driver = _driver.library()
            self._device = _driver.new_device()
            owners = self._hardware.owners if self._hardware else None
            check(self.driver.k1core_init_shared(self._device, transport.address, owners))
        except BaseException:
            transport.close()
            raise

    @property
    def _inherited(self) -> bool:
        """After a fork the keys are the parent's, and a thread that is gone may hold the lock."""
        return self._hardware is not None and self._hardware.inherited

    @contextlib.contextmanager
    def device(self) -> Iterator[object]:
        """The k1core_device, for one thread at a time."""
        if self._inherited:
            raise ClosedError("the core was opened before a fork; open it again in this process")
        with self._lock:
            if self.closed:
                raise ClosedError("the core has been closed")
            yield self._device

    def erase(self, key: KeyHandle) -> None:
        if self._inherited:
            return
        with self._lock:
            if not self.closed:
                check(self.driver.k1core_erase_key(self._device, key))
                self.keys = [other for other in self.keys if other is not key]

    def close(self) -> None:
        if self._inherited:
            return
        with self._lock:
            if self.closed:
                return
            self.closed = True
            try:
                statuses = [self.driver.k1core_erase_key(self._device, key) for key in self.keys]
            finally:
                self.transport.close()
        for status in statuses:
            check(status, " while erasing a key")


class Core:
    """An open device, made by `k1core.open`. Threads may share it and its keys."""

    def __init__(self, name: str, transport: Transport) -> None:
        self._name = name
        self._connection = _Connection(transport)
        self._driver = self._connection.driver
        weakref.finalize(self, self._connection.close)

    def load_key(
        self,
        secret: BytesLike,
        *,
        may_sign: bool = True,
        may_exchange: bool = True,
        checked: bool = False,
    ) -> "Key":
        """Puts a 32-byte, big-endian private key in a free slot, until `erase` or `close`.

        The first key waits for the self test, and no key is sent to a core that fails it.
        With `checked`, the core makes each signature twice, and releases it only if both agree.
        """
        permissions = (
            (_driver.MAY_SIGN if may_sign else 0)
            | (_driver.MAY_EXCHANGE if may_exchange else 0)
            | (_driver.CHECKED if checked else 0)
        )
        handle = KeyHandle()
        with secret_buffer(secret) as buffer:
            del secret  # Error reporters print a traceback's local variables.
            if len(buffer) != NUMBER_BYTES:
                raise BadKeyError(f"a private key has {NUMBER_BYTES} bytes, not {len(buffer)}")
            with self._connection.device() as device:
                # Listed first, so that `close` erases it even if an interrupt comes after the load.
                self._connection.keys.append(handle)
                status = self._driver.k1core_load_key(device, handle, buffer, permissions)
                if status != Status.OK:
                    self._connection.keys.pop()
        if status == Status.ERROR_SELF_TEST:
            self.self_test()  # Repeats the verdict, with the name of the step.
        check(status)
        return Key(self, handle)

    def verify(
        self,
        public_key: BytesLike,
        digest: BytesLike,
        signature: Signature,
        *,
        strict: bool = False,
    ) -> bool:
        """Whether the signature is valid. `strict` also requires a low s.

        `public_key` is SEC 1, compressed or not. One that is off the curve raises `BadKeyError`.
        """
        if not isinstance(signature, Signature):
            raise TypeError("signature must be a k1core.Signature; see Signature.from_der")
        point = uncompressed(public_key)
        digest = bytes(memoryview(digest))
        pair = _operand(signature.r) + _operand(signature.s)
        with self._connection.device() as device:
            status = self._driver.k1core_verify(device, point, digest, len(digest), pair, strict)
        if status == Status.NOT_VALID:
            return False
        check(status)
        return True

    @property
    def last_cycles(self) -> int:
        """The core's own count of clock cycles for the last operation, by whichever thread."""
        with self._connection.device() as device:
            return int(self._driver.k1core_last_cycles(device))

    def info(self) -> Info:
        info = _driver.DeviceInfo()
        with self._connection.device() as device:
            check(self._driver.k1core_get_info(device, info))
        version = (info.version_major, info.version_minor)
        return Info(self._name, version, info.slots, info.free_slots)

    def self_test(self) -> None:
        """Runs every operation on known answers, or raises `DeviceError`. Needs a free slot."""
        step = ctypes.c_char_p()
        with self._connection.device() as device:
            status = self._driver.k1core_self_test(device, step)
        check(status, f" (step: {step.value.decode()})" if step.value else "")

    def close(self) -> None:
        """Erases the keys loaded through this object and releases the device. May be repeated."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<k1core.Core {self._name!r}{', closed' if self._connection.closed else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a k1core.Core cannot be copied or pickled")


class Key:
    """A private key in a write-only slot, made by `Core.load_key`. It holds no secret itself."""

    def __init__(self, core: Core, handle: KeyHandle) -> None:
        self._core = core  # Keeps the core from being finalised.
        self._connection = core._connection
        self._driver = core._driver
        self._handle = handle

    @property
    def public_key(self) -> bytes:
        """65 bytes, SEC 1. The core computes it at each access."""
        point = ctypes.create_string_buffer(PUBLIC_KEY_BYTES)
        with self._connection.device() as device:
            check(self._driver.k1core_public_key(device, point, self._handle))
        return point.raw

    def sign(self, digest: BytesLike, *, entropy: BytesLike | None = None) -> Signature:
        """Signs a digest of 1 to 64 bytes, with the nonce of RFC 6979 and a low s.

        `entropy` is 32 bytes to mix into the nonce. Without it, the signature is deterministic.
        """
        digest = bytes(memoryview(digest))
        pair = ctypes.create_string_buffer(SIGNATURE_BYTES)
        recovery_id = ctypes.c_uint8()
        with contextlib.nullcontext() if entropy is None else secret_buffer(entropy) as extra:
            del entropy
            if extra is not None and len(extra) != NUMBER_BYTES:
                raise InputError(f"entropy has {NUMBER_BYTES} bytes, not {len(extra)}")
            with self._connection.device() as device:
                status = self._driver.k1core_sign(
                    device, pair, recovery_id, self._handle, digest, len(digest), extra
                )
        check(status)
        r, s = pair.raw[:NUMBER_BYTES], pair.raw[NUMBER_BYTES:]
        return Signature(int.from_bytes(r), int.from_bytes(s), recovery_id.value)

    def exchange(self, peer_public_key: BytesLike) -> bytes:
        """ECDH: the 32-byte x coordinate of the shared point. Derive keys from it with a KDF."""
        point = uncompressed(peer_public_key)
        with secret_buffer(bytes(NUMBER_BYTES)) as shared, self._connection.device() as device:
            check(self._driver.k1core_exchange(device, shared, self._handle, point))
            return shared.raw

    def erase(self) -> None:
        """Zeroes the slot and frees it. May be repeated, also after the core has closed."""
        self._connection.erase(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.erase()

    def __repr__(self) -> str:
        state = f"in slot {self._handle.slot}" if self._handle.loaded else "erased"
        return f"<k1core.Key {state}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a k1core.Key cannot be copied or pickled")


def _operand(number: int) -> bytes:
    """A number that fits no register goes as zero, which the core finds just as out of range."""
    number = operator.index(number)
    return (number if 0 <= number < 1 << 8 * NUMBER_BYTES else 0).to_bytes(NUMBER_BYTES)


def open(device: str | None = None) -> Core:
    """Opens `device`, or else the one in K1CORE_DEVICE, or else "sim": a new simulated core."""
    name = (os.environ.get("K1CORE_DEVICE") or "sim") if device is None else device
    return Core(name, open_transport(name))
