"""The ASN.1 structures that hold keys, in DER or in any other form that BER allows."""

import enum
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from asn1crypto import core, keys, parser, x509

from . import _curves
from ._abi import NUMBER_BYTES
from ._curves import CURVES, NAMES, Curve
from ._errors import ASN1_ERRORS, BadKeyError
from ._libcrypto import PublicKey, decrypt_pkcs8, domain, on_any_curve, public_key_of
from ._secrets import BytesLike, SecretOfFile

DAMAGED = "the key is truncated or damaged"


class _Tag(enum.IntEnum):
    INTEGER = 0x02
    BITS = 0x03
    OCTETS = 0x04
    IDENTIFIER = 0x06
    SEQUENCE = 0x30


@dataclass(frozen=True, repr=False)
class Private:
    secret: SecretOfFile
    curve: Curve


@dataclass(frozen=True)
class Public:
    point: bytes
    curve: Curve


@dataclass(frozen=True, repr=False)
class Encrypted:
    """A key that a passphrase opens. `decrypt` gives None for a wrong one."""

    decrypt: Callable[[BytesLike], bytes | None]


Content = Private | Public | Encrypted


def curve_named(name: str) -> Curve:
    if not (curve := _curves.find(name)):
        raise BadKeyError(f"the key is for another curve: it is on the curve {name}, not {NAMES}")
    return curve


def _spells_out(spelt: Any, curve: Curve) -> bool:
    a, b = (int.from_bytes(spelt["curve"][name], "big") for name in "ab")
    numbers = spelt["field_id"]["parameters"], a, b, spelt["order"], spelt["cofactor"] or 1
    if numbers != (*domain(curve), 1):
        return False
    return PublicKey(spelt["base"], curve).point == public_key_of(b"\1", curve)


def _curve_of_parameters(parameters: Any) -> Curve:
    if parameters.name == "named":
        return curve_named(parameters.native)
    for curve in CURVES:
        if parameters.name == "specified" and _spells_out(parameters.native, curve):
            return curve
    raise BadKeyError(f"the key spells out the parameters of another curve, not {NAMES}")


def _curve_of_algorithm(algorithm: Any) -> Curve:
    if (name := algorithm["algorithm"].native) != "ec":
        shown = name.capitalize() if name.endswith(("25519", "448")) else name.upper()
        raise BadKeyError(f"the key's algorithm is {shown}, not ECDSA on {NAMES}")
    return _curve_of_parameters(algorithm["parameters"])


def _checked(encoded: bytes, curve: Curve | None) -> PublicKey:
    try:
        return PublicKey(encoded, curve) if curve else on_any_curve(encoded)
    except BadKeyError:
        raise BadKeyError(f"{DAMAGED}: its public key is not valid for its curve") from None


def private(
    number: int, curve: Curve, stated_point: bytes | None = None, *, curve_is_stated: bool = True
) -> Private:
    """Damage to a number shows only against the public key that was stored with it."""
    if not 0 < number < domain(curve).order:
        raise BadKeyError("the private key is out of range: it is zero, or not below the order")
    secret = SecretOfFile(number.to_bytes(NUMBER_BYTES, "big"))
    secret.curve, secret.stated_curve = curve.name, curve.name if curve_is_stated else None
    if stated_point is not None and (
        _checked(stated_point, curve).point != public_key_of(secret, curve)
    ):
        raise BadKeyError(f"{DAMAGED}: its two halves do not match")
    return Private(secret, curve)


def _sec1(key: Any, curve: Curve | None) -> Private:
    """`curve` is what the file has said so far."""
    stated_point = key["public_key"].native
    if not isinstance(key["parameters"], core.Void):
        own = _curve_of_parameters(key["parameters"])
        if curve not in (None, own):
            raise BadKeyError(f"{DAMAGED}: it names two curves")
        curve = own
    elif not curve and stated_point is None:
        raise BadKeyError(f"{DAMAGED}: it names no curve")
    curve = curve or _checked(stated_point, None).curve
    return private(key["private_key"].native, curve, stated_point)


def _public(info: Any) -> Public:
    curve = _curve_of_algorithm(info["algorithm"])
    return Public(_checked(info["public_key"].native, curve).point, curve)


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
    curve = None
    for element in _elements(data):
        if element[0] not in (_Tag.SEQUENCE, _Tag.IDENTIFIER):
            return  # The padding of a store or a flash sector
        match element[0] == _Tag.SEQUENCE and _field_tags(element):
            case False | [_Tag.INTEGER, _Tag.SEQUENCE, _Tag.SEQUENCE]:
                curve = _curve_of_parameters(keys.ECDomainParameters.load(element))
            case [_Tag.INTEGER, _Tag.OCTETS, *_]:
                yield _sec1(keys.ECPrivateKey.load(element), curve)
            case [_Tag.INTEGER, _Tag.SEQUENCE, _Tag.OCTETS]:
                info = keys.PrivateKeyInfo.load(element)
                own = _curve_of_algorithm(info["private_key_algorithm"])
                yield _sec1(info["private_key"].parsed, own)
            case [_Tag.SEQUENCE, _Tag.OCTETS]:
                yield Encrypted(partial(decrypt_pkcs8, element))
            case [_Tag.SEQUENCE, _Tag.BITS]:
                yield _public(keys.PublicKeyInfo.load(element))
            case [_Tag.SEQUENCE, _Tag.SEQUENCE, _Tag.BITS]:
                yield _public(x509.Certificate.load(element).public_key)
            case [_Tag.INTEGER, _Tag.INTEGER, _Tag.INTEGER]:
                raise BadKeyError(f"the key's algorithm is RSA or DSA, not ECDSA on {NAMES}")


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


def _algorithm(curve: Curve) -> dict[str, object]:
    return {"algorithm": "ec", "parameters": ("named", curve.sec_name)}


def public_key_info(point: bytes, curve: Curve) -> bytes:
    return bytes(keys.PublicKeyInfo({"algorithm": _algorithm(curve), "public_key": point}).dump())


def private_key_info(secret: bytearray, point: bytes, curve: Curve) -> bytes:
    number = int.from_bytes(secret, "big")
    key = keys.ECPrivateKey({"version": 1, "private_key": number, "public_key": point})
    key.set_key_size(NUMBER_BYTES)
    fields = {"version": 0, "private_key_algorithm": _algorithm(curve), "private_key": key}
    return bytes(keys.PrivateKeyInfo(fields).dump())
