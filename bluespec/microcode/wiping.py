"""A command wipes the upper registers while it waits for something, and ends in `wipe`."""

from bluespec.microcode.block import Block, Variable
from bluespec.microcode.isa import WRITABLE_REGISTERS, Opcode

LOWER_REGISTERS = 24


def spare_upper(block: Block) -> None:
    """For a routine that follows `wipe_upper`."""
    block.reserved.update(range(LOWER_REGISTERS, WRITABLE_REGISTERS))


def wipe_upper(block: Block) -> None:
    """Zero the upper registers and flush the hash unit. The block keeps to the lower ones."""
    spare_upper(block)
    first, *others = map(Variable, range(LOWER_REGISTERS, WRITABLE_REGISTERS))
    digest = block.compress(0, [0, 0])
    digest.variable = first  # which spares a scratch register on its way to zero
    block[first] = digest & 0
    for register in others:
        block[register] = 0


def wipe(block: Block) -> None:
    """Zero the lower registers, and push constants through the other units to flush them."""
    block.set_cursor(0)
    block.effects.append(block.take_digit(Opcode.WINDOW, 0))
    block.start_inverter(Opcode.FP_INVERT, 0)
    first, second, *others = map(Variable, range(LOWER_REGISTERS))
    block[first] = block.emit(Opcode.FP_MUL, 0, 0)
    block[second] = block.emit(Opcode.FP_ADD, 0, 0)
    for register in others:
        block[register] = 0
