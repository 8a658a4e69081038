"""The signing core's Verilog for one curve."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from bluespec.engines import read_engine
from bluespec.memories import MEMORIES, Memory
from evidence.bugs import Bug
from extracted.curves import Curve
from formal.hierarchy import Hierarchy

MICROCODE, TABLE, RAM = (Path(name).stem for name in MEMORIES)


@dataclass(frozen=True)
class Design(Hierarchy):
    curve: Curve

    @staticmethod
    def read(curve: Curve, tree: Path = Path()) -> "Design":
        return Design(read_engine(curve, tree), curve)

    def with_module(self, name: str, text: str) -> "Design":
        return Design(self.verilog | {f"{name}.v": text}, self.curve)

    def with_bug(self, bug: Bug) -> "Design":
        return Design(bug.among(self.verilog), self.curve)

    def memory(self, name: str) -> Memory:
        return Memory.parse(self.verilog[f"{name}.v"])

    def with_only(self, memory: str, addresses: Container[int | None]) -> "Design":
        return self.with_module(memory, self.memory(memory).with_only(addresses))
