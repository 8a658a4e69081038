"""What the package takes from OpenSSL's libcrypto, which Python's own hashlib needs too.

It checks the core's work and the user's files, and decrypts key files. It never signs. The curve
functions are those that no provider serves, so none of this can end up in the core.
"""

import contextlib
import ctypes
import ctypes.util
import functools
import os
import weakref
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_size_t, c_void_p
from typing import NamedTuple

from ._abi import NUMBER_BYTES, PUBLIC_KEY_BYTES
from ._curves import CURVES, NAMES, SECP256K1, Curve
from ._driver import Prototypes, aligned_memory, declare
from ._errors import BadKeyError, DeviceError
from ._secrets import BytesLike, secret_buffer

_UNCOMPRESSED = 4
_CIPHER_INFO_BYTES = 64  # More than an EVP_CIPHER_INFO takes.
_BROKEN = "libcrypto cannot work; check OpenSSL's configuration"

_ANY = c_void_p
_FREE = (None, [_ANY])
_PROTOTYPES: Prototypes = {
    "BN_bin2bn": (_ANY, [_ANY, c_int, _ANY]),
    "BN_bn2binpad": (c_int, [_ANY, _ANY, c_int]),
    "BN_clear_free": _FREE,
    "BN_new": (_ANY, []),
    "EC_GROUP_get_curve": (c_int, [_ANY] * 5),
    "EC_GROUP_get_order": (c_int, [_ANY] * 3),
    "EC_KEY_free": _FREE,
    "EC_KEY_get0_group": (_ANY, [_ANY]),
    "EC_KEY_get0_public_key": (_ANY, [_ANY]),
    "EC_KEY_new_by_curve_name": (_ANY, [c_int]),
    "EC_KEY_oct2key": (c_int, [_ANY, c_char_p, c_size_t, _ANY]),
    "EC_POINT_free": _FREE,
    "EC_POINT_mul": (c_int, [_ANY] * 6),
    "EC_POINT_new": (_ANY, [_ANY]),
    "EC_POINT_point2oct": (c_size_t, [_ANY, _ANY, c_int, c_char_p, c_size_t, _ANY]),
    "ECDSA_verify": (c_int, [c_int, c_char_p, c_int, c_char_p, c_int, _ANY]),
    "ERR_clear_error": (None, []),
    "NCONF_free": _FREE,
    "NCONF_get_string": (c_char_p, [_ANY, c_char_p, c_char_p]),
    "NCONF_load": (c_int, [_ANY, c_char_p, POINTER(c_long)]),
    "NCONF_new": (_ANY, [_ANY]),
    "OBJ_sn2nid": (c_int, [c_char_p]),
    "OSSL_LIB_CTX_free": _FREE,
    "OSSL_LIB_CTX_new": (_ANY, []),
    "OSSL_PROVIDER_load": (_ANY, [_ANY, c_char_p]),
    "OSSL_PROVIDER_unload": _FREE,
    "PEM_do_header": (c_int, [_ANY, _ANY, POINTER(c_long), _ANY, _ANY]),
    "PEM_get_EVP_CIPHER_INFO": (c_int, [_ANY, _ANY]),
    "PKCS8_PRIV_KEY_INFO_free": _FREE,
    "PKCS8_decrypt_ex": (_ANY, [_ANY, _ANY, c_int, _ANY, c_char_p]),
    "X509_SIG_free": _FREE,
    "X509_get_default_cert_area": (c_char_p, []),
    "d2i_X509_SIG": (_ANY, [_ANY, POINTER(c_char_p), c_long]),
    "i2d_PKCS8_PRIV_KEY_INFO": (c_int, [_ANY, POINTER(c_void_p)]),
}


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        return declare(ctypes.CDLL(ctypes.util.find_library("crypto")), _PROTOTYPES)
    except (OSError, AttributeError):
        raise DeviceError("k1core needs the library libcrypto, of OpenSSL 3 or later") from None


@contextlib.contextmanager
def _working() -> Iterator[tuple[ctypes.CDLL, contextlib.ExitStack]]:
    """An error left on OpenSSL's queue would confuse Python's `ssl`."""
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(_library().ERR_clear_error)
        yield _library(), afterwards


def _new_key(curve: Curve) -> int:
    number = _library().OBJ_sn2nid(curve.openssl_name.encode())
    key: int | None = _library().EC_KEY_new_by_curve_name(number)
    if not key:
        raise DeviceError(f"this machine's libcrypto cannot work on the curve {curve.name}")
    return key


class Domain(NamedTuple):
    """y^2 = x^3 + a x + b modulo the prime, which has `order` points."""

    prime: int
    a: int
    b: int
    order: int


@functools.cache
def domain(curve: Curve) -> Domain:
    with _working() as (c, afterwards):
        afterwards.callback(c.EC_KEY_free, key := _new_key(curve))
        group, numbers = c.EC_KEY_get0_group(key), [c.BN_new() for _ in Domain._fields]
        for number in numbers:
            afterwards.callback(c.BN_clear_free, number)
        if not (
            all(numbers)
            and c.EC_GROUP_get_curve(group, *numbers[:3], None)
            and c.EC_GROUP_get_order(group, numbers[3], None)
        ):
            raise DeviceError(_BROKEN)
        encoded = [ctypes.create_string_buffer(NUMBER_BYTES) for _ in numbers]
        for number, buffer in zip(numbers, encoded, strict=True):
            c.BN_bn2binpad(number, buffer, len(buffer))
        return Domain(*(int.from_bytes(buffer.raw, "big") for buffer in encoded))


def _encoded(group: int, point: int) -> bytes:
    """The point at infinity is one byte."""
    encoded = ctypes.create_string_buffer(PUBLIC_KEY_BYTES)
    length = _library().EC_POINT_point2oct(group, point, _UNCOMPRESSED, encoded, len(encoded), None)
    return encoded.raw[:length]


class PublicKey:
    """A point of a curve, from any form of SEC 1, section 2.3.3. `point` has the long form."""

    def __init__(self, encoded: bytes, curve: Curve) -> None:
        self.curve = curve
        with _working() as (c, _):
            self._key = _new_key(curve)
            weakref.finalize(self, c.EC_KEY_free, self._key)
            self.point = b""
            if c.EC_KEY_oct2key(self._key, encoded, len(encoded), None):
                group, point = c.EC_KEY_get0_group(self._key), c.EC_KEY_get0_public_key(self._key)
                self.point = _encoded(group, point)
        if len(self.point) != PUBLIC_KEY_BYTES:
            raise BadKeyError(f"the public key is not a point on the curve {curve.name}")

    def verifies(self, digest: bytes, der: bytes) -> bool:
        with _working() as (c, _):
            return bool(c.ECDSA_verify(0, digest, len(digest), der, len(der), self._key) == 1)

    def recovery_id(self, digest: bytes, r: int, s: int) -> int:
        """That of a valid signature. It describes the point from which r was taken."""
        order = domain(self.curve).order
        factors = (x * pow(s, -1, order) % order for x in (int.from_bytes(digest, "big"), r))
        with _working() as (c, afterwards):
            u, v = (
                c.BN_bin2bn(x.to_bytes(NUMBER_BYTES, "big"), NUMBER_BYTES, None) for x in factors
            )
            afterwards.callback(c.BN_clear_free, u)
            afterwards.callback(c.BN_clear_free, v)
            group, own = c.EC_KEY_get0_group(self._key), c.EC_KEY_get0_public_key(self._key)
            afterwards.callback(c.EC_POINT_free, point := c.EC_POINT_new(group))
            if not (u and v and point and c.EC_POINT_mul(group, point, u, own, v, None)):
                raise DeviceError(_BROKEN)
            encoded = _encoded(group, point)
        return encoded[-1] % 2 + 2 * (int.from_bytes(encoded[1 : 1 + NUMBER_BYTES], "big") >= order)


def on_any_curve(encoded: bytes) -> PublicKey:
    """Two coordinates tell the curve. An x alone may fit several, so it gets the default."""
    if len(encoded) != PUBLIC_KEY_BYTES:
        return PublicKey(encoded, SECP256K1)
    for curve in CURVES:
        with contextlib.suppress(BadKeyError):
            return PublicKey(encoded, curve)
    raise BadKeyError(f"the public key is not a point on the curve {NAMES}")


def public_key_of(secret: BytesLike, curve: Curve) -> bytes:
    """By OpenSSL's constant-time ladder."""
    with _working() as (c, afterwards), secret_buffer(secret) as buffer:
        afterwards.callback(c.EC_KEY_free, key := _new_key(curve))
        afterwards.callback(c.BN_clear_free, number := c.BN_bin2bn(buffer, len(buffer), None))
        group = c.EC_KEY_get0_group(key)
        afterwards.callback(c.EC_POINT_free, point := c.EC_POINT_new(group))
        if not (number and point and c.EC_POINT_mul(group, point, number, None, None, None)):
            raise DeviceError(_BROKEN)
        return _encoded(group, point)


def decrypt_pkcs8(der: bytes, passphrase: BytesLike) -> bytes | None:
    """The PrivateKeyInfo in an EncryptedPrivateKeyInfo. Old files need the legacy provider."""
    with _working() as (c, afterwards), secret_buffer(passphrase) as phrase:
        afterwards.callback(c.OSSL_LIB_CTX_free, context := c.OSSL_LIB_CTX_new())
        for name in (b"default", b"legacy"):
            if provider := c.OSSL_PROVIDER_load(context, name):
                afterwards.callback(c.OSSL_PROVIDER_unload, provider)
        afterwards.callback(c.X509_SIG_free, box := c.d2i_X509_SIG(None, c_char_p(der), len(der)))
        if not box or not (key := c.PKCS8_decrypt_ex(box, phrase, len(phrase), context, None)):
            return None
        afterwards.callback(c.PKCS8_PRIV_KEY_INFO_free, key)
        with secret_buffer(bytes(c.i2d_PKCS8_PRIV_KEY_INFO(key, None))) as plain:
            c.i2d_PKCS8_PRIV_KEY_INFO(key, c_void_p(ctypes.addressof(plain)))
            return plain.raw


def decrypt_pem(cipher: bytes, body: bytes, passphrase: BytesLike) -> bytes | None:
    """The content of a PEM block of RFC 1421, whose DEK-Info is `cipher`."""
    header = ctypes.create_string_buffer(b"Proc-Type: 4,ENCRYPTED\nDEK-Info: %b\n" % cipher)
    info, length = aligned_memory(_CIPHER_INFO_BYTES), c_long(len(body))
    with (
        _working() as (c, _),
        secret_buffer(body) as plain,
        secret_buffer(bytes(len(passphrase) + 1)) as phrase,
    ):
        memoryview(phrase).cast("B")[:-1] = passphrase
        if c.PEM_get_EVP_CIPHER_INFO(header, info) and c.PEM_do_header(
            info, plain, byref(length), None, phrase
        ):
            return ctypes.string_at(plain, length.value)
    return None


def system_configuration() -> str:
    """The file that OpenSSL reads unless OPENSSL_CONF names another."""
    return f"{os.fsdecode(_library().X509_get_default_cert_area())}/openssl.cnf"


def setting(configuration: str, section: str, name: str) -> str | None:
    """From a file in the format of config(5). None if that cannot be read, or lacks it."""
    with _working() as (c, afterwards):
        afterwards.callback(c.NCONF_free, parsed := c.NCONF_new(None))
        if not c.NCONF_load(parsed, os.fsencode(configuration), c_long()):
            return None
        value = c.NCONF_get_string(parsed, os.fsencode(section), os.fsencode(name))
        return None if value is None else os.fsdecode(value)
