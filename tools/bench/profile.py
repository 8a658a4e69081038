"""Where each operation's cycles go, and how busy the multiplier is, from the ROM's bits."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from k1core import _bench

from bluespec.microcode import isa
from bluespec.microcode.commands import entries
from bluespec.microcode.image import Image
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.model import trace
from tools.bench import BenchError

CONTROL = "(control)"


class Share(TypedDict):
    runs: int
    cycles: int
    floor_cycles: int  # Those in which the multiplier could take no other product.


type Profile = dict[str, Share]


def _profile(image: Image, issued: Sequence[Instruction], cycles: int) -> Profile:
    names = {address: name for name, address in image.routines.items()}
    found: Profile = {}
    for instruction in issued:
        if instruction.opcode == Opcode.CALL:
            name = names.get(instruction.a << isa.FIELD_BITS["b"] | instruction.b)
            if name is None:
                raise BenchError("the microcode calls a routine that the image does not name")
            share = found.setdefault(name, Share(runs=0, cycles=0, floor_cycles=0))
            share["runs"] += instruction.destination + 1
        elif instruction.opcode != Opcode.HALT:
            share["cycles"] += 1 + instruction.pause
            if instruction.opcode in isa.MULTIPLIER_OPCODES:
                share["floor_cycles"] += isa.MULTIPLIER_INTERVAL
    rest = cycles - sum(share["cycles"] for share in found.values())
    return found | {CONTROL: Share(runs=1, cycles=rest, floor_cycles=0)}


def profiles(image: Image, cycles: Mapping[str, int]) -> dict[str, Profile]:
    """Each adds up to its measured `cycles`: CONTROL has the calls, and starting and finishing."""
    # Erasing a key runs no microcode.
    numbers = {(x.name, checked): number for number, (x, checked) in entries(image.curve).items()}
    issued = {
        name: list(trace(image.microcode, numbers[operation]))
        for name, operation in _bench.operations(image.curve.name).items()
        if operation in numbers
    }
    if len({cycles[name] - sum(1 + x.pause for x in run) for name, run in issued.items()}) > 1:
        raise BenchError("the Verilog does not take the cycles of this microcode: `make bluespec`")
    return {name: _profile(image, issued[name], cycles[name]) for name in issued}
