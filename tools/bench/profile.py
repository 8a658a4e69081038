"""Where each operation's cycles go, and how busy the multiplier is, from the ROM's bits."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from k1core import _bench

from bluespec.microcode import isa
from bluespec.microcode.image import Image
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.model import trace
from bluespec.regmap import offered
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
    codes = {command.name: command.code for command in offered(image.curve) if command.entry}
    operations = {
        name: x for name, x in _bench.operations(image.curve.name).items() if x.command in codes
    }
    plain = {x.command: name for name, x in operations.items() if not x.checked}
    checked = {name: plain[x.command] for name, x in operations.items() if x.checked}
    issued = {name: list(trace(image.microcode, codes[x])) for x, name in plain.items()}
    overheads = {cycles[name] - sum(1 + x.pause for x in run) for name, run in issued.items()}
    # The second run of a checked signature saves only part of the overhead.
    savings = [2 * cycles[once] - cycles[name] for name, once in checked.items()]
    if len(overheads) > 1 or not all(0 <= saving <= min(overheads) for saving in savings):
        raise BenchError("the Verilog does not take the cycles of this microcode: `make bluespec`")
    issued |= {name: 2 * issued[once] for name, once in checked.items()}
    return {name: _profile(image, issued[name], cycles[name]) for name in issued}
