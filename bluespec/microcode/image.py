"""Link the commands into the contents of the engine's three memories."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bluespec import memories
from bluespec.engines import path_of
from bluespec.microcode import isa
from bluespec.microcode.block import Block, Program, Routine
from bluespec.microcode.commands import programs
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.scheduler import schedule
from bluespec.microcode.table import fixed_base_table
from bluespec.microcode.variables import SCRATCH
from bluespec.microcode.wiping import wipe, wipe_upper
from bluespec.regmap import COMMANDS, offered
from extracted.curves import Curve

# How many orders the scheduler tries for a routine that runs once, and for the body of a loop.
TRIES, TRIES_FOR_A_LOOP = 12, 1000


@dataclass(frozen=True)
class Image:
    curve: Curve
    microcode: list[int]
    registers: list[int]
    table: list[int]
    routines: dict[str, int]  # where each one starts


def _filled(words: list[int], size: int, filler: int, what: str) -> list[int]:
    if len(words) > size:
        raise ValueError(f"{what} takes {len(words)} words; there is room for {size}")
    return words + [filler] * (size - len(words))


def link(curve: Curve, chosen: Mapping[str, Program] | None = None) -> Image:
    chosen = programs(curve) if chosen is None else chosen
    constants: dict[int, int] = {}
    addresses: dict[Routine, int] = {}
    entry_count = max(command.code for command in offered(curve)) + 1
    body: list[Instruction] = []

    def constant_register(value: int) -> int:
        return constants.setdefault(value, isa.WRITABLE_REGISTERS + len(constants))

    def call(routine: Routine, runs: int) -> Instruction:
        if routine not in addresses:
            addresses[routine] = entry_count * isa.ENTRY_WORDS + len(body)
            routine(block := Block(curve))
            tries = TRIES_FOR_A_LOOP if runs > 1 else TRIES
            body.extend(schedule(block, SCRATCH, constant_register, tries))
        high, low = divmod(addresses[routine], 2 ** isa.FIELD_BITS["b"])
        return Instruction(Opcode.CALL, destination=runs - 1, a=high, b=low)

    halt = Instruction(Opcode.HALT)
    # After an abort, what is still in a pipeline must land before it is wiped.
    entries = {0: [Instruction(pause=max(isa.LATENCY.values())), call(wipe_upper, 1)]}
    entries |= {COMMANDS[name]: [call(*step) for step in steps] for name, steps in chosen.items()}
    microcode: list[int] = []
    for code in range(entry_count):
        words = [x.encode() for x in (*entries.get(code, []), call(wipe, 1), halt)]
        microcode += _filled(words, isa.ENTRY_WORDS, halt.encode(), f"the entry of command {code}")
    microcode += [instruction.encode() for instruction in body]
    registers = [0] * isa.WRITABLE_REGISTERS + list(constants)
    return Image(
        curve,
        _filled(microcode, 2**isa.ROM_ADDRESS_BITS, halt.encode(), "the microcode"),
        _filled(registers, isa.REGISTERS, 0, "the register file"),
        fixed_base_table(curve),
        {routine.__name__: address for routine, address in addresses.items()},
    )


def read_image(curve: Curve, tree: Path = Path()) -> Image:
    """What the committed Verilog holds."""
    rom, table, ram = (memories.Memory.read(tree / path_of(curve, x)) for x in memories.MEMORIES)
    return Image(curve, rom.values, ram.values, table.values, rom.labels)
