"""The routines for keys, ECDSA and ECDH. Section numbers are those of SEC 1, version 2."""

from types import ModuleType

from bluespec.microcode import plain_windows, points, split_windows
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number
from bluespec.microcode.inversion import field_inverse, scalar_inverse, to_montgomery
from bluespec.microcode.isa import RECOVERY_ID, SLOT_KEY, Opcode
from bluespec.microcode.points import Affine, Point, scales
from bluespec.microcode.rfc6979 import nonce_candidate
from bluespec.microcode.wiping import wipe_upper
from extracted.curves import Curve
from extracted.kernels.operations import fn_mul


def windows_of(curve: Curve) -> ModuleType:
    """Both have `tabulate`, `start`, `start_comb`, REST and REST_WITH_COMB."""
    return split_windows if curve.endomorphism else plain_windows


def slot_key(block: Block) -> Number:
    return block.emit(Opcode.INPUT, immediate=SLOT_KEY)


def reduced(value: Number) -> Number:
    """Any 256-bit value modulo n."""
    return value.block.fn_add(value, 0)


def _is_scalar(value: Number) -> Number:
    return value.block.less(0, value) & value.block.less(value, value.block.curve.n)


def affine(point: Point) -> Affine:
    """Back on the curve's own equation."""
    curve, z_inverse = point.z.block.curve, field_inverse(point.z)
    x_stretch, y_stretch = (pow(scale, -1, curve.p) for scale in scales(curve))
    return Affine(point.x * x_stretch * z_inverse, point.y * y_stretch * z_inverse)


def _affine_sum(block: Block) -> Affine:
    """The wait for the inverse leaves time to wipe."""
    wipe_upper(block)
    return affine(var.point(block, var.SUM))


def check_key(block: Block) -> None:
    block.require(_is_scalar(block.operand("KEY")), "BAD_KEY")


def tabulate_point(block: Block) -> None:
    """3.2.2.1. A bad point gives way to G, so that no key ever meets a point off the curve."""
    x, y = block.operand("POINT_X"), block.operand("POINT_Y")
    curve = block.curve
    in_range = block.less(x, curve.p) & block.less(y, curve.p)
    valid = in_range & block.equal(y * y, points.right_side(x))
    block.require(valid, "BAD_POINT")
    coordinates = zip((x, y), curve.generator, scales(curve), strict=True)
    base = (valid.choose(given * by, of_g * by % curve.p) for given, of_g, by in coordinates)
    windows_of(curve).tabulate(Affine(*base))


def start_public_key(block: Block) -> None:
    block[var.G_SCALAR] = slot_key(block)


def finish_public_key(block: Block) -> None:
    for result, coordinate in enumerate(_affine_sum(block)):
        block.output(result, coordinate)


def start_exchange(block: Block) -> None:
    windows_of(block.curve).start(slot_key(block))


def finish_exchange(block: Block) -> None:
    """3.3.1. The group has prime order and 0 < key < n, so the product is never infinity."""
    block.output(0, _affine_sum(block)[0])


def _derive(block: Block, *extra: str, second: bool = False) -> None:
    """The nonce's inverse is ready by the time that its multiple of G is."""
    seed = [slot_key(block), reduced(block.operand("DIGEST")), *map(block.operand, extra)]
    nonce = nonce_candidate(block, seed, second=second)
    block.require(_is_scalar(nonce), "BAD_NONCE")
    block[var.G_SCALAR] = scalar = reduced(nonce)
    block.start_inverter(Opcode.FN_INVERT, scalar)


def derive_nonce(block: Block) -> None:
    _derive(block)


def derive_nonce_with_entropy(block: Block) -> None:
    _derive(block, "ENTROPY")


def derive_second_nonce(block: Block) -> None:
    _derive(block, second=True)


def derive_second_nonce_with_entropy(block: Block) -> None:
    _derive(block, "ENTROPY", second=True)


def finish_signature(block: Block) -> None:
    """4.1.3 as s = z / k + r (d / k), whose quotients need not wait for r.

    Negating s, to make it low, stands for negating the nonce, which flips y's parity.
    """
    nonce_inverse = to_montgomery(scalar_inverse(block))
    digest_part = fn_mul(block, reduced(block.operand("DIGEST")), nonce_inverse)
    key_part = fn_mul(block, to_montgomery(slot_key(block)), nonce_inverse)
    x, y = _affine_sum(block)
    r = reduced(x)
    s = block.fn_add(digest_part, fn_mul(block, r, key_part))
    block.require(block.less(0, r) & block.less(0, s), "BAD_NONCE")

    n = block.curve.n
    is_high = block.less(n // 2, s)
    block.output(0, r)
    block.output(1, is_high.choose(block.fn_sub(0, s), s) if block.curve.low_s else s)
    parity = (y ^ is_high if block.curve.low_s else y) & 1
    block.output(RECOVERY_ID, parity ^ (~block.less(x, n) & 2))


def invert_s(block: Block) -> None:
    """The inverse is ready by the time that the key's multiples are."""
    block.start_inverter(Opcode.FN_INVERT, reduced(block.operand("SIGNATURE_S")))


def check_low_s(block: Block) -> None:
    block.require(block.less(block.operand("SIGNATURE_S"), block.curve.n // 2 + 1), "NOT_VALID")


def start_verification(block: Block) -> None:
    """4.1.4: u1 = z / s multiplies G, and u2 = r / s the public key."""
    z, r, s = map(block.operand, ("DIGEST", "SIGNATURE_R", "SIGNATURE_S"))
    block.require(_is_scalar(r) & _is_scalar(s), "NOT_VALID")
    s_inverse = scalar_inverse(block)
    u1, u2 = (fn_mul(block, to_montgomery(reduced(x)), s_inverse) for x in (z, r))
    windows_of(block.curve).start(u2)
    windows_of(block.curve).start_comb(u1)


def finish_verification(block: Block) -> None:
    """x mod n = r, with no inversion: x is r, or r + n if that is below p."""
    wipe_upper(block)
    total = points.add_soon(var.point(block, var.SUM), var.point(block, var.COMB_SUM))
    r = reduced(block.operand("SIGNATURE_R"))
    p, n, (x_scale, _) = block.curve.p, block.curve.n, scales(block.curve)
    is_r, is_r_plus_n = (block.equal(total.x, x * x_scale * total.z) for x in (r, r + n))
    matches = is_r | (block.less(r, p - n) & is_r_plus_n)
    block.require(block.less(0, total.z) & matches, "NOT_VALID")
