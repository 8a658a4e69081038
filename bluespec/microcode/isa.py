"""The sequencer's instruction set and its timing. The Bluespec side is generated from this file."""

from dataclasses import dataclass, fields
from enum import IntEnum, auto
from typing import NamedTuple

from extracted.curves import SECP256K1
from extracted.kernels import pipelines
from extracted.kernels.inverter import FEWEST_STEPS, MOST_STEPS
from extracted.kernels.operations import MULTIPLIER, OPERATIONS


class Opcode(IntEnum):
    """`a` and `b` name registers, except where a comment gives `b` another meaning."""

    NOP = 0
    # The arithmetic units: see extracted/kernels/operations.py.
    FP_MUL = auto()
    MUL_LOWER = auto()
    MUL_UPPER = auto()
    FP_ADD = auto()
    FP_SUB = auto()
    FN_ADD = auto()
    FN_SUB = auto()
    LESS = auto()
    FP_ADD_SIGNED = auto()  # FP_SUB if the digit is negative, or else FP_ADD
    XOR = auto()
    AND = auto()
    # A digit is a sign and an index: see `window_digit` and `comb_digit`.
    CURSOR = auto()  # cursor = the low bits of a
    WINDOW = auto()  # digit = the window of a at the cursor
    COMB = auto()  # digit = the bits of a under the comb's teeth at the cursor
    GATHER = auto()  # the register `index` places after a
    TABLE = auto()  # the table's point `index`: x if the number b is 0, and y if it is 1
    FP_INVERT = auto()  # start the inverter on a
    FN_INVERT = auto()
    INVERSE = auto()  # the inverter's low word if the number b is 0, and its high word if it is 1
    INPUT = auto()  # the operand buffer with the number b, or SLOT_KEY
    OUTPUT = auto()  # a goes to the result with the number b, or confirms it: see CONFIRMING
    REQUIRE = auto()  # if bit 0 of a is clear, the outcome is the number b; the first one stands
    HASH_SET = auto()  # SHA-256 state = a
    HASH_BLOCK = auto()  # compress the block a || b into the state
    HASH_GET = auto()
    CALL = auto()  # run the routine at the address a || b, destination + 1 times
    HALT = auto()


@dataclass(frozen=True)
class Instruction:
    """One ROM word. After it the sequencer idles for `pause` cycles; `last` ends a routine."""

    opcode: Opcode = Opcode.NOP
    last: int = 0
    pause: int = 0
    destination: int = 0
    a: int = 0
    b: int = 0

    def encode(self) -> int:
        word = 0
        for field in fields(self):
            value, width = getattr(self, field.name), FIELD_BITS[field.name]
            if not 0 <= value < 2**width:
                raise ValueError(f"{field.name} does not fit {width} bits in {self}")
            word = word << width | value
        return word

    @staticmethod
    def decode(word: int) -> "Instruction":
        values = {}
        for name, width in reversed(FIELD_BITS.items()):
            word, values[name] = divmod(word, 2**width)
        return Instruction(Opcode(values.pop("opcode")), **values)


# The most significant field first.
FIELD_BITS = {"opcode": 5, "last": 1, "pause": 7, "destination": 7, "a": 8, "b": 8}
INSTRUCTION_BITS = sum(FIELD_BITS.values())
ROM_ADDRESS_BITS = 13

CURSOR_BITS = 5
WINDOW_BITS, WINDOWS = 5, 26
# A window stands for its value less half its range, so a number is stored with this added.
WINDOW_OFFSET: int = sum(1 << WINDOW_BITS * (i + 1) - 1 for i in range(WINDOWS))
# A number is COMB_BLOCKS blocks of TEETH * COMB_COLUMNS bits. A digit takes one column of a block.
TEETH, COMB_COLUMNS, COMB_BLOCKS = 8, 4, 8
POINTS_PER_BLOCK: int = 2 ** (TEETH - 1)
TABLE_POINTS = COMB_BLOCKS * POINTS_PER_BLOCK


class Digit(NamedTuple):
    negative: bool
    place: int  # the index


def window_digit(number: int, cursor: int) -> Digit:
    """The window less half its range. Past the last one, the cursor finds a window of zeros."""
    window = (number % 2 ** (WINDOW_BITS * WINDOWS) >> WINDOW_BITS * cursor) % 2**WINDOW_BITS
    signed = window - 2 ** (WINDOW_BITS - 1)
    return Digit(signed < 0, abs(signed))


def comb_digit(number: int, cursor: int) -> Digit:
    """A set tooth stands for +1 and a clear one for -1. The table has the positive digits."""
    column, block = divmod(cursor, COMB_BLOCKS)
    bits = number >> TEETH * COMB_COLUMNS * block + column
    teeth = sum((bits >> COMB_COLUMNS * i & 1) << i for i in range(TEETH))
    negative = teeth < POINTS_PER_BLOCK
    return Digit(
        negative, POINTS_PER_BLOCK * block + (~teeth if negative else teeth) % POINTS_PER_BLOCK
    )


# A destination is one bit narrower than a source: the upper half of the file holds constants.
WRITABLE_REGISTERS = 2 ** FIELD_BITS["destination"]
REGISTERS = 2 ** FIELD_BITS["a"]

# Command c starts at c * ENTRY_WORDS. Entry 0 only wipes; reset and abort go there.
ENTRY_WORDS = 16
# For a checked key, a command takes the entry that is so many further on.
CHECKED_ENTRIES = 16
SLOT_KEY = 7
DERIVED_KEY, RECOVERY_ID = 0, 2
# With this added to a result's number, OUTPUT writes nothing, and confirms a result that is equal.
# A checked key's command must confirm all of OUTPUTS.
CONFIRMING, OUTPUTS = 4, 3

UNIT_OPERATIONS = {Opcode[operation.name.upper()]: operation for operation in OPERATIONS}
MULTIPLIER_OPCODES = {op for op, use in UNIT_OPERATIONS.items() if use.unit == MULTIPLIER}
# For their timing and requests, which no curve changes.
PIPELINES = pipelines(SECP256K1)

# The hardware checks none of the following. An instruction issued in cycle t writes its
# destination for instructions issued from t + LATENCY on, and two writes may not land together.
LATENCY = {
    **{opcode: PIPELINES[use.unit].depth + 1 for opcode, use in UNIT_OPERATIONS.items()},
    **dict.fromkeys((Opcode.XOR, Opcode.AND, Opcode.GATHER, Opcode.TABLE), 1),
    **dict.fromkeys((Opcode.INVERSE, Opcode.INPUT, Opcode.HASH_GET), 1),
}
LATENCY[Opcode.FP_ADD_SIGNED] = LATENCY[Opcode.FP_ADD]
MULTIPLIER_INTERVAL = PIPELINES[MULTIPLIER].interval
DIGIT_LATENCY = 3
HASH_LATENCY = 67
# The inverse can be read from the first of these cycles after the start until the second.
INVERSE_LATENCY, INVERSE_EXPIRY = FEWEST_STEPS + 1, MOST_STEPS + 1
