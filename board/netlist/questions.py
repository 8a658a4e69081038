"""What each core is asked through its C driver, and the right answers."""

import ctypes
import hashlib
from collections.abc import Callable, Iterator
from ctypes import c_bool, c_char_p, c_size_t, c_void_p, create_string_buffer

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed, decode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from k1core import _abi
from k1core._abi import FieldStatus, Status

from extracted.curve import N, P

OK = Status.OK

# The question, the core's answer and the right one. Each is asked only when the last is taken.
type Answers = Iterator[tuple[str, object, object]]


def _number(label: str) -> int:
    return int.from_bytes(hashlib.sha256(label.encode()).digest())


def _point(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def signing_core(driver: ctypes.CDLL, transport: c_void_p) -> Answers:
    """The driver's self test, then another key, with OpenSSL's answers."""
    # Its leading ones select the last entry of the comb's table.
    secret = 0xFFFFFFFF << 224 | _number("secret") >> 32
    ours, peer = (ec.derive_private_key(d, ec.SECP256K1()) for d in (secret, _number("peer")))
    digest = _number("digest").to_bytes(32)
    scheme = ec.ECDSA(Prehashed(SHA256()), deterministic_signing=True)
    r, s = decode_dss_signature(ours.sign(digest, scheme))
    signature = r.to_bytes(32) + min(s, N - s).to_bytes(32)

    device = create_string_buffer(driver.k1core_device_size())
    key, step = ctypes.pointer(_abi.Key()), c_char_p()
    yield "identity", driver.k1core_init(device, transport), OK
    status = driver.k1core_self_test(device, ctypes.byref(step))
    yield "the driver's self test", (status, step.value), (OK, None)
    status = driver.k1core_load_key(
        device, key, secret.to_bytes(32), _abi.MAY_SIGN | _abi.MAY_EXCHANGE
    )
    yield "load a key", status, OK

    made = create_string_buffer(_abi.PUBLIC_KEY_BYTES)
    status = driver.k1core_public_key(device, made, key)
    yield "public key", (status, made.raw), (OK, _point(ours))
    status = driver.k1core_sign(device, made, None, key, digest, c_size_t(32), None)
    yield "sign", (status, made.raw[:64]), (OK, signature)
    for name, signed, verdict in (
        ("verify", digest, OK),
        ("refuse", digest[::-1], Status.NOT_VALID),
    ):
        arguments = _point(ours), signed, c_size_t(32), signature, c_bool(True)
        yield f"{name} a signature", driver.k1core_verify(device, *arguments), verdict
    status = driver.k1core_exchange(device, made, key, _point(peer))
    yield "ECDH", (status, made.raw[:32]), (OK, ours.exchange(ec.ECDH(), peer.public_key()))


def field_core(driver: ctypes.CDLL, transport: c_void_p) -> Answers:
    """Each operation and each error, with the answers of Python's integers."""
    device = ctypes.pointer(_abi.FieldDevice())
    yield "identity", driver.k1field_init(device, transport), OK

    def compute(operation: int, a: int, b: int) -> tuple[int, int]:
        result = create_string_buffer(_abi.NUMBER_BYTES)
        operands = (number.to_bytes(32, "little") for number in (a, b))
        status = driver.k1field_compute(device, result, operation, *operands)
        return status, int.from_bytes(result.raw, "little")

    bad_operand, bad_operation = FieldStatus.ERROR_BAD_OPERAND, FieldStatus.ERROR_BAD_OPERATION
    yield "refuse a = p", compute(_abi.FIELD_ADD, P, 1), (bad_operand, 0)
    yield "refuse b = 2^256 - 1", compute(_abi.FIELD_MULTIPLY, 1, 2**256 - 1), (bad_operand, 0)
    yield "refuse an unknown operation", compute(_abi.FIELD_SUBTRACT + 1, 1, 1), (bad_operation, 0)
    pairs = [(0, 0), (0, 1), (P - 1, 2), (P - 1, P - 1)]
    pairs += [(_number(f"a{index}") % P, _number(f"b{index}") % P) for index in range(12)]
    for index, (a, b) in enumerate(pairs):
        yield f"multiply, pair {index}", compute(_abi.FIELD_MULTIPLY, a, b), (OK, a * b % P)
        yield f"square, pair {index}", compute(_abi.FIELD_SQUARE, a, b), (OK, a * a % P)
        yield f"add, pair {index}", compute(_abi.FIELD_ADD, a, b), (OK, (a + b) % P)
        yield f"subtract, pair {index}", compute(_abi.FIELD_SUBTRACT, a, b), (OK, (a - b) % P)


# By the module that the driver talks to.
QUESTIONS: dict[str, Callable[[ctypes.CDLL, c_void_p], Answers]] = {
    "mkK1Core": signing_core,
    "k1_field_axi": field_core,
}
