"""OpenSSL as the reference for P-256, with the interface of tests/reference.py."""

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from extracted.curves import P256
from tests.reference import nonce, x_of, y_of

P, N = P256.p, P256.n
CURVE = ec.SECP256R1()


def private_key(d):
    return ec.derive_private_key(d, CURVE)


def public_key(d):
    form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return private_key(d).public_key().public_bytes(*form)


def sign(d, z, entropy=None, earlier=0):
    """r, s and the recovery id. OpenSSL has no way to add entropy, or to pass over a nonce."""
    k = nonce(d, z % N, entropy, earlier)
    point = public_key(k)
    r = x_of(point) % N
    return r, (z + r * d) * pow(k, -1, N) % N, y_of(point) % 2 + 2 * (x_of(point) >= N)


def exchange(d, peer):
    theirs = ec.EllipticCurvePublicKey.from_encoded_point(CURVE, peer)
    return private_key(d).exchange(ec.ECDH(), theirs)
