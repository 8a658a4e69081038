"""Link the commands into the contents of the engine's three memories."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from bluespec import memories
from bluespec.engines import path_of
from bluespec.microcode import isa
from bluespec.microcode.block import Block, Program, Routine
from bluespec.microcode.commands import entries, programs
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.scheduler import overhang, schedule
from bluespec.microcode.table import fixed_base_table
from bluespec.microcode.variables import SCRATCH
from bluespec.microcode.wiping import wipe, wipe_upper
from extracted.curves import Curve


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


def link(curve: Curve, chosen: Mapping[int, Program] | None = None) -> Image:
    chosen = programs(curve) if chosen is None else chosen
    constants: dict[int, int] = {}
    addresses: dict[Routine, int] = {}
    overhangs: dict[Routine, int] = {}
    entry_count = max(entries(curve)) + 1
    body: list[Instruction] = []

    def constant_register(value: int) -> int:
        return constants.setdefault(value, isa.WRITABLE_REGISTERS + len(constants))

    def calls(program: Program) -> Iterator[Instruction]:
        """A call waits for what the routine before it has left under way."""
        pause = 0
        for routine, runs in [*program, (wipe, 1)]:
            if routine not in addresses:
                addresses[routine] = entry_count * isa.ENTRY_WORDS + len(body)
                routine(block := Block(curve))
                body.extend(words := schedule(block, SCRATCH, constant_register, loops=runs > 1))
                overhangs[routine] = overhang(words)
            high, low = divmod(addresses[routine], 2 ** isa.FIELD_BITS["b"])
            yield Instruction(Opcode.CALL, pause=pause, destination=runs - 1, a=high, b=low)
            pause = max(overhangs[routine] - 1, 0)

    halt = Instruction(Opcode.HALT)
    # After an abort, what is still in a pipeline must land before it is wiped.
    starts = {0: [Instruction(pause=max(isa.LATENCY.values())), *calls([(wipe_upper, 1)])]}
    microcode: list[int] = []
    for code in range(entry_count):
        words = [x.encode() for x in (*(starts.get(code) or calls(chosen.get(code, []))), halt)]
        microcode += _filled(words, isa.ENTRY_WORDS, halt.encode(), f"entry {code}")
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
