"""Public keys as SEC 1 octet strings."""

from ._curves import Curve
from ._errors import BadKeyError
from ._libcrypto import PublicKey
from ._secrets import BytesLike

# The first bytes that each length allows (SEC 1, section 2.3.3).
_PREFIXES = {33: (2, 3), 65: (4,)}


def has_point_shape(encoded: bytes | bytearray) -> bool:
    return len(encoded) in _PREFIXES and encoded[0] in _PREFIXES[len(encoded)]


def uncompressed(public_key: BytesLike, curve: Curve) -> bytes:
    """The 65-byte form. A key that already has it is left for the core to check."""
    encoded = bytes(memoryview(public_key))
    if not has_point_shape(encoded):
        raise BadKeyError(
            "a public key is 65 bytes that begin with 04, or 33 that begin with 02 or 03; "
            f"these {len(encoded)} bytes are neither"
        )
    return encoded if encoded[0] == 4 else PublicKey(encoded, curve).point
