"""The one reader of the engine's three memories in the Verilog. Coq's theorems trust it."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from evidence import Finding, Unknown
from evidence.elaboration import declared_modules, elaborate

VERILOG = Path("bluespec/verilog")
MICROCODE, TABLE, RAM = MEMORIES = ("k1_microcode_rom.v", "k1_table_rom.v", "k1_register_ram.v")

_WORDS = re.compile(r"^  initial .*?(?=^endmodule)", re.M | re.S)
_DECLARATION = re.compile(r"reg \[(\d+):0\] memory\[0:(\d+)\];")
_MEMORY = re.compile(r"^  memory width (\d+) size (\d+) \\", re.M)
_CONTENTS = re.compile(r"^    connect \\ADDR 0\n    connect \\DATA \d+'([01]+)$", re.M)


class UnreadableMemory(Unknown):
    """The Verilog does not give one memory as a plain list of its words."""


@cache
def _stored_words(text: str) -> tuple[int, ...]:
    """From the elaborated memory, so that Yosys reads each word as it does for synthesis."""
    [module] = declared_modules(text)
    rtlil = elaborate(f"{module}.v", text)
    memories, contents = _MEMORY.findall(rtlil), _CONTENTS.findall(rtlil)
    if (len(memories), len(contents), rtlil.count("cell $meminit")) != (1, 1, 1):
        raise UnreadableMemory("this is not one memory with one list of words from address 0")
    (width, size), bits = map(int, memories[0]), contents[0]
    if len(bits) != width * size:
        raise UnreadableMemory("not every word of the memory is given")
    return tuple(int(bits[end - width : end], 2) for end in range(len(bits), 0, -width))


@dataclass(frozen=True)
class Memory:
    """Each stored word has a parity bit above its value."""

    head: str
    lines: list[str]
    """One for each word."""
    tail: str
    width: int
    """Of a value."""
    labels: dict[str, int]
    """The address at which each routine starts."""
    first_line: int

    @classmethod
    def parse(cls, text: str) -> "Memory":
        """Refuses contents that do anything but give each word once, in order."""
        block, declared = _WORDS.search(text), _DECLARATION.search(text)
        if not block or not declared:
            raise UnreadableMemory("a memory has no declaration or no contents")
        width, lines = int(declared[1]), block[0].splitlines()
        form = re.compile(rf"  initial memory\[(\d+)\] = {width + 1}'h([0-9a-f]+);(?: // (.*))?")
        rows = [row for row in map(form.fullmatch, lines) if row and int(row[2], 16) >> width < 2]
        in_order = [int(row[1]) for row in rows] == list(range(int(declared[2]) + 1))
        if not in_order or len(rows) != len(lines):
            raise UnreadableMemory("a memory's contents are not a plain list of its words")
        labels = {row[3]: int(row[1]) for row in rows if row[3]}
        head, tail = text[: block.start()], text[block.end() :]
        return cls(head, lines, tail, width, labels, head.count("\n") + 1)

    @classmethod
    def read(cls, path: Path) -> "Memory":
        return cls.parse(path.read_text(encoding="utf-8"))

    def with_only(self, addresses: Container[int | None]) -> str:
        """Its other words are undefined."""
        kept = (f"{line}\n" for address, line in enumerate(self.lines) if address in addresses)
        return self.head + "".join(kept) + self.tail

    @property
    def stored_words(self) -> tuple[int, ...]:
        return _stored_words(self.with_only(range(len(self.lines))))

    @property
    def values(self) -> list[int]:
        return [word % 2**self.width for word in self.stored_words]

    def odd_words(self) -> list[int]:
        """The addresses of those whose parity would raise the alarm."""
        return [address for address, word in enumerate(self.stored_words) if word.bit_count() % 2]

    def line_number(self, address: int) -> int:
        return self.first_line + address

    def line_holding(self, address: int, value: int) -> str:
        """The word's line with another value, and the parity that the generator would give it."""
        stored = value.bit_count() % 2 << self.width | value
        return re.sub(r"'h\w+", f"'h{stored:x}", self.lines[address], count=1)

    def edit(self, address: int, value: int) -> tuple[str, str]:
        """The same as the pattern and the replacement of a planted bug."""
        return re.escape(self.lines[address]), self.line_holding(address, value)


def parity(texts: Mapping[str, str]) -> Finding:
    """Of the Verilog's files by their names. A solver would only be slower to count the bits."""
    odd = {name: Memory.parse(texts[name]).odd_words() for name in MEMORIES}
    return Finding("failed" if any(odd.values()) else "proved", {"odd_words": odd})
