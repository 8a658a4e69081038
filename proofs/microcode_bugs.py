"""Bugs for the microcode's proof: in the Verilog's memories, and in the reference programs."""

from dataclasses import replace
from typing import Any

from bluespec.memories import MICROCODE, RAM, TABLE, VERILOG, Memory
from bluespec.microcode.isa import Instruction, Opcode
from evidence.bugs import Bug


def _in_routine(description: str, lemma: str, routine: str, kind: Opcode, **change: Any) -> Bug:
    """Changes the routine's first instruction of this kind, wherever the schedule has put it."""
    rom = Memory.read(VERILOG / MICROCODE)
    program = list(map(Instruction.decode, rom.values))
    at = next(x for x in range(rom.labels[routine], len(program)) if program[x].opcode == kind)
    edit = rom.edit(at, replace(program[at], **change).encode())
    return Bug(description, MICROCODE, *edit, f"RomChecked.{lemma}")


def memory_bugs() -> list[Bug]:
    table = Memory.read(VERILOG / TABLE)
    return [
        _in_routine("a register left unwiped", "wipe", "wipe", Opcode.XOR, opcode=Opcode.NOP),
        _in_routine("a wrong range check", "load_key", "check_key", Opcode.AND, opcode=Opcode.XOR),
        _in_routine(
            "a digit's sign ignored",
            "public_key",
            "multiply_generator",
            Opcode.FP_ADD_SIGNED,
            opcode=Opcode.FP_ADD,
        ),
        _in_routine("a hash read too soon", "sign", "derive_nonce", Opcode.HASH_BLOCK, pause=0),
        _in_routine("the curve check ignored", "exchange", "tabulate_point", Opcode.REQUIRE, b=0),
        _in_routine("r and s unchecked", "verify", "start_verification", Opcode.REQUIRE, b=0),
        Bug("n off by two", RAM, "d0364141;", "d0364143;", "RomChecked.load_key"),
        Bug(
            "a wrong y",
            TABLE,
            *table.edit(1500, table.values[1500] ^ 1),
            "TableChecked.every_point",
        ),
    ]


# The ROM agrees with a reference program that shares its mistake. These show that the
# specification does not.
REFERENCE_BUGS = [
    Bug(description, f"Microcode/{lemma.partition('.')[0]}.v", pattern, replacement, lemma)
    for description, pattern, replacement, lemma in [
        ("a negated inverse off by one", r"\(constant 0\) magnitude", "(constant 1) magnitude",
         "Residues.inverted_value"),
        ("a wrong doubling", r"twice yy \*", "yy *", "Points.doubled_correct"),
        ("a wrong recoding", r"\(R - 1\) \* ", "R * ", "Comb.comb_correct"),
        ("a half outside its windows", "A7D46BCD", "A7D46BCE", "Windows.halves_fit"),
        ("a wrong length in the padding", r"8 \* 161", "8 * 160", "Nonce.seeded_spells"),
        ("x = p taken as in range", r"less x \(constant p\)", "less x (constant (p + 1))",
         "Keys.peer_mask"),
        ("low s without flipping the recovery id", r"\(xor y is_high\)", "y",
         "Signing.released_correct"),
        ("r + n allowed to wrap", r"constant \(p - n\)", "constant p", "Verifying.matches_mask"),
    ]
]  # fmt: skip
