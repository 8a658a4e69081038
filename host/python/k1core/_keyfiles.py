"""Key and signature files, in the forms that OpenSSL and people write."""

import base64
import binascii
import codecs
import contextlib
import os
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from asn1crypto import pem

from . import _curves, _keyder, _libcrypto
from ._abi import NUMBER_BYTES, PUBLIC_KEY_BYTES
from ._curves import NAMES, SECP256K1, Curve
from ._errors import BadKeyError, DeviceError
from ._files import FilePath, read_small
from ._keyder import DAMAGED, Content, Encrypted, Private, Public
from ._points import has_point_shape, uncompressed
from ._secrets import BytesLike, SecretOfFile, wiping
from ._signature import Signature

Passphrase = str | BytesLike | Callable[[], str | BytesLike]
_Half = TypeVar("_Half", Private, Public)

_HEX = re.compile(rb"\s*(?:0[xX])?([0-9a-fA-F][0-9a-fA-F:\s]*)")
# Not tied to lines, which editors indent and web forms join.
_PEM_BEGIN = re.compile(rb"-----BEGIN ([A-Z0-9 ]{1,40})-----")
_PEM_CIPHER = re.compile(rb"\s*Proc-Type: 4,ENCRYPTED\s+DEK-Info: (\S+)")
# The fields of `openssl pkey -text -noout`. The curve comes last, so a truncated dump lacks it.
_DUMP_START = re.compile(rb"\s*(Private|Public)-Key:")
_DUMP_CURVE = re.compile(rb"^ASN1 OID: ([\w-]{1,40})", re.MULTILINE)
_DUMP_FIELD = rb"(?m)^%b:\s+((?:[0-9a-f]{2}:\s*)+[0-9a-f]{2})\s"

_NEED_PRIVATE = "this is a public key, and a private key is needed"
_NEED_PUBLIC = "this is a private key, and a public key is needed; `k1core pubkey` derives it"
_UNKNOWN_FORMAT = "this is not a key in PEM, DER or hex (text must be ASCII or UTF-8)"


class _Block(NamedTuple):
    cipher: bytes | None
    body: bytes


class PointOfFile(bytes):
    """A public key's 65 bytes, and the name of their curve."""

    curve: str


def read_private_key(
    path: FilePath, passphrase: Passphrase | None = None, *, curve: str | None = None
) -> SecretOfFile:
    """The 32 bytes for `Core.load_key`, from SEC 1 or PKCS#8 (PEM or DER) or hex.

    They come in a `bytearray` so that the caller can zero them, and its `curve` names their curve.
    `passphrase` is for an encrypted key. It may be a function, which is called only for such a key.
    If `curve` is given, the key must be on it. Hex names no curve, and defaults to secp256k1.
    """
    asking = passphrase if callable(passphrase) or passphrase is None else _giving(passphrase)
    del passphrase  # Error reporters print a traceback's local variables.
    return _read(path, Private, asking, curve).secret


def read_public_key(path: FilePath, *, curve: str | None = None) -> PointOfFile:
    """The 65-byte key, from SubjectPublicKeyInfo or a certificate (PEM or DER), or a point.

    `curve` is as for `read_private_key`. Only a bare, compressed point does not tell its own.
    """
    found = _read(path, Public, None, curve)
    point = PointOfFile(found.point)
    point.curve = found.curve.name
    return point


def read_x_only_key(path: FilePath) -> bytes:
    """The key of BIP-340: its 32 bytes in hex, or the x of any public key on secp256k1."""
    with wiping(read_small(path)) as data:
        digits = _hex_digits(data.removeprefix(codecs.BOM_UTF8))
    if digits and len(digits) == 2 * NUMBER_BYTES:
        return binascii.unhexlify(digits)
    return read_public_key(path, curve=SECP256K1.name)[1 : 1 + NUMBER_BYTES]


def signature_bytes(data: bytearray) -> bytes:
    """A signature as it is, or from the hex that `k1core sign` shows on a terminal."""
    digits = _hex_digits(data.removeprefix(codecs.BOM_UTF8))
    return binascii.unhexlify(digits) if digits and len(digits) % 2 == 0 else bytes(data)


def parse_signature(data: bytearray) -> Signature:
    """DER, or the hex of it."""
    return Signature.from_der(signature_bytes(data))


def private_key_pem(secret: bytearray, public_key: bytes, curve: Curve) -> bytes:
    """PKCS#8. The halves must match, which checks the core's work."""
    if _libcrypto.public_key_of(secret, curve) != public_key:
        raise DeviceError("the core gave a wrong public key")
    return bytes(pem.armor("PRIVATE KEY", _keyder.private_key_info(secret, public_key, curve)))


def encoded_public_key(public_key: bytes, curve: Curve, form: str, *, compressed: bool) -> bytes:
    """`form` is pem or der, for SubjectPublicKeyInfo, or hex, for the bare point."""
    try:
        point = _libcrypto.PublicKey(public_key, curve).point
    except BadKeyError:
        raise DeviceError("the core gave a wrong public key") from None
    if compressed:
        point = bytes([2 + point[-1] % 2]) + point[1 : 1 + NUMBER_BYTES]
    if form == "hex":
        return f"{point.hex()}\n".encode()
    der = _keyder.public_key_info(point, curve)
    return bytes(pem.armor("PUBLIC KEY", der)) if form == "pem" else der


def _giving(passphrase: str | BytesLike) -> Callable[[], str | BytesLike]:
    return lambda: passphrase


def _read(
    path: FilePath, half: type[_Half], ask: Callable[[], str | BytesLike] | None, curve: str | None
) -> _Half:
    wanted = None if curve is None else _curves.named(curve)
    with wiping(read_small(path)) as raw, wiping(raw.removeprefix(codecs.BOM_UTF8)) as data:
        try:
            found = _parse(data, half, wanted)
            if isinstance(found, Encrypted) and half is Private:
                found = _unlock(found, ask)
            if isinstance(found, half) and wanted in (None, found.curve):
                return found
            if isinstance(found, Private):
                found.secret[:] = bytes(NUMBER_BYTES)
            reason = _NEED_PRIVATE if half is Private else _NEED_PUBLIC
            if isinstance(found, half):
                reason = f"the key is for another curve: it is on {found.curve.name}, not {curve}"
        except BadKeyError as error:
            reason = str(error)
    # Raised out here, so that its traceback has none of the frames that held the key.
    raise BadKeyError(f"{os.fspath(path)}: {reason}")


def _unlock(locked: Encrypted, ask: Callable[[], str | BytesLike] | None) -> Content:
    if ask is None:
        raise BadKeyError("the key is encrypted, and no passphrase was given")
    given = ask()
    with wiping(bytearray(given.encode() if isinstance(given, str) else given)) as passphrase:
        plain = locked.decrypt(passphrase)
    # One wrong passphrase in 256 still gives well-formed padding.
    if plain is None or not (contents := _keyder.read(plain)):
        raise BadKeyError("the passphrase is wrong, or the encrypted key is damaged")
    return contents[0]


def _bare_point(encoded: BytesLike, curve: Curve | None) -> Public:
    """A long one that lies on no curve is left for the core to refuse."""
    if len(encoded) == PUBLIC_KEY_BYTES:
        with contextlib.suppress(BadKeyError):
            curve = _libcrypto.on_any_curve(bytes(encoded)).curve
    return Public(uncompressed(encoded, curve or SECP256K1), curve or SECP256K1)


def _parse(data: bytearray, half: type[_Half], curve: Curve | None) -> Content:
    """The key that the file holds, which is the other half only if it has no better."""
    if not data or data.isspace():
        raise BadKeyError("the file is empty")
    if (digits := _hex_digits(data)) is not None:
        return _from_hex(digits, half, curve)
    if has_point_shape(data):
        return _bare_point(data, curve)
    if _PEM_BEGIN.search(data):
        block = _chosen_block(data, half)
        if cipher := block.cipher:
            return Encrypted(lambda phrase: _libcrypto.decrypt_pem(cipher, block.body, phrase))
        return _from_der(block.body, half, DAMAGED)
    if data.lstrip().startswith(b"-----"):
        raise BadKeyError(f"{DAMAGED}: its BEGIN line is not whole")
    if _DUMP_START.match(data):
        return _from_dump(data)
    return _from_der(bytes(data), half, f"{_UNKNOWN_FORMAT}, or it is truncated or damaged")


def _only(count: int) -> None:
    if count > 1:
        raise BadKeyError(f"the file holds {count} keys; keep the one that is meant")


def _from_der(der: bytes, half: type[_Half], otherwise: str) -> Content:
    if not (contents := _keyder.read(der)):
        raise BadKeyError(otherwise)
    fitting = [each for each in contents if isinstance(each, Public) == (half is Public)]
    _only(len(fitting))
    return (fitting or contents)[0]


def _hex_digits(data: bytearray) -> bytes | None:
    """Without separators: `xxd -p` breaks its lines at 60 digits, and OpenSSL prints colons."""
    match = _HEX.fullmatch(data)
    return b"".join(match[1].replace(b":", b"").split()) if match else None


def _from_hex(digits: bytes, half: type[_Half], curve: Curve | None) -> Content:
    if len(digits) == 2 * NUMBER_BYTES and half is Public:
        raise BadKeyError(
            "64 hex digits are a private key or a truncated public key; "
            "a public key has 66, 128 or 130"
        )
    if re.fullmatch(rb"(00)?.{64}", digits):  # A signed integer may have that zero byte.
        return _keyder.private(int(digits, 16), curve or SECP256K1, curve_is_stated=bool(curve))
    if len(digits) == 4 * NUMBER_BYTES:  # x and y. Two private keys have this length too.
        with contextlib.suppress(BadKeyError):
            key = _libcrypto.on_any_curve(binascii.unhexlify(b"04" + digits))
            return Public(key.point, key.curve)
    elif len(digits) % 2 == 0 and has_point_shape(point := binascii.unhexlify(digits)):
        return _bare_point(point, curve)
    if half is Private:
        verdict, rule = "truncated" if len(digits) < 64 else "too long", "a private key has 64"
    elif len(digits) in (66, 128, 130):
        raise BadKeyError(f"the public key is truncated, or not a point on the curve {NAMES}")
    else:
        verdict = "truncated" if len(digits) < 130 else "too long"
        rule = "a public key has 66, 128 or 130"
    raise BadKeyError(f"the key is {verdict}: it has {len(digits)} hex digits, and {rule}")


def _from_dump(data: bytearray) -> Content:
    if not (name := _DUMP_CURVE.search(data)):
        raise BadKeyError(f"the key is truncated, or not of {NAMES}: its text names no curve")
    curve = _keyder.curve_named(name[1].decode())
    secret, point = (
        match and binascii.unhexlify(b"".join(match[1].replace(b":", b"").split()))
        for match in (re.search(_DUMP_FIELD % field, data) for field in (b"priv", b"pub"))
    )
    if secret and (point or len(secret) >= NUMBER_BYTES):
        return _keyder.private(int.from_bytes(secret, "big"), curve, point)
    if secret or not point:
        raise BadKeyError(DAMAGED)
    return Public(uncompressed(point, curve), curve)


def _block(data: bytearray, begin: re.Match[bytes]) -> _Block:
    label = begin[1].decode()
    if label.startswith(("RSA", "DSA", "OPENSSH")):
        raise BadKeyError(f"this is an {label}, not a key of {NAMES}")
    end = data.find(f"-----END {label}-----".encode(), begin.end())
    if end < 0:
        raise BadKeyError("the key is truncated: its END line is missing")
    header = _PEM_CIPHER.match(data, begin.end(), end)
    try:
        text = b"".join(data[(header or begin).end() : end].split())
        return _Block(header and bytes(header[1]), base64.b64decode(text, validate=True))
    except binascii.Error:
        raise BadKeyError(f"{DAMAGED}: its base64 is not valid") from None


def _chosen_block(data: bytearray, half: type[_Half]) -> _Block:
    """Whatever surrounds it. The other half is taken last, for the caller to name the mix-up."""
    begins = list(_PEM_BEGIN.finditer(data))
    wanted: list[str] = ["PRIVATE KEY"] if half is Private else ["PUBLIC KEY", "CERTIFICATE"]
    for ending in (*wanted, " KEY"):
        blocks = [_block(data, begin) for begin in begins if begin[1].decode().endswith(ending)]
        if ending == "CERTIFICATE":
            leaves = _keyder.end_entities([block.body for block in blocks])
            blocks = [_Block(None, leaf) for leaf in leaves]
        if blocks:
            _only(len(blocks))
            return blocks[0]
    raise BadKeyError(f"the file holds {begins[0][1].decode()} but no {wanted[0]}")
