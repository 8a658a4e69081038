"""Bugs for the microcode's proof: in the Verilog's memories, and in the reference programs."""

from dataclasses import replace
from typing import Any

from bluespec.engines import path_of
from bluespec.memories import MICROCODE, RAM, TABLE, Memory
from bluespec.microcode.isa import Instruction, Opcode
from evidence.bugs import Bug
from extracted.curves import Curve
from extracted.each_curve import some_bugs

# A description, the lemma that must fail, a routine, a kind of instruction in it, and the change.
type Slip = tuple[str, str, str, Opcode, dict[str, Any]]

_OF_EVERY_CURVE: list[Slip] = [
    ("a register left unwiped", "wipe", "wipe", Opcode.XOR, {"opcode": Opcode.NOP}),
    ("a wrong range check", "load_key", "check_key", Opcode.AND, {"opcode": Opcode.XOR}),
    ("a digit's sign ignored", "public_key", "multiply_generator", Opcode.FP_ADD_SIGNED,
     {"opcode": Opcode.FP_ADD}),
    ("a hash read too soon", "sign", "derive_nonce", Opcode.HASH_BLOCK, {"pause": 0}),
    ("the curve check ignored", "exchange", "tabulate_point", Opcode.REQUIRE, {"b": 0}),
    ("r and s unchecked", "verify", "start_verification", Opcode.REQUIRE, {"b": 0}),
]  # fmt: skip
_OF_CHECKED_KEYS: list[Slip] = [
    ("an inverse taken on trust", "public_key", "normalise_both", Opcode.FP_MUL,
     {"opcode": Opcode.MUL_LOWER}),
    ("a result not repeated", "sign", "confirm_signature", Opcode.OUTPUT, {"opcode": Opcode.NOP}),
    ("the second nonce without its entropy", "sign_with_entropy", "note_entropy", Opcode.XOR,
     {"opcode": Opcode.AND}),
    ("a secret off the curve", "exchange", "confirm_exchange", Opcode.XOR, {"opcode": Opcode.AND}),
]  # fmt: skip
_OF_BIP340: list[Slip] = [
    ("a tweak confirmed unadded", "checked_tweak", "confirm_tweak", Opcode.FN_ADD,
     {"opcode": Opcode.FN_SUB}),
    ("a key not negated", "sign_schnorr", "derive_schnorr_nonce", Opcode.FN_SUB,
     {"opcode": Opcode.FN_ADD}),
    ("a key that is no point's x", "verify_schnorr", "lift_key", Opcode.REQUIRE, {"b": 0}),
    ("a derived key of zero", "tweak", "tweak_key", Opcode.REQUIRE, {"b": 0}),
]  # fmt: skip
_OF_HELD_KEYS: list[Slip] = [
    ("a handle's tag ignored", "open_handle", "unwrap", Opcode.REQUIRE, {"b": 0}),
    ("a derived key of zero wrapped", "make_handle", "wrap", Opcode.REQUIRE, {"b": 0}),
    ("a tag not repeated", "checked_make", "confirm_handle", Opcode.OUTPUT, {"opcode": Opcode.NOP}),
    ("an opened key not repeated", "checked_open", "confirm_opened_key", Opcode.OUTPUT,
     {"opcode": Opcode.NOP}),
]  # fmt: skip
_OF_SIGNING_AGAIN: Slip = (
    "a second nonce out of range taken", "sign_again", "derive_second_nonce", Opcode.REQUIRE,
    {"b": 0},
)  # fmt: skip


def _in_routine(rom: Memory, module: str, slip: Slip) -> Bug:
    """Changes the routine's first instruction of this kind, wherever the schedule has put it."""
    description, lemma, routine, kind, change = slip
    program = list(map(Instruction.decode, rom.values))
    at = next(x for x in range(rom.labels[routine], len(program)) if program[x].opcode == kind)
    edit = rom.edit(at, replace(program[at], **change).encode())
    return Bug(description, MICROCODE, *edit, f"{module}.{lemma}")


def memory_bugs(curve: Curve) -> list[Bug]:
    rom, table = (Memory.read(path_of(curve, name)) for name in (MICROCODE, TABLE))
    n_ending, wrong_ending = (f"{x % 2**32:08x};" for x in (curve.n, curve.n + 2))
    own = [*(("Bip340Checked", slip) for slip in _OF_BIP340), ("AgainChecked", _OF_SIGNING_AGAIN)]
    return [
        *(_in_routine(rom, "RomChecked", slip) for slip in _OF_EVERY_CURVE),
        *(_in_routine(rom, "RomConfirmed", slip) for slip in some_bugs(curve, _OF_CHECKED_KEYS)),
        *(_in_routine(rom, "HeldChecked", slip) for slip in some_bugs(curve, _OF_HELD_KEYS)),
        *(_in_routine(rom, module, slip) for module, slip in own if slip[2] in rom.labels),
        Bug("n off by two", RAM, n_ending, wrong_ending, "RomChecked.load_key"),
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
    Bug(description, f"{path.partition('.')[0]}.v", pattern, replacement, path.partition("/")[2])
    for description, pattern, replacement, path in [
        ("a negated inverse off by one", r"\(constant 0\) magnitude", "(constant 1) magnitude",
         "Microcode/Residues.inverted_value"),
        ("a wrong doubling", r"twice yy \*", "yy *", "Secp256k1/Formulas.doubled_sum"),
        ("a chord without the curve's scaling", "by_chord thrice", "by_chord twice",
         "Secp256k1/Formulas.summed_apart_correct"),
        ("a wrong recoding", r"\(R - 1\) \* ", "R * ", "Microcode/Comb.comb_correct"),
        ("any mask taken to choose", r"same_atom a \(Constant \(R - 1\)\)",
         "same_atom a (Constant 1)", "Microcode/Graph.shortcut_value"),
        ("a doubt of every inverse", r"(inverted false z\)%term \(constant) 1", r"\1 2",
         "Microcode/Doubts.point_doubt_value"),
        ("a half outside its windows", "A7D46BCD", "A7D46BCE", "Secp256k1/Windows.halves_fit"),
        ("a wrong length in the padding", r"8 \* 161", "8 * 160", "Microcode/Nonce.seeded_spells"),
        ("a wrong length before the second nonce", r"8 \* 97", "8 * 96",
         "Microcode/Nonce.word_and_zero_spells"),
        ("x = p taken as in range", r"less x \(constant p\)", "less x (constant (p + 1))",
         "Microcode/Keys.peer_mask"),
        ("low s without flipping the recovery id", "xor y is_high", "y",
         "Microcode/Signing.released_correct"),
        ("r + n allowed to wrap", r"constant \(p - n\)", "constant p",
         "Microcode/Verifying.matches_mask"),
        ("a wrong power for the root", "to_ones c 22\\)", "to_ones c 21)",
         "Secp256k1/Lifting.root_power"),
        ("terms cut short", r"Z\.ones 128", "Z.ones 120", "Microcode/Holding.terms_value"),
        ("a pad under the tag's label", 'k1c pad" tag', 'k1c tag" tag',
         "Microcode/Holding.wrapping_correct"),
        ("a tweak of n taken", r"(less \(input DIGEST\) \(constant) n", r"\1 (n + 1)",
         "Secp256k1/Bip340.tweak_correct"),
    ]
]  # fmt: skip
