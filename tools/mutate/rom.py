"""Slips in the words of the engine's memories. A mutant has the right parity, as a slip in the
generator would."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from bluespec import memories
from bluespec.memories import Memory
from bluespec.microcode import isa
from bluespec.microcode.commands import entries
from bluespec.microcode.isa import Instruction, Opcode
from extracted.curves import SECP256K1
from tools.mutate.mutant import Site

MICROCODE, TABLE, CONSTANTS = MEMORIES = [memories.VERILOG / name for name in memories.MEMORIES]
# Reset and abort go to entry 0.
ENTRIES = {"abort": 0} | {
    x.name + ", checked" * checked: number for number, (x, checked) in entries(SECP256K1).items()
}


def _flip_bit(memory: Memory, address: int, value: int, random: Random) -> tuple[str, str]:
    bit = random.randrange(memory.width)
    return memory.line_holding(address, value ^ 1 << bit), f"bit {bit} of {value:#x} is inverted"


def number_sites(path: Path) -> Iterator[Site]:
    """From the first number that is not zero to the last."""
    values = (memory := Memory.read(path)).values
    used = [address for address, value in enumerate(values) if value]
    for at in range(used[0], used[-1] + 1):
        yield Site(memory.line_number(at), f"word {at}", partial(_flip_bit, memory, at, values[at]))


def _change_field(
    memory: Memory, address: int, old: Instruction, fields: list[str], random: Random
) -> tuple[str, str]:
    field = random.choice([name for name in fields if name != "pause" or old.pause])
    if field == "opcode":
        value: Any = random.choice([opcode for opcode in Opcode if opcode != old.opcode])
    elif field == "pause":  # a longer one would only be slower
        value = old.pause - 1
    else:
        value = getattr(old, field) ^ 1 << random.randrange(isa.FIELD_BITS[field])
    shown = " ".join(f"{name}={getattr(old, name)}" for name in fields if name != "opcode")
    return (
        memory.line_holding(address, replace(old, **{field: value}).encode()),
        f"in {old.opcode.name} {shown}, {field} becomes {getattr(value, 'name', value)}",
    )


def instruction_sites(path: Path) -> Iterator[Site]:
    """Those that can run. A field is in use if some instruction with the same opcode sets it."""
    program = list(map(Instruction.decode, (memory := Memory.read(path)).values))
    starts = {name: entry * isa.ENTRY_WORDS for name, entry in ENTRIES.items()} | memory.labels
    reachable, in_use = [], defaultdict[Opcode, set[str]](lambda: {"opcode"})
    for scope, start in starts.items():
        for address, x in enumerate(program[start:], start):
            reachable.append((scope, address, x))
            in_use[x.opcode] |= {name for name in isa.FIELD_BITS if getattr(x, name)}
            if x.last or x.opcode == Opcode.HALT:
                break
    for scope, address, x in reachable:
        fields = [name for name in isa.FIELD_BITS if name in in_use[x.opcode]]
        yield Site(
            memory.line_number(address), scope, partial(_change_field, memory, address, x, fields)
        )
