"""Exponentiation and RSA on the wide core. The core raises to a power, and libcrypto pads."""

import contextlib
import ctypes
import hmac
import operator
from collections.abc import Sequence
from typing import Literal, get_args

from . import _abi, _hashes
from ._abi import Status
from ._connection import Connection
from ._curves import bytes_of
from ._driver import check, public_number, wide_number
from ._errors import DecryptionError, InputError
from ._libcrypto import rsa
from ._rsa_keys import RsaPrivateKey, RsaPublicKey
from ._secrets import Buffer, BytesLike, secret_buffer
from ._slot import Slot

Scheme = Literal["pkcs1", "pss"]
SCHEMES = get_args(Scheme)


class _Copy:
    def __init__(self) -> None:
        self.key = _abi.WideKey()
        self.handle: _abi.Key = self.key.handle


class RsaKey(Slot[_Copy]):
    """An RSA key in a write-only slot, made by `Core.load_rsa_key`. It holds no secret itself."""

    def __init__(
        self, core: object, connections: Sequence[Connection], public_key: RsaPublicKey
    ) -> None:
        self._public_key = public_key
        super().__init__(core, connections, _Copy)

    def _load(self, secret: RsaPrivateKey) -> None:
        with contextlib.ExitStack() as stack:
            private = [
                wide_number(stack.enter_context(secret_buffer(getattr(secret, name))))
                for name in ("p", "q", "dp", "dq", "qinv")
            ]
            n, e = map(public_number, (self._public_key.n, self._public_key.e))
            numbers = _abi.WideRsaKey(n, e, *private)
            check(self._fill(lambda _, copy: ("k1wide_load_rsa_key", copy.key, numbers)))

    def _root(self, root: Buffer, block: bytes) -> int:
        base = wide_number(ctypes.create_string_buffer(block, len(block)))
        return self._run(lambda copy: ("k1wide_rsa_private", root, len(root), copy.key, base))

    @property
    def public_key(self) -> RsaPublicKey:
        """The core has checked that it belongs to the private numbers."""
        return self._public_key

    def sign(
        self, digest: BytesLike, *, scheme: Scheme = "pkcs1", hash: str | None = None
    ) -> bytes:
        """Signs a digest by PKCS #1 v1.5 or PSS. It is of SHA-256, unless `hash` names another."""
        pad = rsa.pss_block if _known(scheme) == "pss" else rsa.pkcs1_block
        block = pad(self._public_key, _hashes.checked_digest(digest, hash), _hashes.named(hash))
        signature = ctypes.create_string_buffer(len(block))
        check(self._root(signature, block))
        return signature.raw

    def decrypt(
        self, ciphertext: BytesLike, *, hash: str | None = None, label: BytesLike = b""
    ) -> bytes:
        """By OAEP, whose hash and mask use SHA-256 unless `hash` names another.

        Whatever is wrong with the ciphertext, the `DecryptionError` is the same.
        """
        ciphertext, label = bytes(memoryview(ciphertext)), bytes(memoryview(label))
        rsa.require_usable(chosen := _hashes.named(hash))
        if len(ciphertext) == self._public_key.size:
            with secret_buffer(bytes(len(ciphertext))) as block:
                if (status := self._root(block, ciphertext)) != Status.ERROR_BASE:
                    check(status)
                    if (message := rsa.oaep_message(block, chosen, label)) is not None:
                        return message
        raise DecryptionError(
            f"the ciphertext is damaged, or was not made for this key by OAEP with {chosen.name} "
            "and this label"
        )


def _known(scheme: str) -> str:
    if scheme not in SCHEMES:
        raise InputError(f"an RSA signature's scheme is {' or '.join(SCHEMES)}, not {scheme!r}")
    return scheme


def verify(
    core: Connection,
    public_key: RsaPublicKey,
    digest: BytesLike,
    signature: BytesLike,
    scheme: Scheme,
    hash_name: str | None,
) -> bool:
    _known(scheme)
    digest, signature = _hashes.checked_digest(digest, hash_name), bytes(memoryview(signature))
    rsa.require_usable(chosen := _hashes.named(hash_name))
    number = int.from_bytes(signature, "big")
    if len(signature) != public_key.size or number >= public_key.n:
        return False
    block = public_power(core, public_key, number)
    if scheme == "pss":
        return rsa.is_pss_block(block, public_key, digest, chosen)
    # The whole block is made again, so there is no parser to be lenient.
    return hmac.compare_digest(block, rsa.pkcs1_block(public_key, digest, chosen))


def public_power(core: Connection, public_key: RsaPublicKey, base: int) -> bytes:
    power = ctypes.create_string_buffer(public_key.size)
    numbers = map(public_number, (base, public_key.e, public_key.n))
    check(core.call("k1wide_rsa_public", power, len(power), *numbers))
    return power.raw


def modexp(core: Connection, operands: dict[str, int]) -> int:
    """The base, the exponent and the modulus come by name, in a dictionary that the caller can
    empty: error reporters print a traceback's local variables."""
    with contextlib.ExitStack() as stack:
        length = bytes_of(operator.index(operands["modulus"]))
        numbers = []
        for name in operands:
            operands[name] = operator.index(operands[name])
            if operands[name] < 0:
                raise InputError(f"the {name} is negative")
            # The driver's time follows the buffers' lengths, so none is shorter than the modulus.
            size = max(length, bytes_of(operands[name]))
            buffer = stack.enter_context(secret_buffer(operands[name].to_bytes(size, "big")))
            numbers.append(wide_number(buffer))
        power = stack.enter_context(secret_buffer(bytes(length)))
        check(core.call("k1wide_modexp", power, length, *numbers))
        return int.from_bytes(power.raw, "big")
