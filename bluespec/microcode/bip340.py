"""The routines for BIP-340's Schnorr signatures, and for the tweaks of BIP-32 and BIP-341."""

import hashlib
import re
from collections.abc import Sequence

from bluespec.microcode import points, split_windows
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Operand
from bluespec.microcode.comb import times_generator
from bluespec.microcode.ecdsa import affine, both_sums, normalised, output, reduced, slot_key
from bluespec.microcode.inversion import to_montgomery
from bluespec.microcode.points import Affine
from bluespec.microcode.rfc6979 import padded
from bluespec.microcode.sha256 import INITIAL_STATE, compress
from bluespec.microcode.wiping import wipe_upper
from extracted.kernels.operations import fn_mul


def _tagged_hash(tag: str, words: Sequence[Number]) -> Number:
    block = words[0].block
    digest = int.from_bytes(hashlib.sha256(f"BIP0340/{tag}".encode()).digest())
    return block.compress(compress(INITIAL_STATE, digest, digest), padded(words, None))


def _challenge(r: Number, public_x: Number) -> Number:
    return reduced(_tagged_hash("challenge", [r, public_x, r.block.operand("DIGEST")]))


def _is_even(y: Number) -> Number:
    return y.block.less(y & 1, 1)


def with_even_y(scalar: Number, point: Affine) -> Number:
    """Of a scalar whose multiple of G is the point, and its negation: the one with an even y."""
    return _is_even(point.y).choose(scalar, scalar.block.fn_sub(0, scalar))


def schnorr_nonce(public_key: Affine) -> tuple[Number, Number, Number]:
    """With the key that signs, and its x."""
    block = public_key.x.block
    key = with_even_y(slot_key(block), public_key)
    masked = key ^ _tagged_hash("aux", [block.operand("ENTROPY")])
    nonce = reduced(_tagged_hash("nonce", [masked, public_key.x, block.operand("DIGEST")]))
    block.require(block.less(0, nonce), "BAD_NONCE")
    return nonce, key, public_key.x


def schnorr_signature(point: Affine, nonce: Number, key: Number, public_x: Number) -> list[Operand]:
    """The recovery id is given as zero."""
    product = fn_mul(key.block, _challenge(point.x, public_x), to_montgomery(key))
    return [point.x, key.block.fn_add(with_even_y(nonce, point), product), 0]


KEPT = var.G_SCALAR, var.EVEN_KEY, var.PUBLIC_X


def derive_schnorr_nonce(block: Block) -> None:
    var.assign(block, KEPT, schnorr_nonce(affine(var.point(block, var.SUM))))


def finish_schnorr(block: Block) -> None:
    point = affine(var.point(block, var.SUM))
    output(block, schnorr_signature(point, *(block[x] for x in KEPT)))
    wipe_upper(block)


def _squared(value: Number, times: int) -> Number:
    for _ in range(times):
        value = value * value
    return value


def _to_ones(base: Number, count: int) -> Number:
    """base^(2^count - 1)."""
    if count == 1:
        return base
    half = _to_ones(base, count // 2)
    even = _squared(half, count // 2) * half
    return even * even * base if count % 2 else even


def _square_root(square: Number) -> Number:
    """square^((p + 1) / 4), a run of ones at a time. It is a root if there is one."""
    first, *others = re.findall("0*1+|0+", f"{(square.block.curve.p + 1) // 4:b}")
    power = _to_ones(square, len(first))
    for run in others:
        power = _squared(power, len(run))
        if "1" in run:
            power *= _to_ones(square, run.count("1"))
    return power


def lift_key(block: Block) -> None:
    """The root is one long chain of products. s G and the challenge are formed in its gaps."""
    x, s = block.operand("POINT_X"), block.operand("SIGNATURE_S")
    square = points.right_side(x)
    root = _square_root(square)
    block.require(block.less(x, block.curve.p) & block.equal(root * root, square), "BAD_POINT")
    block.require(block.less(s, block.curve.n), "NOT_VALID")
    y = _is_even(root).choose(root, block.fp_sub(0, root))
    split_windows.tabulate(points.scaled(x, y))
    var.assign(block, var.COMB_SUM, times_generator(reduced(s)))
    minus_challenge = block.fn_sub(0, _challenge(block.operand("SIGNATURE_R"), x))
    var.assign(block, var.G_SCALARS, [minus_challenge] * len(var.G_SCALARS))


def finish_schnorr_verification(block: Block) -> None:
    """s G - e P must be finite, with an even y and with r as its x, so r is below p."""
    wipe_upper(block)
    total = both_sums(block)
    x, y = affine(total)
    matches = _is_even(y) & block.equal(x, block.operand("SIGNATURE_R"))
    block.require(block.less(0, total.z) & matches, "NOT_VALID")


def tweaked(key: Number) -> Number:
    block = key.block
    tweak = block.operand("DIGEST")
    total = block.fn_add(key, reduced(tweak))
    block.require(block.less(tweak, block.curve.n) & block.less(0, total), "BAD_KEY")
    return total


def tweak_key(block: Block) -> None:
    output(block, [tweaked(slot_key(block))])


def tweak_even_key(block: Block) -> None:
    output(block, [tweaked(with_even_y(slot_key(block), normalised(block)))])
