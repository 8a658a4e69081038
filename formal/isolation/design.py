"""The core's Verilog, with its hierarchy and its registers as they were elaborated."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from bluespec.engines import read_engine
from bluespec.memories import MEMORIES, Memory
from evidence import Unknown
from evidence.bugs import Bug
from evidence.elaboration import Module, describe
from extracted.curves import Curve

MICROCODE, TABLE, RAM = (Path(name).stem for name in MEMORIES)


class Mismatch(Unknown):
    """The Verilog does not have the shape that the harnesses take for granted."""


@dataclass(frozen=True)
class Design:
    curve: Curve
    verilog: dict[str, str]

    @staticmethod
    def read(curve: Curve, tree: Path = Path()) -> "Design":
        return Design(curve, read_engine(curve, tree))

    def with_module(self, name: str, text: str) -> "Design":
        return Design(self.curve, self.verilog | {f"{name}.v": text})

    def with_bug(self, bug: Bug) -> "Design":
        return Design(self.curve, bug.among(self.verilog))

    def module(self, name: str) -> Module:
        if (file := f"{name}.v") not in self.verilog:
            raise Mismatch(f"the Verilog has no {file}")
        return describe(file, self.verilog[file])

    def instances(self, module: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        """Itself and all below it, each with the prefix of its signals' paths."""
        yield prefix, module
        for instance, child in self.module(module).children.items():
            yield from self.instances(child, f"{prefix}{instance}.")

    def files(self, top: str) -> dict[str, str]:
        return {f"{name}.v": self.verilog[f"{name}.v"] for _, name in self.instances(top)}

    def width(self, module: str, path: str) -> int:
        """A memory's `word` is what its read port is about to take: see `naming_words`."""
        *instances, signal = path.split(".")
        try:
            for instance in instances:
                module = self.module(module).children[instance]
            return self.module(module).widths["data" if signal == "word" else signal]
        except KeyError:
            raise Mismatch(f"the Verilog has no {path}") from None

    def registers(self, top: str) -> list[str]:
        """The path of everything that a clock edge assigns, but for the memories' words."""
        return [
            x + name for x, module in self.instances(top) for name in self.module(module).registers
        ]

    def connected(self, harness: str) -> str:
        """Yosys has no hierarchical names. Once flat, a `hierconn` wire joins its namesake."""
        tops = {
            name: module
            for module, name in re.findall(r"^  ((?:mk|k1_)\w+) (\w+) \(", harness, re.M)
        }
        path = re.compile(rf"(?<!\\)\b({'|'.join(tops)})\.([\w.$]+)")
        wires = "".join(
            f"  (* hierconn *) wire [{self.width(tops[top], signal) - 1}:0] \\{top}.{signal} ;\n"
            for top, signal in dict.fromkeys(path.findall(harness))
        )
        ports, end, body = path.sub(r"\\\g<0> ", harness).partition("\n);\n")
        return ports + end + wires + body

    def memory(self, name: str) -> Memory:
        return Memory.parse(self.verilog[f"{name}.v"])

    def with_only(self, memory: str, addresses: Container[int | None]) -> "Design":
        return self.with_module(memory, self.memory(memory).with_only(addresses))


def naming_words(memory: str) -> list[str]:
    """Yosys's commands that call the output of a memory's one read port `word`."""
    output = "t:$memrd* %co:+[DATA] w:* %i"
    return [f"cd {memory}", f"rename -enumerate -pattern word% {output}", "rename word0 word", "cd"]


def any_contents(*memories: str) -> list[str]:
    """The cuts after which they start with arbitrary words."""
    return [f"delete {memory}/t:$meminit*" for memory in memories]


def any_words(*memories: str) -> list[str]:
    """The cuts after which each read of them is arbitrary."""
    return [*any_contents(*memories), *(f"cutpoint {memory}/t:$memrd*" for memory in memories)]
