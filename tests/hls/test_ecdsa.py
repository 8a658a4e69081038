"""A whole ECDSA signature, with every operation modulo p done by one core over its bus."""

import hashlib
import hmac
from dataclasses import dataclass

from tests import reference
from tests.hls.field_core import KERNEL, STATUS, Driver
from tests.reference import G, N, P, to_bytes, x_of, y_of


@dataclass(frozen=True)
class Element:
    """A number modulo p, whose only arithmetic is the core's."""

    driver: Driver
    value: int

    def _apply(self, operation, other):
        status, value = self.driver.compute(operation, self.value, other)
        assert status == STATUS.OK
        return Element(self.driver, value)

    def __add__(self, other):
        return self._apply(KERNEL.ADD, other.value)

    def __sub__(self, other):
        return self._apply(KERNEL.SUBTRACT, other.value)

    def __mul__(self, other):
        return self._apply(KERNEL.MULTIPLY, other.value)

    def squared(self):
        return self._apply(KERNEL.SQUARE, 0)

    def doubled(self):
        return self + self

    def inverse(self):
        """By Fermat's little theorem."""
        power = self
        for bit in f"{P - 2:b}"[1:]:
            power = power.squared() * self if bit == "1" else power.squared()
        return power


def double(x, y, z):
    """In Jacobian coordinates, where (x, y, z) stands for (x / z^2, y / z^3)."""
    xx, twice_yy = x.squared(), y.squared().doubled()
    slope, scaled_x = xx.doubled() + xx, (x * twice_yy).doubled()
    new_x = slope.squared() - scaled_x.doubled()
    return new_x, slope * (scaled_x - new_x) - twice_yy.squared().doubled(), (y * z).doubled()


def add(x, y, z, affine_x, affine_y):
    """The points are neither equal nor opposite."""
    zz = z.squared()
    run, rise = affine_x * zz - x, affine_y * zz * z - y
    run_squared = run.squared()
    run_cubed, scaled_x = run_squared * run, x * run_squared
    new_x = rise.squared() - run_cubed - scaled_x.doubled()
    return new_x, rise * (scaled_x - new_x) - y * run_cubed, z * run


def times_generator(driver, k):
    """For 0 < k < n. G is added only to 2G, 4G, ..., (n - 3)G, so no case is special."""
    generator = Element(driver, x_of(G)), Element(driver, y_of(G))
    point = *generator, Element(driver, 1)
    for bit in f"{k:b}"[1:]:
        point = add(*double(*point), *generator) if bit == "1" else double(*point)
    x, y, z = point
    inverse = z.inverse()
    inverse_squared = inverse.squared()
    return (x * inverse_squared).value, (y * inverse_squared * inverse).value


def nonce(d, z):
    """The first candidate of RFC 6979, section 3.2."""
    key, value = bytes(32), b"\x01" * 32
    for separator in (b"\x00", b"\x01"):
        key = hmac.digest(key, value + separator + to_bytes(d) + to_bytes(z % N), "sha256")
        value = hmac.digest(key, value, "sha256")
    return int.from_bytes(hmac.digest(key, value, "sha256"))


def test_libsecp256k1_accepts_a_signature_made_on_the_core(field_simulator):
    d, z = pow(3, 1000, N), int.from_bytes(hashlib.sha256(b"under ECDSA").digest())
    k = nonce(d, z)
    x, y = times_generator(field_simulator.driver(), k)
    r = x % N
    s = pow(k, -1, N) * (z + r * d) % N
    s = min(s, N - s)

    assert reference.verify(reference.public_key(d), z, r, s, strict=True)
    assert (r, s) == reference.sign(d, z)[:2]
    assert reference.point(x, y) == reference.public_key(k)
