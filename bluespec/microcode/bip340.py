"""The routines for BIP-340's Schnorr signatures, and for the tweaks of BIP-32 and BIP-341."""

import hashlib
import re
from collections.abc import Sequence

from bluespec.microcode import points, split_windows
from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number
from bluespec.microcode.comb import times_generator
from bluespec.microcode.ecdsa import affine, reduced, slot_key
from bluespec.microcode.inversion import to_montgomery
from bluespec.microcode.isa import DERIVED_KEY, RECOVERY_ID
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


def _with_even_y(scalar: Number) -> tuple[Number, Number]:
    """Of a scalar whose multiple of G is SUM, and its negation: the one with an even y, and x."""
    x, y = affine(var.point(scalar.block, var.SUM))
    return _is_even(y).choose(scalar, scalar.block.fn_sub(0, scalar)), x


def derive_schnorr_nonce(block: Block) -> None:
    key, public_x = _with_even_y(slot_key(block))
    masked = key ^ _tagged_hash("aux", [block.operand("ENTROPY")])
    nonce = reduced(_tagged_hash("nonce", [masked, public_x, block.operand("DIGEST")]))
    block.require(block.less(0, nonce), "BAD_NONCE")
    var.assign(block, (var.G_SCALAR, var.EVEN_KEY, var.PUBLIC_X), (nonce, key, public_x))


def finish_schnorr(block: Block) -> None:
    """A checked run must give all three outputs, so the recovery id is given as zero."""
    nonce, r = _with_even_y(block[var.G_SCALAR])
    challenge = _challenge(r, block[var.PUBLIC_X])
    block.output(0, r)
    block.output(
        1, block.fn_add(nonce, fn_mul(block, challenge, to_montgomery(block[var.EVEN_KEY])))
    )
    block.output(RECOVERY_ID, 0)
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
    block[var.G_SCALAR] = block.fn_sub(0, _challenge(block.operand("SIGNATURE_R"), x))


def start_challenge(block: Block) -> None:
    split_windows.start(block[var.G_SCALAR])


def finish_schnorr_verification(block: Block) -> None:
    """s G - e P must be finite, with an even y and with r as its x, so r is below p."""
    wipe_upper(block)
    total = points.add_soon(var.point(block, var.SUM), var.point(block, var.COMB_SUM))
    x, y = affine(total)
    matches = _is_even(y) & block.equal(x, block.operand("SIGNATURE_R"))
    block.require(block.less(0, total.z) & matches, "NOT_VALID")


def _add_tweak(key: Number) -> None:
    block = key.block
    wipe_upper(block)
    tweak = block.operand("DIGEST")
    total = block.fn_add(key, reduced(tweak))
    block.require(block.less(tweak, block.curve.n) & block.less(0, total), "BAD_KEY")
    block.output(DERIVED_KEY, total)


def tweak_key(block: Block) -> None:
    _add_tweak(slot_key(block))


def tweak_even_key(block: Block) -> None:
    _add_tweak(_with_even_y(slot_key(block))[0])
