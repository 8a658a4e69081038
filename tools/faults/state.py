"""Every flip-flop and memory of the core, as Yosys finds them in its Verilog."""

import json
from dataclasses import dataclass
from pathlib import Path

from board.cores import SIGNER, Core
from evidence import yosys
from evidence.elaboration import lay_out, read_verilog

TOP = SIGNER.module
# With no flip-flop of another kind and no latch, the plain ones and the memories are all the state.
OTHER_STATE = "t:$*dff* t:$*latch* t:$sr t:$ff %u %u %u t:$dff %d"


@dataclass(frozen=True)
class Element:
    """A register, which has one word, or a memory. The name is its path below the top module."""

    name: str
    width: int
    words: int = 1

    @property
    def is_memory(self) -> bool:
        return self.words > 1


def find_state(folder: Path, core: Core = SIGNER) -> list[Element]:
    folder.mkdir(parents=True, exist_ok=True)
    outputs, design = folder / "registers.txt", folder / "design.json"
    script = [
        lay_out(read_verilog(*core.files), folder),
        *(f"hierarchy -check -top {TOP}", "flatten"),
        f"select -assert-none {OTHER_STATE}",
        f"select -write {outputs.name} t:$dff %co:+[Q] w:* %i",
        f"write_json {design.name}",
    ]
    yosys.run(script, folder, TOP)
    module = json.loads(design.read_bytes())["modules"][TOP]
    names = [line.removeprefix(f"{TOP}/") for line in outputs.read_text("utf-8").split()]
    # Yosys adds registers of its own, whose names begin with $, to describe a memory's write port.
    registers = [Element(x, len(module["netnames"][x]["bits"])) for x in names if x[0] != "$"]
    memories = [Element(name, x["width"], x["size"]) for name, x in module["memories"].items()]
    return sorted(registers + memories, key=lambda element: element.name)
