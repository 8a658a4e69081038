"""The ASN.1 structures that hold keys, in DER or in any other form that BER allows."""

import enum
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from asn1crypto import core, keys, parser, x509

from ._abi import NUMBER_BYTES
from ._errors import ASN1_ERRORS, BadKeyError
from ._libcrypto import PublicKey, decrypt_pkcs8, public_key_of
from ._secrets import BytesLike

# SEC 2, section 2.4.1
CURVE = "secp256k1"
PRIME = 2**256 - 2**32 - 977
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
_A, _B = 0, 7
_ALGORITHM = {"algorithm": "ec", "parameters": ("named", CURVE)}

DAMAGED = "the key is truncated or damaged"


class _Tag(enum.IntEnum):
    INTEGER = 0x02
    BITS = 0x03
    OCTETS = 0x04
    IDENTIFIER = 0x06
    SEQUENCE = 0x30


@dataclass(frozen=True, repr=False)
class Private:
    secret: bytearray


@dataclass(frozen=True)
class Public:
    point: bytes


@dataclass(frozen=True, repr=False)
class Encrypted:
    """A key that a passphrase opens. `decrypt` gives None for a wrong one."""

    decrypt: Callable[[BytesLike], bytes | None]


Content = Private | Public | Encrypted


def require_curve(name: str) -> None:
    if name != CURVE:
        raise BadKeyError(f"the key is for another curve: it is on the curve {name}, not {CURVE}")


def _is_ours(domain: Any) -> bool:
    """Whether parameters that are spelt out are those of secp256k1."""
    a, b = (int.from_bytes(domain["curve"][name], "big") for name in "ab")
    numbers = domain["field_id"]["parameters"], a, b, domain["order"], domain["cofactor"] or 1
    if numbers != (PRIME, _A, _B, ORDER, 1):
        return False
    return PublicKey(domain["base"]).point == public_key_of(b"\1")


def _require_parameters(parameters: Any) -> None:
    if parameters.name == "named":
        require_curve(parameters.native)
    elif parameters.name != "specified" or not _is_ours(parameters.native):
        raise BadKeyError(f"the key spells out the parameters of another curve, not {CURVE}")


def _require_algorithm(algorithm: Any) -> None:
    if (name := algorithm["algorithm"].native) != "ec":
        shown = name.capitalize() if name.endswith(("25519", "448")) else name.upper()
        raise BadKeyError(f"the key's algorithm is {shown}, not ECDSA on {CURVE}")
    _require_parameters(algorithm["parameters"])


def _point(encoded: bytes) -> bytes:
    try:
        return PublicKey(encoded).point
    except BadKeyError:
        raise BadKeyError(f"{DAMAGED}: its public key is not valid for its curve") from None


def private(number: int, stated_point: bytes | None = None) -> Private:
    """Damage to a number shows only against the public key that was stored with it."""
    if not 0 < number < ORDER:
        raise BadKeyError("the private key is out of range: it is zero, or not below the order")
    secret = bytearray(number.to_bytes(NUMBER_BYTES, "big"))
    if stated_point is not None and _point(stated_point) != public_key_of(secret):
        raise BadKeyError(f"{DAMAGED}: its two halves do not match")
    return Private(secret)


def _sec1(key: Any, *, curve_is_known: bool) -> Private:
    stated_point = key["public_key"].native
    if not isinstance(key["parameters"], core.Void):
        _require_parameters(key["parameters"])
    elif not curve_is_known and stated_point is None:
        raise BadKeyError(f"{DAMAGED}: it names no curve")
    return private(key["private_key"].native, stated_point)


def _public(info: Any) -> Public:
    _require_algorithm(info["algorithm"])
    return Public(_point(info["public_key"].native))


def _elements(data: bytes) -> Iterator[bytes]:
    """Each whole element, up to whatever is none."""
    while data:
        try:
            length = parser.peek(data)
        except ASN1_ERRORS:
            return
        yield data[:length]
        data = data[length:]


def _field_tags(element: bytes) -> list[int]:
    _, _, _, _, content, _ = parser.parse(element)
    return [field[0] for field in itertools.islice(_elements(content), 3)]


def _contents(data: bytes) -> Iterator[Content]:
    """DER has no labels, but no two of these structures begin with the same types."""
    curve_is_known = False
    for element in _elements(data):
        if element[0] not in (_Tag.SEQUENCE, _Tag.IDENTIFIER):
            return  # The padding of a store or a flash sector
        match element[0] == _Tag.SEQUENCE and _field_tags(element):
            case False | [_Tag.INTEGER, _Tag.SEQUENCE, _Tag.SEQUENCE]:
                _require_parameters(keys.ECDomainParameters.load(element))
                curve_is_known = True
            case [_Tag.INTEGER, _Tag.OCTETS, *_]:
                yield _sec1(keys.ECPrivateKey.load(element), curve_is_known=curve_is_known)
            case [_Tag.INTEGER, _Tag.SEQUENCE, _Tag.OCTETS]:
                info = keys.PrivateKeyInfo.load(element)
                _require_algorithm(info["private_key_algorithm"])
                yield _sec1(info["private_key"].parsed, curve_is_known=True)
            case [_Tag.SEQUENCE, _Tag.OCTETS]:
                yield Encrypted(partial(decrypt_pkcs8, element))
            case [_Tag.SEQUENCE, _Tag.BITS]:
                yield _public(keys.PublicKeyInfo.load(element))
            case [_Tag.SEQUENCE, _Tag.SEQUENCE, _Tag.BITS]:
                yield _public(x509.Certificate.load(element).public_key)
            case [_Tag.INTEGER, _Tag.INTEGER, _Tag.INTEGER]:
                raise BadKeyError(f"the key's algorithm is RSA or DSA, not ECDSA on {CURVE}")


def read(data: bytes) -> list[Content]:
    """The keys in `data`, where a curve's parameters may come first."""
    try:
        return list(_contents(data))
    except BadKeyError:
        raise
    except ASN1_ERRORS:
        raise BadKeyError(DAMAGED) from None


def end_entities(certificates: list[bytes]) -> list[bytes]:
    """Those of a chain that have issued none of the others."""
    try:
        loaded = map(x509.Certificate.load, certificates)
        names = [(each.subject.dump(), each.issuer.dump()) for each in loaded]
    except ASN1_ERRORS:
        raise BadKeyError("a certificate is truncated or damaged") from None
    issuers = {issuer for subject, issuer in names if subject != issuer}
    pairs = zip(certificates, names, strict=True)
    return list(dict.fromkeys(der for der, (subject, _) in pairs if subject not in issuers))


def public_key_info(point: bytes) -> bytes:
    return bytes(keys.PublicKeyInfo({"algorithm": _ALGORITHM, "public_key": point}).dump())


def private_key_info(secret: bytearray, point: bytes) -> bytes:
    number = int.from_bytes(secret, "big")
    key = keys.ECPrivateKey({"version": 1, "private_key": number, "public_key": point})
    key.set_key_size(NUMBER_BYTES)
    fields = {"version": 0, "private_key_algorithm": _ALGORITHM, "private_key": key}
    return bytes(keys.PrivateKeyInfo(fields).dump())
