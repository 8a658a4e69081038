"""Where each operation's cycles go, and how busy the multiplier is, from the ROM's bits."""

from collections.abc import Mapping
from typing import TypedDict

from bluespec.microcode import isa
from bluespec.microcode.image import Image
from bluespec.microcode.isa import Instruction, Opcode
from bluespec.microcode.model import trace
from bluespec.regmap import COMMANDS
from tools.bench import BenchError

# Erasing a key runs no microcode.
COMMAND_OF = {
    **{name: name.upper() for name in ("load_key", "public_key", "sign", "sign_with_entropy")},
    **{"verify": "VERIFY", "ecdh": "EXCHANGE"},
}
# Each runs the microcode of the other twice.
CHECKED = {f"checked_{name}": name for name in ("sign", "sign_with_entropy")}
CONTROL = "(control)"


class Share(TypedDict):
    runs: int
    cycles: int
    floor_cycles: int  # Those in which the multiplier could take no other product.


type Profile = dict[str, Share]


def _routines(image: Image, command: str) -> Profile:
    names = {address: name for name, address in image.routines.items()}
    calls: list[tuple[Instruction, list[Instruction]]] = []
    for instruction in trace(image.microcode, COMMANDS[command]):
        if instruction.opcode == Opcode.CALL:
            calls.append((instruction, []))
        elif instruction.opcode != Opcode.HALT:
            calls[-1][1].append(instruction)
    found: Profile = {}
    for call, issued in calls:
        name = names.get(call.a << isa.FIELD_BITS["b"] | call.b)
        if name is None:
            raise BenchError("the microcode calls a routine that the image does not name")
        share = found.setdefault(name, Share(runs=0, cycles=0, floor_cycles=0))
        products = sum(instruction.opcode in isa.MULTIPLIER_OPCODES for instruction in issued)
        share["runs"] += call.destination + 1
        share["cycles"] += sum(1 + instruction.pause for instruction in issued)
        share["floor_cycles"] += products * isa.MULTIPLIER_INTERVAL
    return found


def _with_control(routines: Profile, cycles: int) -> Profile:
    rest = cycles - sum(share["cycles"] for share in routines.values())
    return routines | {CONTROL: Share(runs=1, cycles=rest, floor_cycles=0)}


def _twice(share: Share) -> Share:
    return Share(
        runs=2 * share["runs"], cycles=2 * share["cycles"], floor_cycles=2 * share["floor_cycles"]
    )


def profiles(image: Image, cycles: Mapping[str, int]) -> dict[str, Profile]:
    """Each adds up to its measured `cycles`: CONTROL has the calls, and starting and finishing."""
    found, overheads = {}, set()
    for name, command in COMMAND_OF.items():
        issued = trace(image.microcode, COMMANDS[command])
        overheads.add(cycles[name] - sum(1 + instruction.pause for instruction in issued))
        found[name] = _with_control(_routines(image, command), cycles[name])
    # The second run of a checked signature saves only part of the overhead.
    savings = [2 * cycles[once] - cycles[name] for name, once in CHECKED.items()]
    if len(overheads) > 1 or not all(0 <= saving <= min(overheads) for saving in savings):
        raise BenchError("the Verilog does not take the cycles of this microcode: `make bluespec`")
    for name, once in CHECKED.items():
        routines = {key: _twice(share) for key, share in found[once].items() if key != CONTROL}
        found[name] = _with_control(routines, cycles[name])
    return found
