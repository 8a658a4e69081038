"""Key and signature files, in the forms that OpenSSL and people write.

The parser's own messages are never passed on: they may quote the file.
"""

import base64
import binascii
import codecs
import os
import re
from collections.abc import Callable
from typing import TypeVar

from cryptography.exceptions import InternalError, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ._driver import NUMBER_BYTES
from ._errors import BadKeyError, DeviceError
from ._files import FilePath, read_small
from ._points import decode_point, encode_point, has_point_shape, uncompressed
from ._secrets import wiping
from ._signature import Signature

_Key = TypeVar("_Key")

_CURVE = "secp256k1"
_DER_SEQUENCE = 0x30
_HEX = re.compile(rb"\s*(?:0[xX])?([0-9a-fA-F][0-9a-fA-F:\s]*)")
_PEM_BEGIN = re.compile(rb"-----BEGIN ([A-Z0-9 ]{1,40})-----")
# The fields of `openssl pkey -text -noout`. The curve comes last, so a truncated dump lacks it.
_DUMP_CURVE = re.compile(rb"^ASN1 OID: ([\w-]{1,40})", re.MULTILINE)
_DUMP_FIELD = rb"(?m)^%b:\s+((?:[0-9a-f]{2}:\s*)+[0-9a-f]{2})\s"
# prime-field (1.2.840.10045.1.1), which only explicit curve parameters mention.
_PRIME_FIELD_OID = bytes.fromhex("06072a8648ce3d0101")

_ENCRYPTED = "the key is encrypted; decrypt it with: openssl pkey -in KEY -out PLAIN"
_NEED_PRIVATE = "this is a public key, and a private key is needed"
_NEED_PUBLIC = "this is a private key, and a public key is needed; `k1core pubkey` derives it"
_UNKNOWN_FORMAT = "this is not a key in PEM, DER or hex (text must be ASCII or UTF-8)"
_EXPLICIT_CURVE = (
    "the key spells out its curve's parameters instead of naming it; "
    "convert it with: openssl ec -param_enc named_curve"
)


def read_private_key(path: FilePath) -> bytearray:
    """The 32 bytes for `Core.load_key`, from SEC 1 or PKCS#8 (PEM or DER) or hex.

    They come in a `bytearray` so that the caller can zero them.
    """
    return _read(path, _parse_private)


def read_public_key(path: FilePath) -> bytes:
    """The 65-byte key, from SubjectPublicKeyInfo (PEM or DER) or a SEC 1 point (hex or raw)."""
    return _read(path, _parse_public)


def parse_signature(data: bytearray) -> Signature:
    """DER, or the hex of it that `k1core sign` shows on a terminal."""
    digits = _hex_digits(data.removeprefix(codecs.BOM_UTF8))
    is_hex = digits is not None and len(digits) % 2 == 0
    return Signature.from_der(binascii.unhexlify(digits) if digits and is_hex else bytes(data))


def private_key_pem(secret: bytearray, public_key: bytes) -> bytes:
    """PKCS#8. `cryptography` insists that the halves match, which checks the core's work."""
    try:
        public = decode_point(public_key).public_numbers()
        key = ec.EllipticCurvePrivateNumbers(int.from_bytes(secret), public).private_key()
    except ValueError:
        raise DeviceError("the core gave a wrong public key") from None
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def public_key_info(public_key: bytes, encoding: serialization.Encoding) -> bytes:
    try:
        key = decode_point(public_key)
    except BadKeyError:
        raise DeviceError("the core gave a wrong public key") from None
    return key.public_bytes(encoding, serialization.PublicFormat.SubjectPublicKeyInfo)


def _read(path: FilePath, parse: Callable[[bytearray], _Key]) -> _Key:
    with wiping(read_small(path)) as raw, wiping(raw.removeprefix(codecs.BOM_UTF8)) as data:
        try:
            if not data or data.isspace():
                raise BadKeyError("the file is empty")
            return parse(data)
        except BadKeyError as error:
            reason = str(error)
    # Raised out here, so that its traceback has none of the frames that held the key.
    raise BadKeyError(f"{os.fspath(path)}: {reason}")


def _parse_private(data: bytearray) -> bytearray:
    if (digits := _hex_digits(data)) is not None:
        if len(digits) == 2 * NUMBER_BYTES:
            return bytearray(binascii.unhexlify(digits))
        if len(digits) % 2 == 0 and has_point_shape(binascii.unhexlify(digits)):
            raise BadKeyError(_NEED_PRIVATE)
        raise BadKeyError(_wrong_length(len(digits), "a private key has 64", 64))
    if has_point_shape(data):
        raise BadKeyError(_NEED_PRIVATE)

    if _is_dump(data):
        number = _dump_field(data, b"priv")
        if number is None:
            raise BadKeyError(_NEED_PRIVATE if _dump_field(data, b"pub") else _UNKNOWN_FORMAT)
        # Some versions of OpenSSL put a zero byte before a high first bit.
        value = int.from_bytes(number)
        if len(number) < NUMBER_BYTES or value >> 8 * NUMBER_BYTES:
            raise BadKeyError("the key is truncated or damaged")
    else:
        key = _load_der(_der_of(data, "PRIVATE KEY"))
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise BadKeyError(_NEED_PRIVATE)
        value = key.private_numbers().private_value
    return bytearray(value.to_bytes(NUMBER_BYTES))


def _parse_public(data: bytearray) -> bytes:
    if (digits := _hex_digits(data)) is not None:
        if len(digits) == 2 * NUMBER_BYTES:
            raise BadKeyError(
                "64 hex digits are a private key or a truncated public key; "
                "a public key has 66 or 130"
            )
        if len(digits) not in (66, 130):
            raise BadKeyError(_wrong_length(len(digits), "a public key has 66 or 130", 130))
        return uncompressed(binascii.unhexlify(digits))
    if has_point_shape(data):
        return uncompressed(data)

    if _is_dump(data):
        if _dump_field(data, b"priv"):
            raise BadKeyError(_NEED_PUBLIC)
        return uncompressed(_dump_field(data, b"pub") or b"")
    key = _load_der(_der_of(data, "PUBLIC KEY"))
    if not isinstance(key, ec.EllipticCurvePublicKey):
        raise BadKeyError(_NEED_PUBLIC)
    return encode_point(key)


def _hex_digits(data: bytearray) -> bytes | None:
    """Without separators: `xxd -p` breaks its lines at 60 digits, and OpenSSL prints colons."""
    match = _HEX.fullmatch(data)
    return b"".join(match[1].replace(b":", b"").split()) if match else None


def _wrong_length(digits: int, rule: str, longest: int) -> str:
    verdict = "truncated" if digits < longest else "too long"
    return f"the key is {verdict}: it has {digits} hex digits, and {rule}"


def _require_curve(name: str) -> None:
    if name != _CURVE:
        raise BadKeyError(f"the key is on the curve {name}, not {_CURVE}")


def _is_dump(data: bytearray) -> bool:
    """Whether this is `-text` output with no PEM block to prefer."""
    return not _PEM_BEGIN.search(data) and re.match(rb"\s*(Private|Public)-Key:", data) is not None


def _dump_field(data: bytearray, name: bytes) -> bytes | None:
    curve = _DUMP_CURVE.search(data)
    if not curve:
        raise BadKeyError(f"the key is truncated, or not of {_CURVE}: its text names no curve")
    _require_curve(curve[1].decode())
    match = re.search(_DUMP_FIELD % name, data)
    return bytes.fromhex(match[1].replace(b":", b"").decode()) if match else None


def _der_of(data: bytearray, wanted: str) -> bytes:
    """The file itself, or its PEM block whose label ends in `wanted`, whatever surrounds that."""
    blocks = [(begin[1].decode(), begin.end()) for begin in _PEM_BEGIN.finditer(data)]
    if not blocks:
        if data.lstrip().startswith(b"-----"):
            raise BadKeyError("the key is truncated or damaged: its BEGIN line is not whole")
        # No text has the tag of an INTEGER or an OBJECT IDENTIFIER, and every DER key has one.
        if data[0] != _DER_SEQUENCE or not (b"\x02" in data or b"\x06" in data):
            raise BadKeyError(_UNKNOWN_FORMAT)
        return bytes(data)

    # A key of the other kind is taken if there is no better, for the caller to name the mix-up.
    keys = [block for block in blocks if block[0].endswith(wanted)] or [
        block for block in blocks if block[0].endswith(" KEY")
    ]
    if not keys:
        raise BadKeyError(f"the file holds {blocks[0][0]} but no {wanted}")
    if len(keys) > 1:
        raise BadKeyError(f"the file holds {len(keys)} keys; keep the one that is meant")
    label, start = keys[0]
    if label.startswith(("RSA", "DSA", "OPENSSH")):
        raise BadKeyError(f"this is an {label}, not a key of {_CURVE}")
    end = data.find(f"-----END {label}-----".encode(), start)
    if end < 0:
        raise BadKeyError("the key is truncated: its END line is missing")
    if data.find(b"Proc-Type: 4,ENCRYPTED", start, end) >= 0:
        raise BadKeyError(_ENCRYPTED)
    try:
        return base64.b64decode(b"".join(data[start:end].split()), validate=True)
    except binascii.Error:
        raise BadKeyError("the key is truncated or damaged: its base64 is not valid") from None


def _load_der(der: bytes) -> ec.EllipticCurvePrivateKey | ec.EllipticCurvePublicKey:
    key: object
    try:
        try:
            key = serialization.load_der_private_key(der, password=None)
        except ValueError:
            key = serialization.load_der_public_key(der)
    except TypeError:  # How `cryptography` asks for a password.
        raise BadKeyError(_ENCRYPTED) from None
    except (ValueError, InternalError, UnsupportedAlgorithm) as error:
        if _PRIME_FIELD_OID in der:
            reason = _EXPLICIT_CURVE
        elif isinstance(error, UnsupportedAlgorithm):
            reason = f"the key is of another curve or algorithm, not {_CURVE}"
        else:
            reason = "the key is truncated or damaged, or its numbers are not valid for its curve"
        raise BadKeyError(reason) from None

    if not isinstance(key, ec.EllipticCurvePrivateKey | ec.EllipticCurvePublicKey):
        algorithm = re.sub(r"^_|(Private|Public)Key$", "", type(key).__name__)
        raise BadKeyError(f"the key's algorithm is {algorithm}, not ECDSA on {_CURVE}")
    _require_curve(key.curve.name)
    return key
