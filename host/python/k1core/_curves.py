"""The curves that have a core, by each name that they go by."""

import re
from dataclasses import dataclass

from . import _abi
from ._errors import InputError, UnsupportedError


@dataclass(frozen=True)
class Curve:
    name: str
    build: str
    """The value of CORE= that builds its core, and its name after `sim:`."""
    number: _abi.Curve
    openssl_name: str
    sec_name: str
    """In SEC 2, which asn1crypto follows."""
    low_s: bool
    """Whether its core gives the lower of s and n - s."""


SECP256K1 = Curve(
    _abi.SECP256K1_NAME, _abi.SECP256K1_BUILD, _abi.Curve.SECP256K1, "secp256k1", "secp256k1", True
)
P256 = Curve(_abi.P256_NAME, _abi.P256_BUILD, _abi.Curve.P256, "prime256v1", "secp256r1", False)
CURVES = (SECP256K1, P256)
NAMES = " or ".join(curve.name for curve in CURVES)
# How NIST, SEC 2, X9.62 and RFC 5639 name theirs.
_STANDARD = re.compile(
    r"P-(192|224|384|521)|[BK]-(163|233|283|409|571)|sec[pt]\d{3}[kr]\d|prime\d{3}v\d|brainpool\w+"
)


def find(name: str) -> Curve | None:
    """Case and hyphens do not count."""
    wanted = name.lower().replace("-", "")
    for curve in CURVES:
        if wanted in (curve.name.lower().replace("-", ""), curve.openssl_name, curve.sec_name):
            return curve
    return None


def named(name: str) -> Curve:
    if not isinstance(name, str):
        raise TypeError(f"a curve is given by its name: {NAMES}")
    if curve := find(name):
        return curve
    if _STANDARD.fullmatch(name):
        raise UnsupportedError(f"no build of k1core has a core for the curve {name}; use {NAMES}")
    raise InputError(f"there is no curve named {name!r}; use {NAMES}")
