"""The board design: the shell around one core, or around several."""

import re
from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path

from bluespec.regmap import WINDOW_BYTES
from board import switch
from board.cores import ACCELERATORS, CALCULATORS, CORES, Core
from evidence import Json, option
from evidence.elaboration import (
    declared_modules,
    digests,
    elaborated,
    read_verilog,
    require_plain,
)
from evidence.files import write_if_changed
from evidence.inputs import hashes

# As in board/rtl/k1_board.v. Each further core has the next window, and the next interrupt.
TOP = "k1_board"
CORE_ADDRESS = 0x43C0_0000
INTERRUPT = 61
# A fourth signer would need more DSP blocks than the largest part has.
MOST_CORES = 3

SHELL = [Path("board/rtl", name) for name in ("k1_board.v", "k1_bridge.v", "k1_burst.v")]
BUILDS = Path("build/board")


@dataclass(frozen=True)
class Window:
    """A core, as one design holds it."""

    core: Core
    instance: str
    address: int
    interrupt: int
    suffix: str
    """It ends the names of the core's modules, if an earlier core has others by those names."""

    def named(self, module: str) -> str:
        return module + self.suffix

    @property
    def module(self) -> str:
        return self.named(self.core.module)

    def verilog(self, tree: Path) -> dict[str, str]:
        texts = read_verilog(*(tree / path for path in self.core.files))
        if not self.suffix:
            return texts
        modules = "|".join(name for text in texts.values() for name in declared_modules(text))
        names = re.compile(rf"(?<![\w$])({modules})(?![\w$])")
        return {
            f"{self.named(Path(file).stem)}.v": names.sub(rf"\1{self.suffix}", text)
            for file, text in texts.items()
        }


def _clash(one: Core, other: Core) -> bool:
    files = {path.name: path for path in one.files}
    return any(files.get(path.name, path) != path for path in other.files)


@dataclass(frozen=True)
class BoardDesign:
    cores: tuple[Core, ...]

    @classmethod
    def of(cls, *cores: Core) -> "BoardDesign":
        return cls(cores)

    @property
    def name(self) -> str:
        """The value of CORE= that builds it."""
        return ",".join(core.name for core in self.cores)

    @property
    def label(self) -> str:
        """For the names of its folders, steps and claims."""
        return self.name.replace(",", "-")

    def __str__(self) -> str:
        return f"the {' and '.join(x.name for x in self.cores)} core{'s' * self.has_switch}"

    @property
    def has_switch(self) -> bool:
        return len(self.cores) > 1

    @property
    def claim_suffix(self) -> str:
        return f".{self.label}" if self.has_switch else self.cores[0].claim_suffix

    def goal(self, name: str) -> str:
        """The form of `prove` or `equiv` under which its bus and its shell are proved."""
        return f"{name}-{self.label}" if self.has_switch else self.cores[0].goal(name)

    @property
    def equiv_goals(self) -> list[str]:
        return [self.goal("equiv"), *["equiv-several"] * (self in PROVED_IN_CI)]

    @property
    def windows(self) -> list[Window]:
        def suffix(core: Core) -> str:
            earlier = self.cores[: self.cores.index(core)]
            return f"_{core.name}" * any(_clash(core, other) for other in earlier)

        return [
            Window(
                core,
                f"core{index}" if self.has_switch else "core",
                CORE_ADDRESS + index * WINDOW_BYTES,
                INTERRUPT + index,
                suffix(core),
            )
            for index, core in enumerate(self.cores)
        ]

    @property
    def sources(self) -> list[Path]:
        shell = [*SHELL, *[switch.TEMPLATE] * self.has_switch]
        return list(dict.fromkeys([*shell, *(path for core in self.cores for path in core.files)]))

    @property
    def inputs(self) -> list[str | Path]:
        return [*SHELL, *(pattern for core in self.cores for pattern in core.patterns)]

    @property
    def mhz(self) -> int:
        return min(core.mhz for core in self.cores)

    @property
    def wide_sums(self) -> list[str]:
        return [x.named(module) for x in self.windows for module in x.core.wide_sums]

    @property
    def ports(self) -> tuple[tuple[str, int, str], ...]:
        """A core that has any is alone."""
        return self.cores[0].ports

    def _with_ports(self, top: str) -> str:
        if not self.ports:
            return top
        declared = (f"    {way} wire [{width - 1}:0] {name}" for way, width, name in self.ports)
        passed = "".join(f",\n      .{name}({name})" for *_, name in self.ports)
        heading = "\n".join([f"module {TOP} (", ",\n".join(declared), ");"])
        return top.replace(f"module {TOP};", heading).replace(".irq(irq)", f".irq(irq){passed}")

    def verilog(self, tree: Path = Path()) -> dict[str, str]:
        """It is all that any tool is given."""
        texts = read_verilog(*(tree / path for path in SHELL))
        top, windows = self._with_ports(texts[f"{TOP}.v"]), self.windows
        if self.has_switch:
            texts[f"{TOP}.v"] = switch.put_in(top, {x.instance: x.module for x in windows})
        else:
            texts[f"{TOP}.v"] = top.replace("K1_CORE ", f"{windows[0].module} ")
        return texts | {name: text for x in windows for name, text in x.verilog(tree).items()}

    def record(self) -> Json:
        """The hashes of its sources, and of what they are elaborated into."""
        return {"sources": hashes(self.sources), "elaborated": digests(elaborated(self.verilog()))}

    def export(self, folder: Path, tree: Path = Path()) -> list[Path]:
        """For a tool that reads the text itself. The shell's files come first."""
        verilog = self.verilog(tree)
        for name, text in verilog.items():
            require_plain(name, text)
            write_if_changed(folder / name, text)
        return [folder / name for name in verilog]


# A list is in the order of CORES. A core with a driver of its own is always alone.
_SHARING = [core for core in ACCELERATORS.values() if core not in CALCULATORS]
_LISTS = (combinations_with_replacement(_SHARING, n) for n in range(2, MOST_CORES + 1))
_EVERY = [*zip(CORES.values()), *(cores for lists in _LISTS for cores in lists)]
DESIGNS = {design.name: design for design in map(BoardDesign, _EVERY)}
# `make check` proves these: a core twice, and two that differ.
PROVED_IN_CI = [DESIGNS["bluespec,bluespec"], DESIGNS["p256,wide"]]


def _is_in_use(design: BoardDesign) -> bool:
    is_asked_for = sorted(option("CORE").split(",")) == sorted(design.name.split(","))
    return is_asked_for or design in PROVED_IN_CI or any(BUILDS.glob(f"*-{design.label}"))


# The lists are too many to declare checks for all, so only those that are in use here have any.
DECLARED = [design for design in DESIGNS.values() if not design.has_switch or _is_in_use(design)]
