"""The commands, as lists of routines. Section numbers are those of SEC 1, version 2."""

from collections.abc import Callable

from bluespec.microcode import variables as var
from bluespec.microcode.block import Block, Number, Variable
from bluespec.microcode.inversion import field_inverse, scalar_inverse, to_montgomery
from bluespec.microcode.isa import RECOVERY_ID, SLOT_KEY, WRITABLE_REGISTERS, Opcode
from bluespec.microcode.points import is_on_curve
from bluespec.microcode.rfc6979 import first_nonce
from bluespec.microcode.scalar_multiplication import (
    ADD_FIXED_BASE,
    MULTIPLY_BASE,
    clear_accumulator,
)
from extracted.curve import G, N, P
from extracted.kernels.operations import fn_mul

type Routine = Callable[[Block], None]


def _slot_key(block: Block) -> Number:
    return block.emit(Opcode.INPUT, immediate=SLOT_KEY)


def _reduced(value: Number) -> Number:
    """Any 256-bit value modulo n."""
    return value.block.fn_add(value, 0)


def _is_scalar(value: Number) -> Number:
    return value.block.less(0, value) & value.block.less(value, N)


def _affine(block: Block) -> tuple[Number, Number]:
    point = var.accumulator(block)
    return point.x * block[var.Z_INVERSE], point.y * block[var.Z_INVERSE]


def check_key(block: Block) -> None:
    block.require(_is_scalar(block.operand("KEY")), "BAD_KEY")


def check_point(block: Block) -> None:
    """3.2.2.1. A bad point gives way to G, so that no key ever meets a point off the curve."""
    x, y = block.operand("POINT_X"), block.operand("POINT_Y")
    valid = block.less(x, P) & block.less(y, P) & is_on_curve(x, y)
    block.require(valid, "BAD_POINT")
    block[var.BASE_X] = valid.choose(x, G[0])
    block[var.BASE_Y] = valid.choose(y, G[1])


def invert_z(block: Block) -> None:
    block[var.Z_INVERSE] = field_inverse(var.accumulator(block).z)


def invert_z_and_divisor(block: Block) -> None:
    """The field inversion fills idle cycles of the scalar one, so verify shares this routine."""
    invert_z(block)
    block[var.DIVISOR_INVERSE] = scalar_inverse(block[var.DIVISOR])


def start_public_key(block: Block) -> None:
    block[var.G_SCALAR] = _slot_key(block)


def finish_public_key(block: Block) -> None:
    for result, coordinate in enumerate(_affine(block)):
        block.output(result, coordinate)


def start_exchange(block: Block) -> None:
    block[var.DIGITS_LEFT] = _slot_key(block)


def finish_exchange(block: Block) -> None:
    """3.3.1. The group has prime order and 0 < key < n, so the product is never infinity."""
    block.output(0, _affine(block)[0])


def _nonce_seed(block: Block) -> list[Number]:
    return [_slot_key(block), _reduced(block.operand("DIGEST"))]


def derive_nonce(block: Block) -> None:
    block[var.G_SCALAR] = first_nonce(block, _nonce_seed(block))


def derive_nonce_with_entropy(block: Block) -> None:
    block[var.G_SCALAR] = first_nonce(block, [*_nonce_seed(block), block.operand("ENTROPY")])


def check_nonce(block: Block) -> None:
    block.require(_is_scalar(block[var.G_SCALAR]), "BAD_NONCE")
    block[var.DIVISOR] = _reduced(block[var.G_SCALAR])


def finish_signature(block: Block) -> None:
    """4.1.3, then the low s. Negating s stands for negating the nonce, which flips y's parity."""
    x, y = _affine(block)
    r = _reduced(x)
    r_times_key = fn_mul(block, r, to_montgomery(_slot_key(block)))
    dividend = block.fn_add(_reduced(block.operand("DIGEST")), r_times_key)
    s = fn_mul(block, dividend, block[var.DIVISOR_INVERSE])
    block.require(block.less(0, r) & block.less(0, s), "BAD_NONCE")

    is_high = block.less(N // 2, s)
    block.output(0, r)
    block.output(1, is_high.choose(block.fn_sub(0, s), s))
    block.output(RECOVERY_ID, ((y ^ is_high) & 1) ^ (~block.less(x, N) & 2))


def check_signature_range(block: Block) -> None:
    r, s = block.operand("SIGNATURE_R"), block.operand("SIGNATURE_S")
    block.require(_is_scalar(r) & _is_scalar(s), "NOT_VALID")
    block[var.DIVISOR] = _reduced(s)


def check_low_s(block: Block) -> None:
    block.require(block.less(block.operand("SIGNATURE_S"), N // 2 + 1), "NOT_VALID")


def divide_by_s(block: Block) -> None:
    """4.1.4: u1 = z / s multiplies G, and u2 = r / s the public key."""
    for variable, name in ((var.G_SCALAR, "DIGEST"), (var.DIGITS_LEFT, "SIGNATURE_R")):
        block[variable] = fn_mul(block, _reduced(block.operand(name)), block[var.DIVISOR_INVERSE])


def finish_verification(block: Block) -> None:
    """X / Z mod n = r, with no inversion: X / Z is r, or r + n if that is below p."""
    total = var.accumulator(block)
    r = _reduced(block.operand("SIGNATURE_R"))
    is_r = block.equal(total.x, r * total.z)
    is_r_plus_n = block.less(r, P - N) & block.equal(total.x, (r + N) * total.z)
    block.require(block.less(0, total.z) & (is_r | is_r_plus_n), "NOT_VALID")


def wipe(block: Block) -> None:
    """Zero every register, and push constants through each unit to flush its pipeline."""
    block.effects.append(block.set_index(0))
    first, second, third, *others = (Variable(i) for i in range(WRITABLE_REGISTERS))
    block[first] = block.emit(Opcode.FP_MUL, 0, 0)
    block[second] = block.emit(Opcode.FP_ADD, 0, 0)
    digest = block.compress(0, [0, 0])
    digest.variable = third  # no scratch register is left to hold it on its way to zero
    block[third] = digest & 0
    for register in others:
        block[register] = 0


def _once(*routines: Routine) -> list[tuple[Routine, int]]:
    return [(routine, 1) for routine in routines]


SIGN_WITH_NONCE = [
    *_once(check_nonce, clear_accumulator),
    *ADD_FIXED_BASE,
    *_once(invert_z_and_divisor, finish_signature),
]
_VERIFY = [
    *_once(check_signature_range, invert_z_and_divisor, divide_by_s),
    *MULTIPLY_BASE,
    *ADD_FIXED_BASE,
    *_once(finish_verification),
]

# Each routine with its number of runs. `wipe` follows every command.
PROGRAMS: dict[str, list[tuple[Routine, int]]] = {
    "LOAD_KEY": _once(check_key),
    "PUBLIC_KEY": [
        *_once(start_public_key, clear_accumulator),
        *ADD_FIXED_BASE,
        *_once(invert_z, finish_public_key),
    ],
    "SIGN": [*_once(derive_nonce), *SIGN_WITH_NONCE],
    "SIGN_WITH_ENTROPY": [*_once(derive_nonce_with_entropy), *SIGN_WITH_NONCE],
    "VERIFY": [*_once(check_point), *_VERIFY],
    "VERIFY_LOW_S": [*_once(check_point, check_low_s), *_VERIFY],
    "EXCHANGE": [
        *_once(check_point, start_exchange),
        *MULTIPLY_BASE,
        *_once(invert_z, finish_exchange),
    ],
}
