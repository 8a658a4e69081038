"""Straight-line dataflow in which the formulas are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import batched

from bluespec.microcode.isa import CONFIRMING, DIGIT_LATENCY, HASH_LATENCY, INVERSE_LATENCY, Opcode
from bluespec.regmap import OPERANDS, OUTCOMES
from extracted.curves import BITS, Curve

ALL_ONES: int = 2**BITS - 1

type Operand = Number | int
type Routine = Callable[[Block], None]
# Each routine with its number of runs.
type Program = list[tuple[Routine, int]]


@dataclass(frozen=True)
class Variable:
    """A register that carries a value from one block to the next."""

    register: int


@dataclass(eq=False)
class Number:
    """A 256-bit value: one instruction's result or, with no opcode, a variable's value on entry.

    `+`, `-` and `*` work modulo p. Conditions are masks, all ones or all zeros.
    """

    block: "Block"
    opcode: Opcode | None
    operands: tuple[Operand, ...] = ()
    immediate: int = 0
    variable: Variable | None = None
    # Order that the operands do not show: (an earlier instruction, the cycles to wait after it).
    after: list[tuple["Number", int]] = field(default_factory=list)

    def __add__(self, other: Operand) -> "Number":
        return self.block.emit(Opcode.FP_ADD, self, other)

    def __sub__(self, other: Operand) -> "Number":
        return self.block.emit(Opcode.FP_SUB, self, other)

    def __mul__(self, other: Operand) -> "Number":
        return self.block.emit(Opcode.FP_MUL, self, other)

    def __and__(self, other: Operand) -> "Number":
        return self.block.emit(Opcode.AND, self, other)

    def __xor__(self, other: Operand) -> "Number":
        return self.block.emit(Opcode.XOR, self, other)

    def __invert__(self) -> "Number":
        return self ^ ALL_ONES

    def __or__(self, other: "Number") -> "Number":
        return self ^ other ^ (self & other)

    def choose(self, if_set: Operand, if_clear: Operand) -> "Number":
        return (self & self.block.emit(Opcode.XOR, if_set, if_clear)) ^ if_clear


class Block:
    """A routine. It reads every variable as it was on entry, whatever it assigns."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self.instructions: list[Number] = []
        self.effects: list[Number] = []
        self.entry_values: dict[Variable, Number] = {}
        self.gathered: set[Variable] = set()
        # Registers that the block must leave alone, beside the variables that it uses.
        self.reserved: set[int] = set()
        self._digit_users: list[Number] = []
        # For each unit with a state: its last user, and the cycles that the next must wait.
        self._turns: dict[str, list[tuple[Number, int]]] = {}

    def emit(self, opcode: Opcode, *operands: Operand, immediate: int = 0) -> Number:
        self.instructions.append(Number(self, opcode, operands, immediate))
        return self.instructions[-1]

    def __getitem__(self, variable: Variable) -> Number:
        return self.entry_values.setdefault(variable, Number(self, None, variable=variable))

    def __setitem__(self, variable: Variable, value: Operand) -> None:
        assert all(effect.variable != variable for effect in self.effects), "assigned twice"
        if isinstance(value, int) or value.variable is not None:
            value = self.copy(value)
        value.variable = variable
        self.effects.append(value)

    def copy(self, value: Operand) -> Number:
        return self.emit(Opcode.XOR, value, 0)

    def again(self, value: Number) -> Number:
        """Its last instruction once more, so that a fault in one leaves the other right."""
        assert value.opcode is not None and not value.after
        return self.emit(value.opcode, *value.operands, immediate=value.immediate)

    def mul_wide(self, a: Operand, b: Operand) -> tuple[Number, Number]:
        return self.emit(Opcode.MUL_LOWER, a, b), self.emit(Opcode.MUL_UPPER, a, b)

    def fp_sub(self, a: Operand, b: Operand) -> Number:
        return self.emit(Opcode.FP_SUB, a, b)

    def fn_add(self, a: Operand, b: Operand) -> Number:
        return self.emit(Opcode.FN_ADD, a, b)

    def fn_sub(self, a: Operand, b: Operand) -> Number:
        return self.emit(Opcode.FN_SUB, a, b)

    def less(self, a: Operand, b: Operand) -> Number:
        return self.emit(Opcode.LESS, a, b)

    def equal(self, a: Number, b: Operand) -> Number:
        return self.less(a ^ b, 1)

    def operand(self, name: str) -> Number:
        return self.emit(Opcode.INPUT, immediate=OPERANDS[name])

    def output(self, result: int, value: Operand) -> None:
        writer = self.emit(Opcode.OUTPUT, value, immediate=result)
        self.effects.append(self._in_turn(f"result {result}", writer))

    def confirm(self, result: int, value: Operand) -> None:
        comparer = self.emit(Opcode.OUTPUT, value, immediate=CONFIRMING + result)
        self.effects.append(self._in_turn(f"result {result}", comparer))

    def _in_turn(self, unit: str, user: Number, wait: int = 1) -> Number:
        user.after, self._turns[unit] = self._turns.get(unit, []), [(user, wait)]
        return user

    def require(self, condition: Number, outcome: str) -> None:
        """Fail with `outcome` unless the condition holds. The command still runs to its end."""
        check = self.emit(Opcode.REQUIRE, condition, immediate=OUTCOMES[outcome])
        self.effects.append(self._in_turn("outcome", check))

    def set_cursor(self, cursor: Operand) -> None:
        self._in_turn("cursor", self.emit(Opcode.CURSOR, cursor))

    def take_digit(self, opcode: Opcode, number: Operand) -> Number:
        """WINDOW or COMB, at the cursor last set."""
        taker = self._in_turn("cursor", self.emit(opcode, number))
        taker.after += [(user, 1) for user in self._digit_users]
        self._digit_users = [taker]
        return taker

    def _using_digit(self, user: Number) -> Number:
        user.after = [(self._digit_users[0], DIGIT_LATENCY)]
        self._digit_users.append(user)
        return user

    def gather(self, array: Sequence[Variable]) -> Number:
        """The element at the digit's index. The array's registers are consecutive."""
        self.gathered.update(array)
        return self._using_digit(self.emit(Opcode.GATHER, self[array[0]]))

    def table(self, coordinate: int) -> Number:
        return self._using_digit(self.emit(Opcode.TABLE, immediate=coordinate))

    def with_digit_sign(self, value: Number) -> Number:
        return self._using_digit(self.emit(Opcode.FP_ADD_SIGNED, 0, value))

    def start_inverter(self, opcode: Opcode, value: Operand) -> None:
        """FP_INVERT or FN_INVERT. If a later routine takes the result, those between must last."""
        starter = self._in_turn("inverter", self.emit(opcode, value), INVERSE_LATENCY)
        starter.after = [(earlier, 1) for earlier, _ in starter.after]  # it awaits no result
        self.effects.append(starter)

    def await_inverter(self, mark: Number) -> None:
        """For a start in the routine just before, which came before `mark` as before all here."""
        self._turns["inverter"] = [(mark, INVERSE_LATENCY)]

    def inverter_word(self, word: int) -> Number:
        return self._in_turn("inverter", self.emit(Opcode.INVERSE, immediate=word))

    def compress(self, state: Operand, halves: Sequence[Operand]) -> Number:
        """SHA-256's state after some blocks, each given as two big-endian halves."""
        self._in_turn("hash", self.emit(Opcode.HASH_SET, state))
        for pair in batched(halves, 2, strict=True):
            self._in_turn("hash", self.emit(Opcode.HASH_BLOCK, *pair), HASH_LATENCY)
        return self._in_turn("hash", self.emit(Opcode.HASH_GET))
