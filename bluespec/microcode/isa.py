"""The sequencer's instruction set and its timing. The Bluespec side is generated from this file."""

from dataclasses import dataclass, fields
from enum import IntEnum, auto

from extracted.kernels.multiplier import MULTIPLIER
from extracted.kernels.operations import OPERATIONS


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
    XOR = auto()
    AND = auto()
    INDEX = auto()  # index = the low bits of a
    GATHER = auto()  # the register `index` places after a
    TABLE = auto()  # the table's entry `index` + the number b
    INPUT = auto()  # the operand buffer with the number b, or SLOT_KEY
    OUTPUT = auto()  # a goes to the result with the number b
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
ROM_ADDRESS_BITS = 12
INDEX_BITS = 11

# A destination is one bit narrower than a source: the upper half of the file holds constants.
WRITABLE_REGISTERS = 2 ** FIELD_BITS["destination"]
REGISTERS = 2 ** FIELD_BITS["a"]

# Command c starts at c * ENTRY_WORDS. Entry 0 only wipes; reset and abort go there.
ENTRY_WORDS = 16
SLOT_KEY = 7
RECOVERY_ID = 2

UNIT_OPERATIONS = {Opcode[operation.name.upper()]: operation for operation in OPERATIONS}
MULTIPLIER_OPCODES = {op for op, use in UNIT_OPERATIONS.items() if use.unit is MULTIPLIER}

# The hardware checks none of the following. An instruction issued in cycle t writes its
# destination for instructions issued from t + LATENCY on, and two writes may not land together.
LATENCY = {
    **{opcode: operation.unit.depth + 1 for opcode, operation in UNIT_OPERATIONS.items()},
    **dict.fromkeys(
        (Opcode.XOR, Opcode.AND, Opcode.GATHER, Opcode.TABLE, Opcode.INPUT, Opcode.HASH_GET), 1
    ),
}
MULTIPLIER_INTERVAL = MULTIPLIER.interval
INDEX_LATENCY = 2
HASH_LATENCY = 67
