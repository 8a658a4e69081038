"""Have Yosys elaborate a printed module, and write its cells down as Netlist.v understands them."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path

from evidence import Json, yosys
from evidence.templates import render
from formal.sequencer.printing import (
    Function,
    Module,
    Printed,
    Record,
    Shape,
    leaves,
    questions,
    width_of,
)
from formal.sequencer.translator import Unsupported

# Least significant first. A bit is a net's number, or a string: "0", "1" or "x".
type Bits = list[int | str]

_UNARY = ("pos", "not", "logic_not")
_BINARY = ("add", "sub", "mul", "and", "or", "xor", "eq", "lt", "le", "logic_and", "logic_or")
_SHIFTS = ("sshl", "sshr")
_SCRIPT = (
    "read_verilog -formal -sv leaves.sv; hierarchy -check -top leaves; flatten; "
    "delete t:$scopeinfo; write_json leaves.json"
)


@dataclass(frozen=True)
class Open:
    """An input, or a function that was left open. Netlist.v knows it by its `number`."""

    number: int
    shape: Shape

    @property
    def width(self) -> int:
        return self.shape.width if isinstance(self.shape, Function) else width_of(self.shape)


def opens(module: Module) -> dict[str, Open]:
    found = [x for port, shape in module.inputs.items() for x in leaves(port, shape)]
    found += module.opaque.items()
    return {path: Open(number, shape) for number, (path, shape) in enumerate(found, 1)}


@dataclass(frozen=True)
class Netlist:
    """The fields of Netlist.v's record, in Gallina."""

    drivers: list[str]
    fits: str
    ports: list[list[str]]


def _elaborate(text: str, work: Path) -> Json:
    work.mkdir(parents=True, exist_ok=True)
    (work / "leaves.sv").write_text(text, encoding="utf-8")
    yosys.run([_SCRIPT], work, str(work / "leaves.sv"))
    return dict(json.loads((work / "leaves.json").read_bytes())["modules"]["leaves"])


class _Reader:
    """`calls` gives each input port its `Open`, and the output ports of its arguments."""

    def __init__(self, top: Json, calls: dict[str, tuple[Open, list[str]]]) -> None:
        self.calls, self.drivers = calls, list[str]()
        self.ports = {x.removeprefix("port."): port["bits"] for x, port in top["ports"].items()}
        self.cells = top["cells"]
        self.driven = {name: self.ports[name] for name in calls}
        self.driven |= {name: cell["connections"].get("Y", []) for name, cell in self.cells.items()}
        every = [bit for bits in self.driven.values() for bit in bits]
        if len(every) != len({bit for bit in every if isinstance(bit, int)}):
            raise Unsupported("a net has two drivers")
        self.begins = {bits[0]: name for name, bits in self.driven.items() if bits}
        self.net = cache(self._net)
        # A cell that no output depends on, such as an assumption, must be understood too.
        for name in self.cells:
            self.net(name)

    def signal(self, bits: Bits, *, signed: bool = False) -> str:
        """A constant; or the low bits of a net, then copies of the last of them, then zeros."""
        if {*bits} <= {"0", "1"}:
            number = int("".join(map(str, reversed(bits))), 2)
            return f"(Constant ({number - ((signed and bits[-1] == '1') << len(bits)):#x}))"
        if bits[0] not in self.begins:
            raise Unsupported("a signal is undriven, or begins amid a net")
        source = self.begins[bits[0]]
        pairs = zip(bits, self.driven[source], strict=False)
        taken = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        extended = taken + len(list(takewhile(lambda bit: bit == bits[taken - 1], bits[taken:])))
        if {*bits[extended:]} - {"0"}:
            raise Unsupported("a signal joins several nets")
        text = f"(Net {self.net(source)})"
        if extended > taken:
            text = f"(Bits true {taken} {text})"
        return f"(Bits {str(signed and extended == len(bits)).lower()} {extended} {text})"

    def _cell(self, kind: str, pins: dict[str, Bits], parameters: dict[str, str]) -> str:
        def operand(pin: str) -> str:
            return self.signal(pins[pin], signed="1" in parameters.get(f"{pin}_SIGNED", ""))

        if kind == "mux":
            # All three of A, B and Y are equally wide, so either reading gives Y the same bits.
            choices = " ".join(self.signal(pins[pin], signed=True) for pin in "BA")
            return f"(Mux {operand('S')} {choices})"
        if kind in (*_UNARY, "reduce_bool"):
            return f"(Cell {kind if kind in _UNARY else 'ne'} {operand('A')} (Constant 0))"
        if kind in _SHIFTS:
            return f"(Cell {kind} {operand('A')} {self.signal(pins['B'])})"
        if kind in _BINARY and (
            kind.startswith("logic") or parameters["A_SIGNED"] == parameters["B_SIGNED"]
        ):
            return f"(Cell {kind} {operand('A')} {operand('B')})"
        raise Unsupported(f"no meaning is given to such a ${kind}")

    def _net(self, source: str) -> int:
        """Each driver comes after those of its operands, so the nets have values. A loop raises.

        The driver is not cut to the net's width, since `signal` never takes more bits than that.
        """
        if source in self.calls:
            opened, arguments = self.calls[source]
            given = "; ".join(self.signal(self.ports[argument]) for argument in arguments)
            driver = f"(Open {opened.number} [{given}])"
        else:
            cell = self.cells[source]
            driver = self._cell(cell["type"][1:], cell["connections"], cell["parameters"])
        self.drivers.append(f"({len(self.drivers) + 1}%positive, {driver})")
        return len(self.drivers)


def read(module: Module, printed: Printed, verilog: str, instance: str, work: Path) -> Netlist:
    """`verilog` defines the module. Of `printed`, only the names of the calls are taken."""
    calls: dict[str, tuple[Open, list[str]]] = {}
    outputs: dict[str, Shape] = {"fits": bool}
    for path, opened in opens(module).items():
        if isinstance(opened.shape, Function):
            function = path.rpartition(".")[2]
            for call in (f"{function}_{n}" for n in range(len(printed.calls.get(function, [])))):
                arguments = dict(leaves(f"{call}_of", Record(opened.shape.arguments)))
                calls[call] = (opened, list(arguments))
                outputs |= arguments
        else:
            calls[path] = (opened, [])
    ports = [dict(leaves(path, shape)) for path, _, shape in questions(module)]
    outputs |= {path: shape for port in ports for path, shape in port.items()}
    text = render(
        __file__,
        "leaves.sv",
        name=module.name,
        verilog=verilog,
        instance=instance,
        inputs={path: opened.width for path, (opened, _) in calls.items()},
        outputs={path: width_of(shape) for path, shape in outputs.items()},
    )
    reader = _Reader(_elaborate(text, work), calls)
    signals = {path: reader.signal(reader.ports[path]) for path in outputs}
    return Netlist(reader.drivers, signals["fits"], [[signals[x] for x in port] for port in ports])
