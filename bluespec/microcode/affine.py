"""Multiples of G, for deriving constants. Coq checks what is made of them."""

from cryptography.hazmat.primitives.asymmetric import ec

from extracted.curves import Curve

_BY_ORDER = {known.group_order: known for known in (ec.SECP256K1(), ec.SECP256R1())}


def public_key(curve: Curve, scalar: int) -> ec.EllipticCurvePublicKey:
    return ec.derive_private_key(scalar % curve.n, _BY_ORDER[curve.n]).public_key()


def times_g(curve: Curve, scalar: int) -> tuple[int, int]:
    point = public_key(curve, scalar).public_numbers()
    return point.x, point.y
