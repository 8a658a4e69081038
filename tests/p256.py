"""OpenSSL as the reference for P-256, with the interface of tests/reference.py."""

import hashlib
import hmac

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from extracted.curves import P256
from tests.reference import to_bytes, x_of, y_of

P, N = P256.p, P256.n
CURVE = ec.SECP256R1()


def private_key(d):
    return ec.derive_private_key(d, CURVE)


def public_key(d):
    form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return private_key(d).public_key().public_bytes(*form)


def _nonce(d, z, entropy):
    """RFC 6979's first candidate. OpenSSL has no way to add the entropy of section 3.6."""
    seed = to_bytes(d) + to_bytes(z % N) + (entropy or b"")
    k, v = bytes(32), b"\1" * 32
    for separator in (b"\0", b"\1"):
        k = hmac.digest(k, v + separator + seed, hashlib.sha256)
        v = hmac.digest(k, v, hashlib.sha256)
    return int.from_bytes(hmac.digest(k, v, hashlib.sha256))


def sign(d, z, entropy=None):
    """r, s and the recovery id."""
    k = _nonce(d, z, entropy)
    point = public_key(k)
    r = x_of(point) % N
    return r, (z + r * d) * pow(k, -1, N) % N, y_of(point) % 2 + 2 * (x_of(point) >= N)


def exchange(d, peer):
    theirs = ec.EllipticCurvePublicKey.from_encoded_point(CURVE, peer)
    return private_key(d).exchange(ec.ECDH(), theirs)
