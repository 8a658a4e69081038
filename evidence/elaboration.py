"""The one reading of a design's Verilog. Proofs, synthesis and the netlist's check all start here.

Yosys elaborates each file on its own into RTLIL, its internal form, and the result is kept under
the hash of the text. Only plain Verilog is taken: no macro, option or other file can change what
it means, so a simulator or a vendor's tool that is given the same text reads the same design.
"""

import hashlib
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from evidence import Refuted, Unknown, yosys
from evidence.files import write_if_changed

# Texts, by their files' names. Each file's top module has its name.
Verilog = Mapping[str, str]

SUFFIX = ".il"
_KEPT = Path("build/cache/elaborated")
# Nothing is optimised, and each `case` stays logic. A memory's words become one cell, and their
# wires go. That is not done beside an instance, which Yosys cannot see here and would drop.
_ALONE = "m:* %m t:* t:$* %d %m %d"
_PASSES = (
    f"proc -norom -noopt; opt_clean {_ALONE}; memory_collect {_ALONE}; memory_unpack t:$mem_v2 %m"
)
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n\\]*"', re.S)
_ADDRESSED_TO_A_TOOL = re.compile(
    r"(//|/\*)\s*(synopsys|synthesis|synth|pragma|verilator|xilinx|rtl_synthesis)\b", re.I
)
_HARMLESS = re.compile(
    r"`default_nettype (none|wire)\b|\$(un)?signed\b"
    r"|\(\* (r[ao]m_style|ASYNC_REG|fsm_encoding) = +\*\)"
)
# Tools read each of these in their own way, or only some tools read it at all.
_NOT_PLAIN = {
    "a macro or directive": r"`\w*",
    "an attribute": r"\(\*(?!\)).*",
    "a system task": r"(?<![\w$])\$\w+",
    "an escaped name": r"\\\S*",
    "a name that reaches into another module": r"(?<![\w$])[a-zA-Z_][\w$]*\s*\.\s*\w+|\]\s*\.",
    "a statement that is not for synthesis": (
        r"\b(assert|assume|restrict|cover|bind|force|alias|defparam|specify|config)\b"
    ),
    "a module that would hide one of the chip's cells": r"\bmodule\s+[A-Z][A-Z\d_]*\b",
}


def _code(text: str) -> str:
    """Without comments and strings, but with the same lines."""
    return _COMMENT_OR_STRING.sub(lambda x: " " + "\n" * x[0].count("\n"), text)


def require_plain(name: str, text: str) -> None:
    def refuse(what: str, found: re.Match[str]) -> Refuted:
        line = found.string.count("\n", 0, found.start()) + 1
        return Refuted(f"{name}:{line} is not plain Verilog: it has {what}, {found[0][:60]}")

    if found := _ADDRESSED_TO_A_TOOL.search(text):
        raise refuse("a comment that a tool obeys", found)
    code = _HARMLESS.sub(" ", _code(text))
    for what, pattern in _NOT_PLAIN.items():
        if found := re.search(pattern, code):
            raise refuse(what, found)


def declared_modules(text: str) -> list[str]:
    return re.findall(r"\b(?:macro)?module\s+([\w$]+)", _code(text))


@cache
def _yosys_version() -> str:
    return subprocess.check_output(["yosys", "-V"], text=True)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def elaborate(name: str, text: str) -> str:
    """The file's RTLIL."""
    require_plain(name, text)
    script = f"read_verilog -sv -noautowire {name}; hierarchy -top {Path(name).stem}; {_PASSES}"
    kept = _KEPT / digest(_yosys_version() + script + text)
    if not kept.exists():
        with TemporaryDirectory() as folder:
            Path(folder, name).write_text(text, encoding="utf-8")
            write_if_changed(kept, yosys.run([script, "write_rtlil"], Path(folder), name))
    return kept.read_text(encoding="utf-8")


def elaborated(verilog: Verilog) -> dict[str, str]:
    """The files that a tool reads in place of the Verilog."""
    return {Path(name).stem + SUFFIX: elaborate(name, text) for name, text in verilog.items()}


def reading(verilog: Verilog) -> str:
    """Yosys's command for those files."""
    return " ".join(["read_rtlil", *(Path(name).stem + SUFFIX for name in verilog)])


def lay_out(verilog: Verilog, folder: Path) -> str:
    """Writes them, and gives that command."""
    for name, rtlil in elaborated(verilog).items():
        write_if_changed(folder / name, rtlil)
    return reading(verilog)


def digests(files: Mapping[str, str]) -> dict[str, str]:
    """Of those among these files, for a record."""
    return {name: digest(text) for name, text in sorted(files.items()) if name.endswith(SUFFIX)}


def read_verilog(*paths: Path) -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@dataclass(frozen=True)
class Module:
    """What a harness needs to know of an elaborated file's top module."""

    widths: dict[str, int]
    inputs: list[str]
    outputs: list[str]
    children: dict[str, str]
    """The module of each instance."""
    registers: list[str]


@cache
def describe(name: str, text: str) -> Module:
    start = rf"^module \\{re.escape(Path(name).stem)}\n"
    [body] = re.findall(start + r"(.*?)^end$", elaborate(name, text), re.M | re.S)
    wires = re.findall(r"^  wire (?:width (\d+) )?(.*?)\\(\S+)$", body, re.M)
    wires = [wire for wire in wires if "$" not in wire[1]]
    stored = " ".join(re.findall(r"^    connect \\Q (.*)", body, re.M))
    if re.search(r"(^| )\$", stored):
        raise Unknown(f"{name} has a register without a name")
    return Module(
        {wire: int(width or 1) for width, _, wire in wires},
        [wire for _, options, wire in wires if "input" in options],
        [wire for _, options, wire in wires if "output" in options],
        {x: child for child, x in re.findall(r"^  cell \\(\S+) \\(\S+)$", body, re.M)},
        sorted({*re.findall(r"\\(\S+)", stored)}),
    )
