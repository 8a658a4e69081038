"""What each core is asked through its C driver, and the right answers."""

import ctypes
import hashlib
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_size_t, c_void_p, create_string_buffer

import k1core
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed, decode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from k1core import _abi
from k1core._abi import FieldStatus, Status
from k1core._isolated import Batching
from k1core._log import draining

from bluespec.regmap import offered
from board.cores import B233, CALCULATORS, ISOLATED, WIDE, Core
from board.isolated.simulation import Simulation
from extracted.curves import P256, SECP256K1, Curve

OK = Status.OK
P = SECP256K1.p
_WAITS_FOR_A_BATCH = 40
_OPENSSL_CURVES = {SECP256K1: ec.SECP256K1(), P256: ec.SECP256R1()}

# The question, the core's answer and the right one. Each is asked only when the last is taken.
type Answers = Iterator[tuple[str, object, object]]


def _number(label: str) -> int:
    return int.from_bytes(hashlib.sha256(label.encode()).digest())


def _secret(curve: Curve) -> int:
    """Its leading ones select the last entry of the comb's table. Zeros keep it below n."""
    return 0xFFFFFFFF << 224 | _number("secret") >> (32 if curve.is_default else 65)


class _Reference:
    """OpenSSL's answers on one curve. Its multiples of the generator also give BIP-340's."""

    def __init__(self, curve: Curve, secret: int) -> None:
        self.curve, self.secret = curve, secret
        self.point = self.multiple(secret)

    def key(self, secret: int) -> ec.EllipticCurvePrivateKey:
        return ec.derive_private_key(secret % self.curve.n, _OPENSSL_CURVES[self.curve])

    def multiple(self, factor: int) -> bytes:
        public = self.key(factor).public_key()
        return public.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)

    def with_even_y(self, factor: int) -> int:
        return self.curve.n - factor if self.multiple(factor)[-1] % 2 else factor

    def sign(self, digest: bytes) -> bytes:
        scheme = ec.ECDSA(Prehashed(SHA256()), deterministic_signing=True)
        r, s = decode_dss_signature(self.key(self.secret).sign(digest, scheme))
        return r.to_bytes(32) + (min(s, self.curve.n - s) if self.curve.low_s else s).to_bytes(32)

    def sign_schnorr(self, message: bytes, aux: bytes) -> bytes:
        def tagged(tag: str, content: bytes) -> int:
            prefix = hashlib.sha256(f"BIP0340/{tag}".encode()).digest()
            return int.from_bytes(hashlib.sha256(2 * prefix + content).digest())

        n, d, x = self.curve.n, self.with_even_y(self.secret), self.point[1:33]
        masked = (d ^ tagged("aux", aux)).to_bytes(32)
        k = self.with_even_y(tagged("nonce", masked + x + message) % n)
        r = self.multiple(k)[1:33]
        return r + ((k + tagged("challenge", r + x + message) * d) % n).to_bytes(32)


def signing_core(curve: Curve, driver: ctypes.CDLL, transport: c_void_p) -> Answers:
    """The driver's self test, then another key, with OpenSSL's answers."""
    secret = _secret(curve)
    right, digest, length = _Reference(curve, secret), _number("digest").to_bytes(32), c_size_t(32)
    signature, commands = right.sign(digest), {command.name for command in offered(curve)}

    device = create_string_buffer(driver.k1core_device_size())
    key, child, step = ctypes.pointer(_abi.Key()), ctypes.pointer(_abi.Key()), c_char_p()
    status = driver.k1core_init_curve(device, transport, None, _abi.Curve[curve.label.upper()])
    yield "identity", status, OK
    status = driver.k1core_self_test(device, ctypes.byref(step))
    yield "the driver's self test", (status, step.value), (OK, None)
    rights = _abi.EVERY_PERMISSION
    yield "load a key", driver.k1core_load_key(device, key, secret.to_bytes(32), rights), OK

    made = create_string_buffer(_abi.PUBLIC_KEY_BYTES)
    status = driver.k1core_public_key(device, made, key)
    yield "public key", (status, made.raw), (OK, right.point)
    status = driver.k1core_sign(device, made, None, key, digest, length, None)
    yield "sign", (status, made.raw[:64]), (OK, signature)
    for name, signed, verdict in (
        ("verify", digest, OK),
        ("refuse", digest[::-1], Status.NOT_VALID),
    ):
        arguments = right.point, signed, length, signature, c_bool(curve.low_s)
        yield f"{name} a signature", driver.k1core_verify(device, *arguments), verdict
    status = driver.k1core_exchange(device, made, key, right.multiple(_number("peer")))
    shared = right.multiple(secret * _number("peer"))[1:33]
    yield "ECDH", (status, made.raw[:32]), (OK, shared)

    handle, held = create_string_buffer(_abi.HANDLE_BYTES), ctypes.pointer(_abi.Key())
    yield "load a root", driver.k1core_load_root(device, digest, c_bool(True)), OK
    yield "wrap", driver.k1core_wrap_key(device, handle, secret.to_bytes(32), rights), OK
    yield "open a handle", driver.k1core_open_handle(device, held, handle, rights), OK
    status = driver.k1core_public_key(device, made, held)
    yield "the opened key", (status, made.raw), (OK, right.point)

    if "SIGN_SCHNORR" in commands:
        signature = right.sign_schnorr(digest, aux := _number("aux").to_bytes(32))
        status = driver.k1core_sign_schnorr(device, made, key, digest, length, aux)
        yield "sign with Schnorr", (status, made.raw[:64]), (OK, signature)
        status = driver.k1core_verify_schnorr(device, right.point[1:33], digest, length, signature)
        yield "verify with Schnorr", status, OK
    if "TWEAK_X_ONLY" in commands:
        status = driver.k1core_tweak_key(device, child, key, digest, c_bool(True), rights)
        yield "tweak", status, OK
        wanted = right.multiple(right.with_even_y(secret) + _number("digest"))
        status = driver.k1core_public_key(device, made, child)
        yield "the tweaked key", (status, made.raw), (OK, wanted)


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


def _powers(driver: ctypes.CDLL, device: ctypes.Array[ctypes.c_char]) -> Answers:
    for bits in (256, 272):
        modulus = _number("modulus") << bits - 256 | 1
        numbers = _number("base") % modulus, _number("exponent"), modulus
        buffers = [create_string_buffer(x.to_bytes(bits // 8), bits // 8) for x in numbers]
        given = (ctypes.byref(_abi.WideNumber(ctypes.addressof(x), len(x))) for x in buffers)
        power = create_string_buffer(bits // 8)
        status = driver.k1wide_modexp(device, power, c_size_t(len(power)), *given)
        yield f"a power of {bits} bits", (status, int.from_bytes(power.raw)), (OK, pow(*numbers))


def wide_core(core: Core, driver: ctypes.CDLL, transport: c_void_p) -> Answers:
    """The powers come first, since they are far shorter than the self test. B-233 has none."""
    device, step = create_string_buffer(driver.k1core_device_size()), c_char_p()
    status = driver.k1core_init_curve(device, transport, None, _abi.Curve[core.name.upper()])
    yield "identity", status, OK
    if core is WIDE:
        yield from _powers(driver, device)
    status = driver.k1wide_self_test(device, ctypes.byref(step))
    yield "the driver's self test", (status, step.value), (OK, None)


def isolated_signer(driver: ctypes.CDLL, board: int) -> Answers:
    """Its frame ends inside its second block."""
    secret, frame = _secret(SECP256K1), _number("frame").to_bytes(32) * 3
    try:
        simulation = Simulation(driver, board)
        mailbox = simulation.mailbox
        point = mailbox.provision(bytearray(secret.to_bytes(32)), Batching(frames=1))
        yield "self test and public key", point, _Reference(SECP256K1, secret).point
        mailbox.acknowledge(0)
        simulation.send(frame)
        is_posted = any(simulation.wait() for _ in range(_WAITS_FOR_A_BATCH))
        oldest = mailbox.oldest()
        hashes = oldest and [x.sha256 for x in draining.decoded(oldest[1]).frames]
        yield "a signed frame", (is_posted, hashes), (True, [hashlib.sha256(frame).digest()])
    except k1core.Error as error:
        yield "the firmware", str(error), "no error"


def questions(core: Core, driver: ctypes.CDLL, board: int, address: int) -> Answers:
    if core is ISOLATED:
        return isolated_signer(driver, board)
    transport = c_void_p(driver.k1board_sim_transport(board, address))
    if core in CALCULATORS:
        return field_core(driver, transport)
    if core in (WIDE, B233):
        return wide_core(core, driver, transport)
    return signing_core(core.curve, driver, transport)
