"""Read straight-line C through clang's unoptimised IR. Anything unknown is refused.

`sroa` lifts locals out of memory and `simplifycfg` turns `?:` into `select`; neither reorders
arithmetic. Signed overflow is read as wrapping, and CBMC proves that none happens.
"""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from evidence import Unknown
from extracted.frontend.program import (
    Assignment,
    Call,
    Constant,
    Function,
    Operand,
    Port,
    Variable,
)

# The target is fixed so that every host reads the same program.
CLANG = [
    *("clang", "-std=c23", "--target=x86_64-unknown-none", "-ffreestanding", "-femit-all-decls"),
    *("-O0", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "-o", "-"),
]
OPT = ["opt", "-S", "-passes=sroa,simplifycfg"]

# Words that only promise something about a value, and so can be dropped.
HINTS = re.compile(r" (?:noundef|zeroext|signext|inbounds|nsw|nuw)\b|, align \d+")


class UnsupportedC(Unknown):
    """The C does not compile, or is not of the straight-line kind that the proofs take."""


class Pointer(NamedTuple):
    base: int | str  # a parameter's position, or a local's name
    cell: int = 0
    struct: str | None = None


class Source:
    """One C file. Its functions are read on demand."""

    def __init__(self, path: Path) -> None:
        text = None
        for command in ([*CLANG, str(path)], OPT):
            done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
            if done.returncode:
                raise UnsupportedC(f"{command[0]} rejects {path}:\n{done.stderr}")
            text = done.stdout
        text = HINTS.sub("", done.stdout)
        self.path = path
        self.structs = {
            name: fields.split(", ")
            for name, fields in re.findall(r"^(%struct\.\w+) = type <?\{ (.*) \}>?$", text, re.M)
        }
        self._texts = {
            name: (parameters.split(", "), body.splitlines())
            for name, parameters, body in re.findall(
                r"^define [a-z_ ]*void @(\w+)\(([^\n]*)\) #\d+ \{\n(.*?)^\}", text, re.M | re.S
            )
        }
        self._readers: dict[str, _Reader] = {}

    @property
    def names(self) -> list[str]:
        return list(self._texts)

    def function(self, name: str) -> Function:
        return self.reader(name).function

    def reader(self, name: str) -> "_Reader":
        if name not in self._texts:
            raise UnsupportedC(f"{self.path} has no function `void {name}(...)`")
        if name not in self._readers:
            self._readers[name] = _Reader(self, name, *self._texts[name])
        return self._readers[name]


class _Reader:
    """Runs one function symbolically. Memory is cells of whole integers, never reinterpreted."""

    def __init__(self, source: Source, name: str, parameters: list[str], lines: list[str]) -> None:
        self.source = source
        self.function = Function(name)
        self.values: dict[str, Operand] = {}
        self.pointers: dict[str, Pointer] = {}
        self.memory: dict[tuple[int | str, int], Operand] = {}
        # How each object is viewed: as one kind of struct, or as an array of one integer type.
        self.views: dict[int | str, str] = {}

        line = "its parameters"
        try:
            for position, line in enumerate(parameters):
                self._parameter(position, line)
            *statements, line = lines
            _insist(line.strip() == "ret void")
            for line in statements:
                self._statement(line.strip())
        except (KeyError, ValueError) as error:
            raise UnsupportedC(f"{source.path}: {name}: cannot read `{line.strip()}`") from error
        self.function.inputs = dict(sorted(self.function.inputs.items()))
        self.function.outputs = dict(sorted(self.function.outputs.items()))

    def _parameter(self, position: int, text: str) -> None:
        kind, name = text.split()
        if kind == "ptr":
            self.pointers[name] = Pointer(position)
        else:
            self.values[name] = self.function.inputs[Port(position, 0)] = Variable(_width(kind))

    def _operand(self, kind: str, text: str) -> Operand:
        if text.startswith("%"):
            return self.values[text]
        number = {"true": 1, "false": 0}[text] if text.isalpha() else int(text)
        return Constant(number % 2 ** _width(kind), _width(kind))

    def _view(self, pointer: Pointer, view: str) -> None:
        _insist(self.views.setdefault(pointer.base, view) == view)

    def _cell(self, pointer: Pointer, width: int) -> tuple[int | str, int]:
        self._view(pointer, pointer.struct or f"i{width}")
        if pointer.struct:
            field = self.source.structs[pointer.struct][pointer.cell]
            _insist(field in (f"i{width}", f"[{width // 8} x i8]"))
        return pointer.base, pointer.cell

    def _load(self, pointer: Pointer, width: int) -> Operand:
        cell = self._cell(pointer, width)
        if cell not in self.memory and isinstance(pointer.base, int):
            port = Port(pointer.base, pointer.cell)
            self.memory[cell] = self.function.inputs[port] = Variable(width)
        return self.memory[cell]  # a local that was never written is refused here

    def _store(self, pointer: Pointer, value: Operand) -> None:
        self.memory[self._cell(pointer, value.width)] = value
        if isinstance(pointer.base, int):
            self.function.outputs[Port(pointer.base, pointer.cell)] = value

    def _assign(self, name: str, kind: str, operator: str, *operands: Operand) -> None:
        self.values[name] = target = Variable(_width(kind))
        self.function.body.append(Assignment(target, operator, operands))

    def _element(self, kind: str, base: Pointer, index: str) -> Pointer:
        _insist(base.struct is None)
        self._view(base, kind)
        return Pointer(base.base, base.cell + int(index))

    def _statement(self, line: str) -> None:
        if call := re.fullmatch(r"call void @(\w+)\((.*)\)(?: #\d+)?", line):
            return self._call(call[1], [argument.split() for argument in call[2].split(", ")])
        match line.replace(",", "").split():
            case [name, "=", "alloca", *_]:
                self.pointers[name] = Pointer(name)
            case [name, "=", "getelementptr", kind, "ptr", base, "i64", index]:
                _width(kind)
                self.pointers[name] = self._element(kind, self.pointers[base], index)
            case [name, "=", "getelementptr", _, "x", kind, "ptr", base, "i64", "0", "i64", index]:
                self.pointers[name] = self._element(kind.rstrip("]"), self.pointers[base], index)
            case [name, "=", "getelementptr", struct, "ptr", base, "i32", "0", "i32", index]:
                _insist(self.pointers[base][1:] == (0, None))
                self.pointers[name] = Pointer(self.pointers[base].base, int(index), struct)
            case [name, "=", "load", kind, "ptr", pointer]:
                self.values[name] = self._load(self.pointers[pointer], _width(kind))
            case ["store", kind, value, "ptr", pointer]:
                self._store(self.pointers[pointer], self._operand(kind, value))
            case [name, "=", "add" | "sub" | "mul" | "and" | "or" | "xor" as operator, kind, x, y]:
                self._assign(name, kind, operator, self._operand(kind, x), self._operand(kind, y))
            case [name, "=", "shl" | "lshr" | "ashr" as operator, kind, x, places]:
                _insist(0 <= int(places) < _width(kind))
                operands = self._operand(kind, x), self._operand(kind, places)
                self._assign(name, kind, operator, *operands)
            case [name, "=", "zext" | "sext" | "trunc" as operator, old, x, "to", kind]:
                self._assign(name, kind, operator, self._operand(old, x))
            case [name, "=", "icmp", "ne", kind, x, "0"]:
                self._assign(name, "i1", "nonzero", self._operand(kind, x))
            case [name, "=", "select", "i1", condition, kind, x, _, y]:
                operands = self._operand(kind, x), self._operand(kind, y)
                self._assign(name, kind, "select", self._operand("i1", condition), *operands)
            case _:
                _insist(False)

    def _call(self, name: str, arguments: list[list[str]]) -> None:
        reader = self.source.reader(name)
        callee = reader.function

        def pointer(port: Port) -> Pointer:
            base, view = self.pointers[arguments[port.parameter][1]], reader.views[port.parameter]
            if view in self.source.structs:
                _insist(base[1:] == (0, None))
                return Pointer(base.base, port.cell, view)
            return self._element(view, base, str(port.cell))

        # The callee was read on the premise that what it writes overlaps no other parameter.
        ports = [
            port for port in {*callee.inputs, *callee.outputs} if port.parameter in reader.views
        ]
        cells = [pointer(port)[:2] for port in ports]
        _insist(all(cells.count(pointer(port)[:2]) == 1 for port in callee.outputs))

        values = tuple(
            self._load(pointer(port), variable.width)
            if port.parameter in reader.views
            else self._operand(*arguments[port.parameter])
            for port, variable in callee.inputs.items()
        )
        targets = tuple(Variable(value.width) for value in callee.outputs.values())
        self.function.body.append(Call(targets, callee, values))
        for port, target in zip(callee.outputs, targets, strict=True):
            self._store(pointer(port), target)


def _insist(condition: bool) -> None:
    if not condition:
        raise ValueError


def _width(kind: str) -> int:
    _insist(kind.startswith("i"))
    return int(kind[1:])
