"""The core's Verilog as text: its hierarchy, its registers and its memories' words."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from bluespec.memories import MEMORIES, VERILOG, Memory
from evidence import Unknown
from evidence.bugs import Bug

MICROCODE, TABLE, RAM = (Path(name).stem for name in MEMORIES)

DECLARATION = re.compile(
    r"^ *(?:input|output|wire|reg)(?: wire| reg)? +(?:\[(\d+) ?: ?0\])?"
    r"([\w$\s,]+?)(?:;|,?\n(?= *(?:input|output|\))))",
    re.M,
)


class Mismatch(Unknown):
    """The Verilog does not have the shape that the harnesses take for granted."""


def replace_once(pattern: str, replacement: str, text: str) -> str:
    text, count = re.subn(pattern, replacement, text, flags=re.S)
    if count != 1:
        raise Mismatch(f"{pattern} occurs {count} times in a memory's Verilog")
    return text


@dataclass(frozen=True)
class Design:
    modules: dict[str, str]

    @staticmethod
    def read() -> "Design":
        return Design({x.stem: x.read_text(encoding="utf-8") for x in sorted(VERILOG.glob("*.v"))})

    def with_module(self, name: str, text: str) -> "Design":
        return Design(self.modules | {name: text})

    def with_bug(self, bug: Bug) -> "Design":
        name = Path(bug.file).stem
        return self.with_module(name, bug.plant(self.modules[name]))

    def children(self, module: str) -> dict[str, str]:
        """The module of each instance in it."""
        found = re.findall(r"^ *(\w+) (\w+)\(\.", self.modules[module], re.M)
        return {instance: child for child, instance in found}

    def instances(self, module: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        """Itself and all below it, each with the prefix of its signals' paths."""
        yield prefix, module
        for instance, child in self.children(module).items():
            yield from self.instances(child, f"{prefix}{instance}.")

    def widths(self, module: str) -> dict[str, int]:
        return {
            name.strip(): int(top or 0) + 1
            for top, names in DECLARATION.findall(self.modules[module])
            for name in names.split(",")
        }

    def width(self, module: str, path: str) -> int:
        *instances, signal = path.split(".")
        try:
            for instance in instances:
                module = self.children(module)[instance]
            return self.widths(module)[signal]
        except KeyError:
            raise Mismatch(f"the Verilog has no {path}") from None

    def registers(self, top: str) -> list[str]:
        """The path of everything that a clock edge assigns, but for the memories' words."""
        return [
            prefix + name
            for prefix, module in self.instances(top)
            for name in dict.fromkeys(re.findall(r"([\w$]+) <=\s", self.modules[module]))
            if re.search(rf"\breg\b[^;]*? {re.escape(name)}\s*[;,)]", self.modules[module])
        ]

    def memory(self, name: str) -> Memory:
        return Memory.parse(self.modules[name])

    def without_contents(self, memory: str) -> "Design":
        return self.with_module(memory, self.memory(memory).without_contents)

    def with_only(self, memory: str, addresses: Container[int | None]) -> "Design":
        return self.with_module(memory, self.memory(memory).with_only(addresses))

    def with_any_words(self, memory: str) -> "Design":
        """Each read of the memory gives its new signal `word`, which is arbitrary."""
        text = self.without_contents(memory).modules[memory]
        declaration = f"(* anyseq *) wire [{self.widths(memory)['data'] - 1}:0] any_word;\n"
        declaration += f"  wire [{self.widths(memory)['data'] - 1}:0] word;\n"
        text = replace_once(r"(?=always @)", f"{declaration}  assign word = any_word;\n  ", text)
        return self.with_module(memory, replace_once(r"<= memory\[address\]", "<= word", text))

    def with_probes(self, memory: str, count: int) -> "Design":
        """More read ports, which only watch. The harness drives their addresses."""
        widths = self.widths(memory)
        probes = "".join(
            f"  wire [{widths['address'] - 1}:0] probe_address_{i};\n"
            f"  wire [{widths['data'] - 1}:0] probe_{i};\n"
            f"  assign probe_{i} = memory[probe_address_{i}];\n"
            for i in range(count)
        )
        text = replace_once("(?=endmodule)", probes, self.modules[memory])
        return self.with_module(memory, text)
