"""A device and its keys. Every result comes from one of its cores, through the C driver."""

import contextlib
import ctypes
import hashlib
import operator
import secrets
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from . import _abi, _curves, _driver
from ._abi import NUMBER_BYTES, PUBLIC_KEY_BYTES, SIGNATURE_BYTES, Status
from ._abi import Key as KeyHandle
from ._connection import Connection
from ._curves import CURVES, SECP256K1, Curve
from ._driver import check
from ._errors import BadKeyError, InputError, UnsupportedError
from ._machine import chosen_device
from ._points import uncompressed
from ._secrets import BytesLike, SecretOfFile, secret_buffer
from ._signature import Signature
from ._transports import Hardware, Simulator, Transport, simulated_curves

_EVERY_PERMISSION = _abi.MAY_SIGN | _abi.MAY_EXCHANGE | _abi.MAY_SCHNORR | _abi.MAY_TWEAK


@dataclass(frozen=True)
class Info:
    """What one core reports about itself. `version` is that of its register interface."""

    device: str
    version: tuple[int, int]
    slots: int
    free_slots: int
    curve: str = SECP256K1.name


class Core(contextlib.AbstractContextManager["Core"]):
    """An open device, made by `k1core.open`. Threads may share it and its keys."""

    def __init__(self, name: str, transport: Transport, simulated: Sequence[Curve] = ()) -> None:
        """Besides the core behind `transport`, those of `simulated` are made when first used."""
        self._name = name
        self._connections: dict[Curve, Connection] = {}
        self._connecting = threading.RLock()
        self._connection = self._connect(transport)
        self._curves = [x for x in CURVES if x in (self._connection.curve, *simulated)]

    def _connect(self, transport: Transport) -> Connection:
        connection = Connection(transport)
        weakref.finalize(self, connection.close)
        self._connections[connection.curve] = connection
        return connection

    def _core_for(self, curve: Curve) -> Connection:
        self._connection.require_open()
        if curve not in self._curves:
            raise UnsupportedError(
                f"{self._name} has no core for {curve.name}; CORE={curve.build} builds one"
            )
        if curve not in self._connections:
            with self._connecting:
                self._connection.require_open()
                if curve not in self._connections:
                    self._connect(Simulator(curve))
        return self._connections[curve]

    @property
    def curves(self) -> tuple[str, ...]:
        """The curves for which the device has a core."""
        return tuple(curve.name for curve in self._curves)

    def load_key(
        self,
        secret: BytesLike,
        *,
        curve: str = SECP256K1.name,
        may_sign: bool = True,
        may_exchange: bool = True,
        may_schnorr: bool | None = None,
        may_tweak: bool = True,
        checked: bool = True,
    ) -> "Key":
        """Puts a 32-byte, big-endian private key in a free slot, for as long as the `Key` lives.

        The first key waits for the self test, and no key is sent to a core that fails it.
        `may_sign` is for ECDSA. `may_schnorr` is for BIP-340, and by default is as `may_sign`.
        With `checked`, the core makes each signature twice, and releases it only if both agree.
        """
        permissions = (
            (_abi.MAY_SIGN if may_sign else 0)
            | (_abi.MAY_EXCHANGE if may_exchange else 0)
            | (_abi.MAY_SCHNORR if (may_sign if may_schnorr is None else may_schnorr) else 0)
            | (_abi.MAY_TWEAK if may_tweak else 0)
            | (0 if checked else _abi.UNCHECKED)
        )
        stated = secret.stated_curve if isinstance(secret, SecretOfFile) else None
        key = None
        try:
            with secret_buffer(secret) as buffer:
                del secret  # Error reporters print a traceback's local variables.
                chosen = _curves.named(curve)
                if stated not in (None, chosen.name):
                    raise BadKeyError(
                        f"the key is for another curve: its file says {stated}, not {chosen.name}; "
                        "give load_key that curve"
                    )
                if len(buffer) != NUMBER_BYTES:
                    raise BadKeyError(f"a private key has {NUMBER_BYTES} bytes, not {len(buffer)}")
                key = Key(self, self._core_for(chosen))
                check(key._fill("k1core_load_key", buffer, permissions))
            return key
        except BaseException:
            if key is not None:
                key.erase()  # A traceback would keep it alive, with nobody able to reach it.
            raise

    def verify(
        self,
        public_key: BytesLike,
        digest: BytesLike,
        signature: Signature,
        *,
        curve: str = SECP256K1.name,
        strict: bool = False,
        hash: str | None = None,
    ) -> bool:
        """Whether the ECDSA signature is valid. `strict` also requires a low s.

        `public_key` is SEC 1, compressed or not. One that is off the curve raises `BadKeyError`.
        `digest` and `hash` are as for `Key.sign`.
        """
        if not isinstance(signature, Signature):
            raise TypeError("signature must be a k1core.Signature; see Signature.from_der")
        chosen = _curves.named(curve)
        point, digest = uncompressed(public_key, chosen), _fitted(digest, hash)
        pair = _operand(signature.r) + _operand(signature.s)
        core = self._core_for(chosen)
        status = core.call("k1core_verify", point, digest, len(digest), pair, strict)
        if status == Status.NOT_VALID:
            return False
        check(status, f" {chosen.name}" if status == Status.ERROR_BAD_POINT else "")
        return True

    def verify_schnorr(
        self, x_only_key: BytesLike, message: BytesLike, signature: BytesLike
    ) -> bool:
        """Whether the 64 bytes are a signature of the 32-byte message, by BIP-340.

        `x_only_key` is the 32-byte x of the public key. As the BIP has it, nothing is valid under
        an x that no point has.
        """
        x = _exactly(NUMBER_BYTES, x_only_key, "an x-only public key", BadKeyError)
        pair = _exactly(SIGNATURE_BYTES, signature, "a Schnorr signature")
        message = _schnorr_message(message)
        core = self._core_for(SECP256K1)
        status = core.call("k1core_verify_schnorr", x, message, len(message), pair)
        if status in (Status.NOT_VALID, Status.ERROR_BAD_POINT):
            return False
        _check_offered(status, core, "BIP-340")
        return True

    @property
    def last_cycles(self) -> int:
        """A core's own count of clock cycles for the last operation, by whichever thread."""
        self._connection.require_open()
        return max([*self._connections.values()], key=lambda x: x.last_call).last_cycles

    def info(self, curve: str | None = None) -> Info:
        """About the core for `curve`, by default the first of `curves`."""
        core = self._core_for(self._curves[0] if curve is None else _curves.named(curve))
        info = _abi.Info()
        check(core.call("k1core_get_info", info))
        version = (info.version_major, info.version_minor)
        return Info(self._name, version, info.slots, info.free_slots, core.curve.name)

    def self_test(self) -> None:
        """Runs every operation on known answers, or raises `DeviceError`. Needs a free slot."""
        for curve in self._curves:
            _self_test(self._core_for(curve))

    def close(self) -> None:
        """Erases the keys loaded through this object and releases the device. May be repeated."""
        with contextlib.ExitStack() as afterwards:
            if not self._connection.inherited:
                afterwards.enter_context(self._connecting)
            for connection in self._connections.values():
                afterwards.callback(connection.close)

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<k1core.Core {self._name!r}{', closed' if self._connection.closed else ''}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a k1core.Core cannot be copied or pickled")


class Key(contextlib.AbstractContextManager["Key"]):
    """A private key in a write-only slot, made by `Core.load_key`. It holds no secret itself."""

    def __init__(self, core: Core, connection: Connection) -> None:
        self._core = core  # Keeps the core from being finalised.
        self._connection = connection
        self._handle = KeyHandle()
        self._connection.adopt(self, self._handle)

    def _fill(self, function: str, *arguments: object) -> int:
        status = self._connection.call(function, self._handle, *arguments)
        if status == Status.ERROR_SELF_TEST:
            _self_test(self._connection)  # Repeats the verdict, with the name of the step.
        return status

    @property
    def curve(self) -> str:
        return self._connection.curve.name

    @property
    def public_key(self) -> bytes:
        """65 bytes, SEC 1. The core computes it at each access."""
        point = ctypes.create_string_buffer(PUBLIC_KEY_BYTES)
        check(self._connection.call("k1core_public_key", point, self._handle))
        return point.raw

    def sign(
        self, digest: BytesLike, *, entropy: BytesLike | None = None, hash: str | None = None
    ) -> Signature:
        """Signs a digest by ECDSA, with the nonce of RFC 6979, and on secp256k1 a low s.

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

    def sign_schnorr(self, message: BytesLike, aux: BytesLike | None = None) -> bytes:
        """Signs a message of 32 bytes by BIP-340, and gives 64 bytes.

        `aux` is the BIP's 32 bytes of auxiliary randomness. Without it, they are drawn afresh.
        """
        pair = ctypes.create_string_buffer(SIGNATURE_BYTES)
        with secret_buffer(secrets.token_bytes(NUMBER_BYTES) if aux is None else aux) as extra:
            del aux
            if len(extra) != NUMBER_BYTES:
                raise InputError(f"aux has {NUMBER_BYTES} bytes, not {len(extra)}")
            inputs = self._handle, _schnorr_message(message), NUMBER_BYTES, extra
            status = self._connection.call("k1core_sign_schnorr", pair, *inputs)
        _check_offered(status, self._connection, "BIP-340")
        return pair.raw

    def tweaked(self, tweak: BytesLike, x_only: bool = False) -> "Key":
        """A key for this one plus the 32-byte, big-endian tweak, made in a free slot of the core.

        `x_only` first negates a key whose public key has an odd y, as BIP-341 does. The new key has
        the permissions of this one, and is checked if this one is.
        """
        child = Key(self._core, self._connection)
        try:
            with secret_buffer(tweak) as buffer:
                del tweak
                if len(buffer) != NUMBER_BYTES:
                    raise InputError(f"a tweak has {NUMBER_BYTES} bytes, not {len(buffer)}")
                inherited = _EVERY_PERMISSION | _abi.UNCHECKED
                status = child._fill("k1core_tweak_key", self._handle, buffer, x_only, inherited)
            if status == Status.ERROR_BAD_KEY:
                raise BadKeyError("the tweak is not below the curve's order, or makes the key zero")
            _check_offered(status, self._connection, "tweaks")
            return child
        except BaseException:
            child.erase()
            raise

    def exchange(self, peer_public_key: BytesLike) -> bytes:
        """ECDH: the 32-byte x coordinate of the shared point. Derive keys from it with a KDF."""
        point = uncompressed(peer_public_key, self._connection.curve)
        with secret_buffer(bytes(NUMBER_BYTES)) as shared:
            status = self._connection.call("k1core_exchange", shared, self._handle, point)
            check(status, f" {self.curve}" if status == Status.ERROR_BAD_POINT else "")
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


def _self_test(core: Connection) -> None:
    step = ctypes.c_char_p()
    status = core.call("k1core_self_test", step)
    check(status, f" (step: {step.value.decode()})" if step.value else "")


def _check_offered(status: int, core: Connection, work: str) -> None:
    """For the commands that only the secp256k1 core has, and only since version 1.2."""
    if status == Status.ERROR_UNSUPPORTED and core.curve is not SECP256K1:
        raise UnsupportedError(
            f"a key on {core.curve.name} cannot be used for {work}, which needs a key on "
            f"{SECP256K1.name} and the core of CORE={SECP256K1.build}"
        )
    advice = f"; for {work}, build CORE={SECP256K1.build} from this release and deploy it"
    check(status, advice if status == Status.ERROR_UNSUPPORTED else "")


def _exactly(
    length: int, content: BytesLike, what: str, error: type[InputError] = InputError
) -> bytes:
    content = bytes(memoryview(content))
    if len(content) != length:
        raise error(f"{what} has {length} bytes, not {len(content)}")
    return content


def _schnorr_message(message: BytesLike) -> bytes:
    return _exactly(NUMBER_BYTES, message, "a message that the core takes for BIP-340")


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

    Only on a machine that is not a Zynq is the last resort "sim": a new simulated core for each
    curve. A name such as "sim:p256" lists the cores that are wanted.
    """
    return open_for(SECP256K1, device)


def open_for(curve: Curve, device: str | None) -> Core:
    """If it is simulated, the core for `curve` comes first, so that no other is compiled."""
    name = chosen_device(device)
    if not (simulated := simulated_curves(name)):
        return Core(name, Hardware(name))
    return Core(name, Simulator(curve if curve in simulated else simulated[0]), simulated)
