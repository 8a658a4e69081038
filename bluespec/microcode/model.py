"""A cycle-exact model of the sequencer, for tests. It runs the ROM's bits.

The hardware trusts the schedule. The model does not: it raises `Hazard` on a breach of the timing
in isa.py, or on an operand outside the bounds for which its operation is proved.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from bluespec.microcode import isa
from bluespec.microcode.image import Image
from bluespec.microcode.isa import Instruction, Opcode
from extracted.curves import BITS, Curve
from extracted.kernels.inverter import EXCESS_BITS

# SHA-256's compression function: (state, first half of the block, second half) -> state.
type Compress = Callable[[int, int, int], int]


class Hazard(Exception):
    """The microcode relies on something that the hardware does not promise."""


def _expect(condition: bool, breach: str) -> None:
    if not condition:
        raise Hazard(breach)


def _modular(a: int, b: int, sign: int, modulus: int) -> int:
    _expect(max(a, b) < modulus or (sign > 0 and b == 0), "an operand is not reduced")
    return (a + sign * b) % modulus


@cache
def arithmetic(curve: Curve) -> dict[Opcode, Callable[[int, int], int]]:
    return {
        Opcode.FP_MUL: lambda a, b: a * b % curve.p,
        Opcode.MUL_LOWER: lambda a, b: a * b % 2**BITS,
        Opcode.MUL_UPPER: lambda a, b: a * b >> BITS,
        Opcode.FP_ADD: lambda a, b: _modular(a, b, +1, curve.p),
        Opcode.FP_SUB: lambda a, b: _modular(a, b, -1, curve.p),
        Opcode.FN_ADD: lambda a, b: _modular(a, b, +1, curve.n),
        Opcode.FN_SUB: lambda a, b: _modular(a, b, -1, curve.n),
        Opcode.LESS: lambda a, b: (a < b) * (2**BITS - 1),
        Opcode.XOR: lambda a, b: a ^ b,
        Opcode.AND: lambda a, b: a & b,
    }


def inverter_words(x: int, modulus: int) -> tuple[int, int]:
    """The low and the high word, by the inverter's steps on whole numbers."""
    _expect(x < modulus, "an operand is not reduced")
    delta, f, g, d, e = -1, modulus, 2 * x, 0, 2
    while g:
        c = (1 - g * f) % 4 - 1
        g_sum, e_sum = g + c * f, e + c * d
        if c % 2 and delta >= 0:
            delta, f, d = 1 - delta, g, e
        elif c == 2 and delta >= -1:
            delta, f, d = -1 - delta, g // 2, e // 2
        else:
            delta += 2
        g, e = g_sum // 4, (e_sum + -e_sum * modulus % 8 * modulus) // 4
    excess, low = divmod(d, 2**BITS)
    return low, excess + 2 ** (EXCESS_BITS - 1) + (f & 2) // 2 * 2**EXCESS_BITS


def trace(microcode: Sequence[int], entry: int) -> Iterator[Instruction]:
    """The instructions that an entry issues. No data has a say in them."""
    for word in microcode[entry * isa.ENTRY_WORDS :]:
        yield (outer := Instruction.decode(word))
        if outer.opcode == Opcode.HALT:
            return
        if outer.opcode == Opcode.CALL:
            routine: list[Instruction] = []
            address = outer.a << isa.FIELD_BITS["b"] | outer.b
            while not routine or not routine[-1].last:
                routine.append(Instruction.decode(microcode[address + len(routine)]))
            yield from routine * (outer.destination + 1)


class Model:
    """One run of the engine, from a wiped state."""

    def __init__(self, image: Image, inputs: Mapping[int, int], compress: Compress) -> None:
        self.image, self.inputs, self.compress = image, inputs, compress
        self.cycle = self.outcome = 0
        self.results: dict[int, int] = {}
        self.registers = list(image.registers)
        self._cursor = self._hash = 0
        self._digit = isa.Digit(False, 0)
        self._inverse = (0, 0)
        self._inverse_expiry = -1
        self._ready: dict[int | str, int] = {}  # registers and units, by the cycle
        self._write_slots: set[int] = set()

    def run(self, entry: int) -> "Model":
        for instruction in trace(self.image.microcode, entry):
            value = self._execute(instruction)
            if value is not None:
                self._write(instruction.destination, value, isa.LATENCY[instruction.opcode])
            self.cycle += 1 + instruction.pause
        return self

    def _use(self, resource: int | str, busy_cycles: int = 0) -> None:
        _expect(self._ready.get(resource, 0) <= self.cycle, f"{resource} is not ready")
        self._ready[resource] = self.cycle + busy_cycles

    def _read(self, register: int) -> int:
        self._use(register)
        return self.registers[register]

    def _write(self, register: int, value: int, latency: int) -> None:
        _expect(self.cycle + latency not in self._write_slots, "two writes land together")
        self._write_slots.add(self.cycle + latency)
        self._use(register, latency)
        self.registers[register] = value

    def _execute(self, x: Instruction) -> int | None:
        if x.opcode in isa.MULTIPLIER_OPCODES:
            self._use("the multiplier", isa.MULTIPLIER_INTERVAL)
        curve = self.image.curve
        if operation := arithmetic(curve).get(x.opcode):
            return operation(self._read(x.a), self._read(x.b))
        match x.opcode:
            case Opcode.CURSOR:
                self._cursor = self._read(x.a) % 2**isa.CURSOR_BITS
            case Opcode.WINDOW | Opcode.COMB:
                take = isa.window_digit if x.opcode == Opcode.WINDOW else isa.comb_digit
                self._digit = take(self._read(x.a), self._cursor)
                self._ready["the digit"] = self.cycle + isa.DIGIT_LATENCY
            case Opcode.GATHER:
                self._use("the digit")
                return self._read((x.a + self._digit.place) % isa.REGISTERS)
            case Opcode.TABLE:
                self._use("the digit")
                return self.image.table[x.b % 2 * isa.TABLE_POINTS + self._digit.place]
            case Opcode.FP_ADD_SIGNED:
                self._use("the digit")
                sign = -1 if self._digit.negative else +1
                return _modular(self._read(x.a), self._read(x.b), sign, curve.p)
            case Opcode.FP_INVERT | Opcode.FN_INVERT:
                modulus = curve.p if x.opcode == Opcode.FP_INVERT else curve.n
                self._inverse = inverter_words(self._read(x.a), modulus)
                self._ready["the inverter"] = self.cycle + isa.INVERSE_LATENCY
                self._inverse_expiry = self.cycle + isa.INVERSE_EXPIRY
            case Opcode.INVERSE:
                self._use("the inverter")
                _expect(self.cycle <= self._inverse_expiry, "the inverse has expired")
                return self._inverse[x.b % 2]
            case Opcode.INPUT:
                return self.inputs.get(x.b, 0)
            case Opcode.OUTPUT:
                self.results[x.b] = self._read(x.a)
            case Opcode.REQUIRE:
                if self._read(x.a) % 2 == 0:
                    self.outcome = self.outcome or x.b
            case Opcode.HASH_SET:
                self._use("the hash unit", 1)
                self._hash = self._read(x.a)
            case Opcode.HASH_BLOCK:
                self._use("the hash unit", isa.HASH_LATENCY)
                self._hash = self.compress(self._hash, self._read(x.a), self._read(x.b))
            case Opcode.HASH_GET:
                self._use("the hash unit")
                return self._hash
        return None
