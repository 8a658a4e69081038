"""Multiples of G on y^2 = x^3 + 7, for deriving constants. Coq checks what is made of them."""

from cryptography.hazmat.primitives.asymmetric import ec

from extracted.curve import N


def times_g(scalar: int) -> tuple[int, int]:
    point = ec.derive_private_key(scalar % N, ec.SECP256K1()).public_key().public_numbers()
    return point.x, point.y
