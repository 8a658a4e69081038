"""The one reader of the engine's three memories in the Verilog. Coq's theorems trust it."""

import hashlib
import json
import re
import subprocess
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

from evidence import Finding, Unknown
from evidence.files import read_json, write_json

VERILOG = Path("bluespec/verilog")
MICROCODE, TABLE, RAM = MEMORIES = ("k1_microcode_rom.v", "k1_table_rom.v", "k1_register_ram.v")

_CACHE = Path("build/cache/memories")
_BLOCK = re.compile(r"^  initial begin\n(.*?)^  end\n", re.M | re.S)
_DECLARATION = re.compile(r"reg \[(\d+):0\] memory\[0:(\d+)\];")


class UnreadableMemory(Unknown):
    """The Verilog does not give one memory as a plain list of its words."""


def _read_by_yosys(text: str) -> list[int]:
    with NamedTemporaryFile("w", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        command = ["yosys", "-q", "-f", "verilog", "-p", "proc; memory_collect; write_json"]
        done = subprocess.run([*command, file.name], capture_output=True, text=True, check=False)
    if done.returncode:
        raise UnreadableMemory(f"Yosys cannot read a memory: {done.stderr}")
    modules = json.loads(done.stdout)["modules"].values()
    cells = [cell for module in modules for cell in module["cells"].values()]
    found = [cell["parameters"] for cell in cells if cell["type"] == "$mem_v2"]
    if len(found) != 1 or int(found[0]["OFFSET"], 2) or "x" in found[0]["INIT"]:
        raise UnreadableMemory("this is not one memory from address 0 with every bit given")
    bits, width = found[0]["INIT"], int(found[0]["WIDTH"], 2)
    return [int(bits[end - width : end], 2) for end in range(len(bits), 0, -width)]


@cache
def _stored_words(text: str) -> tuple[int, ...]:
    """Yosys reads them, so that these are the bits that synthesis sees. That takes seconds."""
    key = hashlib.sha256(subprocess.check_output(["yosys", "-V"]) + text.encode()).hexdigest()
    if not (kept := _CACHE / key).exists():
        write_json(kept, {"words": _read_by_yosys(text)})
    return tuple(read_json(kept)["words"])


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

    @classmethod
    def parse(cls, text: str) -> "Memory":
        """Refuses an initial block that does anything but give each word once, in order."""
        block, declared = _BLOCK.search(text), _DECLARATION.search(text)
        if not block or not declared:
            raise UnreadableMemory("a memory has no declaration or no contents")
        width, lines = int(declared[1]), block[1].splitlines()
        form = re.compile(rf" +memory\[(\d+)\] = {width + 1}'h([0-9a-f]+);(?: // (.*))?")
        rows = [row for row in map(form.fullmatch, lines) if row and int(row[2], 16) >> width < 2]
        in_order = [int(row[1]) for row in rows] == list(range(int(declared[2]) + 1))
        if not in_order or len(rows) != len(lines):
            raise UnreadableMemory("a memory's contents are not a plain list of its words")
        labels = {row[3]: int(row[1]) for row in rows if row[3]}
        return cls(text[: block.start()], lines, text[block.end() :], width, labels)

    @classmethod
    def read(cls, path: Path) -> "Memory":
        return cls.parse(path.read_text(encoding="utf-8"))

    @property
    def without_contents(self) -> str:
        return self.head + self.tail

    def with_only(self, addresses: Container[int | None]) -> str:
        """Its other words are undefined."""
        kept = (f"{line}\n" for address, line in enumerate(self.lines) if address in addresses)
        return f"{self.head}  initial begin\n{''.join(kept)}  end\n{self.tail}"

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
        return self.head.count("\n") + address + 2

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
