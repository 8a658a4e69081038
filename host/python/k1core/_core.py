"""A core and its keys. Every result comes from the device, through the C driver."""

import contextlib
import ctypes
import hashlib
import operator
import weakref
from dataclasses import dataclass
from typing import NoReturn

from . import _abi, _driver
from ._abi import NUMBER_BYTES, PUBLIC_KEY_BYTES, SIGNATURE_BYTES, Status
from ._abi import Key as KeyHandle
from ._connection import Connection
from ._driver import check
from ._errors import BadKeyError, InputError
from ._machine import chosen_device
from ._points import uncompressed
from ._secrets import BytesLike, secret_buffer
from ._signature import Signature
from ._transports import Hardware, Simulator, Transport, is_simulator


@dataclass(frozen=True)
class Info:
    """What a core reports about itself. `version` is that of its register interface."""

    device: str
    version: tuple[int, int]
    slots: int
    free_slots: int


class Core(contextlib.AbstractContextManager["Core"]):
    """An open device, made by `k1core.open`. Threads may share it and its keys."""

    def __init__(self, name: str, transport: Transport) -> None:
        self._name = name
        self._connection = Connection(transport)
        weakref.finalize(self, self._connection.close)

    def load_key(
        self,
        secret: BytesLike,
        *,
        may_sign: bool = True,
        may_exchange: bool = True,
        checked: bool = True,
    ) -> "Key":
        """Puts a 32-byte, big-endian private key in a free slot, for as long as the `Key` lives.

        The first key waits for the self test, and no key is sent to a core that fails it.
        With `checked`, the core makes each signature twice, and releases it only if both agree.
        """
        permissions = (
            (_abi.MAY_SIGN if may_sign else 0)
            | (_abi.MAY_EXCHANGE if may_exchange else 0)
            | (0 if checked else _abi.UNCHECKED)
        )
        key = Key(self)
        try:
            with secret_buffer(secret) as buffer:
                del secret  # Error reporters print a traceback's local variables.
                if len(buffer) != NUMBER_BYTES:
                    raise BadKeyError(f"a private key has {NUMBER_BYTES} bytes, not {len(buffer)}")
                status = self._connection.call("k1core_load_key", key._handle, buffer, permissions)
            if status == Status.ERROR_SELF_TEST:
                self.self_test()  # Repeats the verdict, with the name of the step.
            check(status)
            return key
        except BaseException:
            key.erase()  # A traceback would keep it alive, with nobody able to reach it.
            raise

    def verify(
        self,
        public_key: BytesLike,
        digest: BytesLike,
        signature: Signature,
        *,
        strict: bool = False,
        hash: str | None = None,
    ) -> bool:
        """Whether the signature is valid. `strict` also requires a low s.

        `public_key` is SEC 1, compressed or not. One that is off the curve raises `BadKeyError`.
        `digest` and `hash` are as for `Key.sign`.
        """
        if not isinstance(signature, Signature):
            raise TypeError("signature must be a k1core.Signature; see Signature.from_der")
        point, digest = uncompressed(public_key), _fitted(digest, hash)
        pair = _operand(signature.r) + _operand(signature.s)
        status = self._connection.call("k1core_verify", point, digest, len(digest), pair, strict)
        if status == Status.NOT_VALID:
            return False
        check(status)
        return True

    @property
    def last_cycles(self) -> int:
        """The core's own count of clock cycles for the last operation, by whichever thread."""
        self._connection.require_open()
        return self._connection.last_cycles

    def info(self) -> Info:
        info = _abi.Info()
        check(self._connection.call("k1core_get_info", info))
        version = (info.version_major, info.version_minor)
        return Info(self._name, version, info.slots, info.free_slots)

    def self_test(self) -> None:
        """Runs every operation on known answers, or raises `DeviceError`. Needs a free slot."""
        step = ctypes.c_char_p()
        status = self._connection.call("k1core_self_test", step)
        check(status, f" (step: {step.value.decode()})" if step.value else "")

    def close(self) -> None:
        """Erases the keys loaded through this object and releases the device. May be repeated."""
        self._connection.close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<k1core.Core {self._name!r}{', closed' if self._connection.closed else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a k1core.Core cannot be copied or pickled")


class Key(contextlib.AbstractContextManager["Key"]):
    """A private key in a write-only slot, made by `Core.load_key`. It holds no secret itself."""

    def __init__(self, core: Core) -> None:
        self._core = core  # Keeps the core from being finalised.
        self._connection = core._connection
        self._handle = KeyHandle()
        self._connection.adopt(self, self._handle)

    @property
    def public_key(self) -> bytes:
        """65 bytes, SEC 1. The core computes it at each access."""
        point = ctypes.create_string_buffer(PUBLIC_KEY_BYTES)
        check(self._connection.call("k1core_public_key", point, self._handle))
        return point.raw

    def sign(
        self, digest: BytesLike, *, entropy: BytesLike | None = None, hash: str | None = None
    ) -> Signature:
        """Signs a digest, with the nonce of RFC 6979 and a low s.

        The digest has 32 bytes, unless `hash` gives hashlib's name for the hash that made it.
        `entropy` is 32 bytes to mix into the nonce. Without it, the signature is deterministic.
        """
        pair = ctypes.create_string_buffer(SIGNATURE_BYTES)
        recovery_id = ctypes.c_uint8()
        with contextlib.nullcontext() if entropy is None else secret_buffer(entropy) as extra:
            del entropy
            if extra is not None and len(extra) != NUMBER_BYTES:
                raise InputError(f"entropy has {NUMBER_BYTES} bytes, not {len(extra)}")
            inputs = self._handle, _fitted(digest, hash), NUMBER_BYTES, extra
            check(self._connection.call("k1core_sign", pair, recovery_id, *inputs))
        r, s = pair.raw[:NUMBER_BYTES], pair.raw[NUMBER_BYTES:]
        return Signature(int.from_bytes(r, "big"), int.from_bytes(s, "big"), recovery_id.value)

    def exchange(self, peer_public_key: BytesLike) -> bytes:
        """ECDH: the 32-byte x coordinate of the shared point. Derive keys from it with a KDF."""
        point = uncompressed(peer_public_key)
        with secret_buffer(bytes(NUMBER_BYTES)) as shared:
            check(self._connection.call("k1core_exchange", shared, self._handle, point))
            return shared.raw

    def erase(self) -> None:
        """Zeroes the slot and frees it. May be repeated, also after the core has closed."""
        try:
            if self._handle.loaded:
                self._connection.erase(self._handle)
        except KeyboardInterrupt:
            self._connection.erase(self._handle)
            raise

    def __exit__(self, *exception: object) -> None:
        try:
            self.erase()
        except KeyboardInterrupt:  # It came before `erase` had begun.
            self.erase()
            raise

    def __repr__(self) -> str:
        state = f"in slot {self._handle.slot}" if self._handle.loaded else "erased"
        return f"<k1core.Key {state}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a k1core.Key cannot be copied or pickled")


def _digest_bytes(hash_name: str) -> int:
    try:
        if length := hashlib.new(hash_name).digest_size:
            return length
    except ValueError:
        pass
    raise InputError(f"hashlib has no hash of fixed length named {hash_name!r}")


def _fitted(digest: BytesLike, hash_name: str | None) -> bytes:
    """The 32 bytes that the core takes."""
    digest = bytes(memoryview(digest))
    expected = NUMBER_BYTES if hash_name is None else _digest_bytes(hash_name)
    if len(digest) != expected:
        kind = "a digest whose hash is not named" if hash_name is None else f"a {hash_name} digest"
        raise InputError(
            f"{kind} has {expected} bytes, not {len(digest)}; "
            "hash the message first, and give the digest as bytes rather than in hex"
        )
    fitted = ctypes.create_string_buffer(NUMBER_BYTES)
    check(_driver.library().k1core_fit_digest(fitted, digest, len(digest)))
    return fitted.raw


def _operand(number: int) -> bytes:
    """A number that fits no register goes as zero, which the core finds just as out of range."""
    number = operator.index(number)
    return (number if 0 <= number < 1 << 8 * NUMBER_BYTES else 0).to_bytes(NUMBER_BYTES, "big")


def open(device: str | None = None) -> Core:
    """Opens `device`, or else the one in K1CORE_DEVICE, or else the one that was deployed.

    Only on a machine that is not a Zynq is the last resort "sim": a new simulated core.
    """
    name = chosen_device(device)
    return Core(name, Simulator() if is_simulator(name) else Hardware(name))
