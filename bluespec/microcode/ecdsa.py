"""The routines for keys, ECDSA and ECDH. Section numbers are those of SEC 1, version 2."""

from collections.abc import Iterable
from types import ModuleType

from bluespec.microcode import plain_windows, points, split_windows
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand
from bluespec.microcode.inversion import field_inverse, scalar_inverse, to_montgomery
from bluespec.microcode.isa import SLOT_KEY, Opcode
from bluespec.microcode.points import Affine, Point, scales
from bluespec.microcode.rfc6979 import nonce_candidate
from bluespec.microcode.wiping import spare_upper, wipe_upper
from extracted.curves import Curve
from extracted.kernels.operations import fn_mul


def windows_of(curve: Curve) -> ModuleType:
    """Both have `tabulate`, `start`, `start_with_comb`, `sum_so_far`, REST and REST_WITH_COMB."""
    return split_windows if curve.endomorphism else plain_windows


def slot_key(block: Block) -> Number:
    return block.emit(Opcode.INPUT, immediate=SLOT_KEY)


def output(block: Block, results: Iterable[Operand]) -> None:
    for number, result in enumerate(results):
        block.output(number, result)


def reduced(value: Number) -> Number:
    """Any 256-bit value modulo n."""
    return value.block.fn_add(value, 0)


def is_scalar(value: Number) -> Number:
    return value.block.less(0, value) & value.block.less(value, value.block.curve.n)


def divided(point: Point, z_inverse: Number) -> Affine:
    """Back on the curve's own equation."""
    curve = point.z.block.curve
    x_stretch, y_stretch = (pow(scale, -1, curve.p) for scale in scales(curve))
    return Affine(point.x * x_stretch * z_inverse, point.y * y_stretch * z_inverse)


def affine(point: Point) -> Affine:
    point.z.block.start_inverter(Opcode.FP_INVERT, point.z)
    return divided(point, field_inverse(point.z.block))


def _affine_sum(block: Block) -> Affine:
    """The wait for the inverse leaves time to wipe."""
    wipe_upper(block)
    return affine(var.point(block, var.SUM))


def normalise(block: Block) -> None:
    var.assign(block, var.SUM[:2], _affine_sum(block))


def normalised(block: Block) -> Affine:
    """For a routine that follows `normalise`."""
    spare_upper(block)
    return Affine(block[var.SUM[0]], block[var.SUM[1]])


def check_key(block: Block) -> None:
    block.require(is_scalar(block.operand("KEY")), "BAD_KEY")


def tabulate_point(block: Block) -> None:
    """3.2.2.1. A bad point gives way to G, so that no key ever meets a point off the curve.

    Each coordinate has a condition of its own, so that no one fault can put G in its place.
    """
    curve, x, y = block.curve, block.operand("POINT_X"), block.operand("POINT_Y")
    sides = y * y, points.right_side(x)
    valid = [block.less(x, curve.p) & block.less(y, curve.p) & block.equal(*sides) for _ in "xy"]
    block.require(valid[0], "BAD_POINT")
    coordinates = zip(valid, (x, y), curve.generator, scales(curve), strict=True)
    base = (ok.choose(given * by, of_g * by % curve.p) for ok, given, of_g, by in coordinates)
    windows_of(curve).tabulate(Affine(*base))


def take_key(block: Block) -> None:
    block[var.G_SCALAR] = slot_key(block)


def finish_public_key(block: Block) -> None:
    output(block, normalised(block))


def take_key_twice(block: Block) -> None:
    var.assign(block, var.G_SCALARS, [slot_key(block) for _ in var.G_SCALARS])


def start_windows(block: Block) -> None:
    windows_of(block.curve).start([block[x] for x in var.G_SCALARS])


def finish_windows(block: Block) -> None:
    var.assign(block, var.SUM, windows_of(block.curve).sum_so_far(block))


def both_sums(block: Block) -> Point:
    """That of the windows plus that of the comb."""
    return points.add_soon(
        windows_of(block.curve).sum_so_far(block), var.point(block, var.COMB_SUM)
    )


def finish_exchange(block: Block) -> None:
    """3.3.1. The group has prime order and 0 < key < n, so the product is never infinity."""
    output(block, [normalised(block).x])


def nonce_seed(block: Block, *extra: str) -> list[Number]:
    return [slot_key(block), reduced(block.operand("DIGEST")), *map(block.operand, extra)]


def take_nonce(candidate: Number) -> Number:
    candidate.block.require(is_scalar(candidate), "BAD_NONCE")
    candidate.block[var.G_SCALAR] = nonce = reduced(candidate)
    return nonce


def _derive(block: Block, *extra: str, second: bool = False) -> None:
    """The nonce's inverse is ready by the time that its multiple of G is."""
    candidate = nonce_candidate(block, nonce_seed(block, *extra), second=second)
    block.start_inverter(Opcode.FN_INVERT, take_nonce(candidate))


def derive_nonce(block: Block) -> None:
    _derive(block)


def derive_nonce_with_entropy(block: Block) -> None:
    _derive(block, "ENTROPY")


def derive_second_nonce(block: Block) -> None:
    _derive(block, second=True)


def derive_second_nonce_with_entropy(block: Block) -> None:
    _derive(block, "ENTROPY", second=True)


def signature(nonce_inverse: Number, point: Affine) -> list[Number]:
    """4.1.3 as s = z / k + r (d / k), whose quotients need not wait for r. 1 / k comes in
    Montgomery's form. The results are r, s and the recovery id.

    Negating s, to make it low, stands for negating the nonce, which flips y's parity.
    """
    block, (x, y) = nonce_inverse.block, point
    digest_part = fn_mul(block, reduced(block.operand("DIGEST")), nonce_inverse)
    key_part = fn_mul(block, to_montgomery(slot_key(block)), nonce_inverse)
    r = reduced(x)
    s = block.fn_add(digest_part, fn_mul(block, r, key_part))
    block.require(block.less(0, r) & block.less(0, s), "BAD_NONCE")

    if block.curve.low_s:
        is_high = block.less(block.curve.n // 2, s)
        s, y = is_high.choose(block.fn_sub(0, s), s), y ^ is_high
    return [r, s, (y & 1) ^ (~block.less(x, block.curve.n) & 2)]


def finish_signature(block: Block) -> None:
    output(block, signature(to_montgomery(scalar_inverse(block)), _affine_sum(block)))


def invert_s(block: Block) -> None:
    """The inverse is ready by the time that the key's multiples are."""
    block.start_inverter(Opcode.FN_INVERT, reduced(block.operand("SIGNATURE_S")))


def check_low_s(block: Block) -> None:
    block.require(block.less(block.operand("SIGNATURE_S"), block.curve.n // 2 + 1), "NOT_VALID")


def start_verification(block: Block) -> None:
    """4.1.4: u1 = z / s multiplies G, and u2 = r / s the public key."""
    z, r, s = map(block.operand, ("DIGEST", "SIGNATURE_R", "SIGNATURE_S"))
    block.require(is_scalar(r) & is_scalar(s), "NOT_VALID")
    s_inverse = scalar_inverse(block)
    u1, u2 = (fn_mul(block, to_montgomery(reduced(x)), s_inverse) for x in (z, r))
    windows_of(block.curve).start_with_comb(u2, u1)


def finish_verification(block: Block) -> None:
    """x mod n = r, with no inversion: x is r, or r + n if that is below p."""
    wipe_upper(block)
    total = both_sums(block)
    r = reduced(block.operand("SIGNATURE_R"))
    p, n, (x_scale, _) = block.curve.p, block.curve.n, scales(block.curve)
    is_r, is_r_plus_n = (block.equal(total.x, x * x_scale * total.z) for x in (r, r + n))
    matches = is_r | (block.less(r, p - n) & is_r_plus_n)
    block.require(block.less(0, total.z) & matches, "NOT_VALID")
