"""The driver's calls for a curve, on a signing core or on one with the wide interface.

A call is the name of a function and its arguments, for `Connection.call`.
"""

import ctypes
import dataclasses
from typing import Any

from . import _abi, _driver
from ._abi import NUMBER_BYTES
from ._curves import B233, WIDE_BUILDS, Curve
from ._driver import check, public_number, wide_number
from ._libcrypto.curves import domain
from ._secrets import Buffer

Call = tuple[Any, ...]
RecoveryId = ctypes.c_uint8 | None


class OwnCore:
    """One of these serves one key, or a verification."""

    coordinate_bytes = scalar_bytes = NUMBER_BYTES

    def __init__(self) -> None:
        self.handle = _abi.Key()

    def load(self, secret: Buffer, permissions: int) -> Call:
        return "k1core_load_key", self.handle, secret, permissions

    def public_key(self, point: Buffer) -> Call:
        return "k1core_public_key", point, self.handle

    def sign(
        self, pair: Buffer, recovery_id: RecoveryId, digest: bytes, entropy: Buffer | None
    ) -> Call:
        return (
            "k1core_sign",
            pair,
            recovery_id,
            self.handle,
            fit_digest(digest),
            NUMBER_BYTES,
            entropy,
        )

    def verify(self, point: bytes, digest: bytes, pair: bytes, strict: bool) -> Call:
        return "k1core_verify", point, fit_digest(digest), NUMBER_BYTES, pair, strict

    def exchange(self, shared: Buffer, peer: bytes) -> Call:
        return "k1core_exchange", shared, self.handle, peer


class WideCore:
    """The same. This core knows nothing of a low s, which is left to the caller."""

    def __init__(self, curve: Curve) -> None:
        numbers = domain(curve)
        self.coordinate_bytes, self.scalar_bytes = numbers.coordinate_bytes, numbers.scalar_bytes
        if curve == B233:  # Its core has the numbers built in.
            self._curve = _abi.WideCurve.in_dll(_driver.library(), "k1wide_b233")
        else:
            self._curve = _abi.WideCurve(*map(public_number, dataclasses.astuple(numbers)))
        self._key = _abi.WideKey()
        self.handle: _abi.Key = self._key.handle

    def load(self, secret: Buffer, permissions: int) -> Call:
        permissions &= ~(_abi.MAY_SCHNORR | _abi.MAY_TWEAK)
        return "k1wide_load_curve_key", self._key, self._curve, wide_number(secret), permissions

    def public_key(self, point: Buffer) -> Call:
        return "k1wide_public_key", point, len(point), self._key

    def sign(
        self, pair: Buffer, recovery_id: RecoveryId, digest: bytes, entropy: Buffer | None
    ) -> Call:
        return "k1wide_sign", pair, len(pair), recovery_id, self._key, digest, len(digest), entropy

    def verify(self, point: bytes, digest: bytes, pair: bytes, strict: bool) -> Call:
        return "k1wide_verify", self._curve, point, len(point), digest, len(digest), pair, len(pair)

    def exchange(self, shared: Buffer, peer: bytes) -> Call:
        return "k1wide_exchange", shared, len(shared), self._key, peer, len(peer)


def calls_for(curve: Curve, build: str) -> OwnCore | WideCore:
    return WideCore(curve) if build in WIDE_BUILDS else OwnCore()


def fit_digest(digest: bytes) -> bytes:
    """The 32 bytes that a curve's own core takes."""
    fitted = ctypes.create_string_buffer(NUMBER_BYTES)
    check(_driver.library().k1core_fit_digest(fitted, digest, len(digest)))
    return fitted.raw
