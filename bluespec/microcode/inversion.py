"""Inverses, from the inverter's two words. That of zero is zero."""

from bluespec.microcode.block import Block, Number
from bluespec.microcode.isa import Opcode
from extracted.curves import BITS
from extracted.kernels.inverter import EXCESS_BITS
from extracted.kernels.operations import fn_mul


def _inverse(block: Block, modulus: int, add: Opcode, subtract: Opcode) -> Number:
    """+-(low + 2^256 * (excess - 2^11)), where the high word holds the sign and the excess."""
    high, low = block.inverter_word(1), block.inverter_word(0)
    wrap, excess_mask = 2**BITS - modulus, 2**EXCESS_BITS - 1
    wrapped_excess, _ = block.mul_wide(high & excess_mask, wrap)
    rest = block.emit(subtract, block.emit(add, low, 0), wrap << EXCESS_BITS - 1)
    value = block.emit(add, rest, wrapped_excess)
    return block.less(excess_mask, high).choose(block.emit(subtract, 0, value), value)


def field_inverse(block: Block) -> Number:
    """Of the number that FP_INVERT was last given."""
    return _inverse(block, block.curve.p, Opcode.FP_ADD, Opcode.FP_SUB)


def scalar_inverse(block: Block) -> Number:
    """Of the number that FN_INVERT was last given."""
    return _inverse(block, block.curve.n, Opcode.FN_ADD, Opcode.FN_SUB)


def to_montgomery(value: Number) -> Number:
    """value * 2^256 mod n: `fn_mul` by the result is a plain multiplication by value."""
    return fn_mul(value.block, value, pow(2, 2 * BITS, value.block.curve.n))
