"""Read the engine's memories from the committed Verilog, and make slips in their words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from bluespec.microcode import isa
from bluespec.microcode.commands import PROGRAMS
from bluespec.microcode.image import Image
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.regmap import COMMANDS
from formal.mutate.mutant import Site, read

MICROCODE, CONSTANTS, TABLE = MEMORIES = [
    Path(f"bluespec/verilog/k1_{name}.v") for name in ("microcode_rom", "register_ram", "table_rom")
]
# Reset and abort go to entry 0.
ENTRIES = {"abort": 0} | {name: COMMANDS[name] for name in PROGRAMS}


class Word(NamedTuple):
    """Without its parity bit. A mutant gets the right one, as a slip in the generator would."""

    line: int
    address: int
    width: int
    value: int
    label: str | None

    def holding(self, value: int) -> str:
        comment = f" // {self.label}" if self.label else ""
        stored = value.bit_count() % 2 << self.width | value
        return f"    memory[{self.address}] = {self.width + 1}'h{stored:x};{comment}"


def _words(path: Path) -> list[Word]:
    return [
        Word(
            line, int(match[1]), width := int(match[2]) - 1, int(match[3], 16) % 2**width, match[4]
        )
        for line, text in enumerate(read(path).splitlines(), 1)
        if (match := re.fullmatch(r" *memory\[(\d+)\] = (\d+)'h(\w+);(?: // (\w+))?", text))
    ]


def read_image(tree: Path) -> Image:
    microcode, registers, table = ([x.value for x in _words(tree / path)] for path in MEMORIES)
    routines = {word.label: word.address for word in _words(tree / MICROCODE) if word.label}
    return Image(microcode, registers, table, routines)


def _flip_bit(word: Word, random: Random) -> tuple[str, str]:
    bit = random.randrange(word.width)
    return word.holding(word.value ^ 1 << bit), f"bit {bit} of {word.value:#x} is inverted"


def number_sites(path: Path) -> Iterator[Site]:
    """From the first number that is not zero to the last."""
    words = _words(path)
    used = [word.address for word in words if word.value]
    for word in words[used[0] : used[-1] + 1]:
        yield Site(word.line, f"word {word.address}", partial(_flip_bit, word))


def _change_field(word: Word, fields: list[str], random: Random) -> tuple[str, str]:
    old = Instruction.decode(word.value)
    field = random.choice([name for name in fields if name != "pause" or old.pause])
    if field == "opcode":
        value: Any = random.choice([opcode for opcode in Opcode if opcode != old.opcode])
    elif field == "pause":  # a longer one would only be slower
        value = old.pause - 1
    else:
        value = getattr(old, field) ^ 1 << random.randrange(isa.FIELD_BITS[field])
    shown = " ".join(f"{name}={getattr(old, name)}" for name in fields if name != "opcode")
    return (
        word.holding(replace(old, **{field: value}).encode()),
        f"in {old.opcode.name} {shown}, {field} becomes {getattr(value, 'name', value)}",
    )


def _reachable(words: list[Word]) -> Iterator[tuple[str, Word]]:
    starts = {name: entry * isa.ENTRY_WORDS for name, entry in ENTRIES.items()}
    starts |= {word.label: word.address for word in words if word.label}
    for name, start in starts.items():
        for word in words[start:]:
            yield name, word
            if (x := Instruction.decode(word.value)).last or x.opcode == Opcode.HALT:
                break


def instruction_sites(path: Path) -> Iterator[Site]:
    """A field is in use if some instruction with the same opcode sets it."""
    reachable = list(_reachable(_words(path)))
    in_use = defaultdict[Opcode, set[str]](lambda: {"opcode"})
    for _, word in reachable:
        x = Instruction.decode(word.value)
        in_use[x.opcode] |= {name for name in isa.FIELD_BITS if getattr(x, name)}
    for scope, word in reachable:
        used = in_use[Instruction.decode(word.value).opcode]
        fields = [name for name in isa.FIELD_BITS if name in used]
        yield Site(word.line, scope, partial(_change_field, word, fields))
