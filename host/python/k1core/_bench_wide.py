"""The operations of the wide core and the B-233 core, measured as `_bench` measures the others'."""

import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from . import _catalogue, _keyder
from ._bench import DIGEST, Figures, Meter, accepted
from ._core import Core
from ._libcrypto import rsa
from ._libcrypto.curves import domain

MODEXP_BITS = (1024,)
RSA_BITS = (2048,)
CURVES = ("brainpoolP256r1", "P-384", "P-521")

# What runs an operation once under a meter, and gives a result to compare.
_Round = Callable[[Meter], object]


class Operation(NamedTuple):
    command: str
    subject: int | str
    """The modulus's bits, or the curve's name."""
    checked: bool = False


def operations(curves: Sequence[str] = CURVES) -> dict[str, Operation]:
    """By the names of the report's rows. The core checks every private operation of RSA."""
    listed = {f"modexp_{bits}": Operation("MODEXP", bits) for bits in MODEXP_BITS}
    for bits in RSA_BITS:
        listed[f"rsa_{bits}_sign"] = Operation("RSA_PRIVATE", bits, checked=True)
        listed[f"rsa_{bits}_verify"] = Operation("MODEXP", bits)
    return listed | curve_operations(curves)


def curve_operations(curves: Sequence[str]) -> dict[str, Operation]:
    """The last of those rows, and all that the B-233 core has."""
    listed: dict[str, Operation] = {}
    for curve in curves:
        label = curve.lower().replace("-", "")
        listed |= {
            f"{label}_public_key": Operation("CURVE_PUBLIC_KEY", curve),
            f"{label}_sign": Operation("CURVE_SIGN", curve),
            f"{label}_checked_sign": Operation("CURVE_SIGN", curve, checked=True),
            f"{label}_verify": Operation("CURVE_VERIFY", curve),
            f"{label}_ecdh": Operation("CURVE_EXCHANGE", curve),
        }
    return listed


def _number(label: bytes, bits: int) -> int:
    """An odd one of exactly so many bits."""
    drawn = int.from_bytes(hashlib.shake_128(label).digest(bits // 8 + 1), "big")
    return drawn % (1 << bits) | 1 << bits - 1 | 1


def _modexp(core: Core, bits: int) -> Iterator[_Round]:
    numbers = _number(b"base", bits - 1), _number(b"exponent", bits), _number(b"modulus", bits)
    yield lambda meter: meter.run(lambda: core.modexp(*numbers))


def _rsa(core: Core, bits: int) -> Iterator[_Round]:
    with _keyder.new_rsa_key(rsa.new_key_der(bits)) as secret, core.load_rsa_key(secret) as key:
        sign = functools.partial(key.sign, DIGEST)
        yield lambda meter: meter.run(sign)
        verify = functools.partial(core.verify_rsa, key.public_key, DIGEST, sign())
    yield lambda meter: accepted(meter, verify)


def _curve(core: Core, curve: str) -> Iterator[_Round]:
    numbers = domain(_catalogue.find(curve))
    secret = _number(b"key", numbers.order.bit_length() - 1).to_bytes(numbers.scalar_bytes, "big")
    with core.load_key(secret, curve=curve, checked=False) as key:
        point, signature = key.public_key, key.sign(DIGEST)
        yield lambda meter: meter.run(lambda: key.public_key)
        yield lambda meter: meter.run(lambda: key.sign(DIGEST))
    with core.load_key(secret, curve=curve) as key:
        yield lambda meter: meter.run(lambda: key.sign(DIGEST))
        yield lambda meter: accepted(
            meter, lambda: core.verify(point, DIGEST, signature, curve=curve)
        )
        yield lambda meter: meter.run(lambda: key.exchange(point))


def _rounds_without_curve(core: Core) -> Iterator[_Round]:
    """In the order of `operations`. Each is used up before the next, so one slot is enough."""
    for bits in MODEXP_BITS:
        yield from _modexp(core, bits)
    for bits in RSA_BITS:
        yield from _rsa(core, bits)


def _measure(
    core: Core, seconds: float, names: Iterable[str], rounds: Iterator[_Round]
) -> dict[str, Figures]:
    return {
        name: Meter(core).repeat(name, run, seconds, [])
        for name, run in zip(names, rounds, strict=True)
    }


def measure_curves(core: Core, seconds: float, curves: Sequence[str]) -> dict[str, Figures]:
    """Repeats each of `curve_operations` for `seconds`, and at least once."""
    measured: dict[str, Figures] = {}
    for name in curves:
        measured |= _measure(core, seconds, curve_operations([name]), _curve(core, name))
    return measured


def measure(core: Core, seconds: float, curves: Sequence[str] = CURVES) -> dict[str, Figures]:
    """The same for the wide core's `operations`. `curves` have no other core."""
    measured = _measure(core, seconds, operations([]), _rounds_without_curve(core))
    return measured | measure_curves(core, seconds, curves)
