"""Turn RTL into one combinational module, from a state to the next. Trusted.

Register i becomes the input q<i> and the output d<i>. Initial values are dropped, and whatever the
RTL leaves undefined becomes the input `undefined`, so a proof about the module covers every choice.
"""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidence import Unknown, yosys
from evidence.elaboration import SUFFIX
from evidence.templates import render
from extracted.frontend.program import Function
from formal.hls.interface import TIED_HIGH, find_interface


@dataclass(frozen=True)
class Register:
    name: str
    width: int


@dataclass(frozen=True)
class Machine:
    module: str
    registers: list[Register]
    undefined_bits: int
    # The same module, for the solver and for the simulator.
    rtlil: str
    verilog: Path


def _yosys(work: Path, *script: str) -> None:
    yosys.run(script, work, "the RTL")


def _open_registers(netlist: dict[str, Any]) -> tuple[list[Register], int]:
    """Replace each flip-flop of the JSON netlist with a pair of ports."""
    ports, undefined = netlist["ports"], []
    registers: list[Register] = []
    names = {
        tuple(net["bits"]): name
        for name, net in netlist["netnames"].items()
        if "k1_register" in net["attributes"]
    }

    def declared(cell: str) -> str:
        bits = netlist["cells"][cell]["connections"].get("Q", [])
        return names.get(tuple(bits), cell).removeprefix("rtl.") if bits else cell

    for name in sorted(netlist["cells"], key=declared):
        cell, name_in_rtl = netlist["cells"][name], declared(name)
        pins = cell["connections"]
        if cell["type"] == "$anyseq":
            undefined += netlist["cells"].pop(name)["connections"]["Y"]
        elif cell["type"] == "$dff":
            rising = int(cell["parameters"]["CLK_POLARITY"], 2)
            if pins["CLK"] != ports["clock"]["bits"] or not rising:
                raise Unknown(f"{name_in_rtl} is not clocked by the rising edge of ap_clk")
            ports[f"q{len(registers)}"] = {"direction": "input", "bits": pins["Q"]}
            ports[f"d{len(registers)}"] = {"direction": "output", "bits": pins["D"]}
            registers.append(Register(name_in_rtl, len(pins["Q"])))
            del netlist["cells"][name]
        elif not re.fullmatch(rf"{yosys.LOGIC}|\$scopeinfo", cell["type"]):
            raise Unknown(f"the proof does not handle the {cell['type']} cell {name}")
    # The clock, were it read as data, would be one more undefined bit.
    undefined += ports.pop("clock")["bits"]
    ports["undefined"] = {"direction": "input", "bits": undefined}
    netlist["netnames"] = {}
    return registers, len(undefined)


def read_machine(
    files: dict[str, str], function: Function, parameters: list[str], top: str | None, work: Path
) -> Machine:
    """`files` gives each source's text, by a name that needs no quoting. Headers end in h.

    They are Verilog from anywhere, or else a design of ours as it was elaborated.
    """
    shutil.rmtree(work, ignore_errors=True)
    (work / "rtl").mkdir(parents=True)
    for name, text in files.items():
        (work / "rtl" / name).write_text(text, encoding="utf-8")
    sources = " ".join(f"rtl/{name}" for name in files if not name.endswith("h"))
    is_elaborated = any(name.endswith(SUFFIX) for name in files)
    reader = "read_rtlil" if is_elaborated else "read_verilog -sv"

    _yosys(work, f"{reader} -lib {sources}", "write_json ports.json")
    modules = {
        name: {port: len(fields["bits"]) for port, fields in module["ports"].items()}
        for name, module in json.loads((work / "ports.json").read_bytes())["modules"].items()
    }
    interface = find_interface(modules, function, parameters, top)
    adapter = render(__file__, "hls_adapter.v", vars(interface), tied_high=TIED_HIGH)
    (work / "adapter.v").write_text(adapter, encoding="utf-8")

    _yosys(
        work,
        f"{reader}{'' if is_elaborated else ' -defer'} {sources}",
        "read_verilog -sv -defer adapter.v",
        *("hierarchy -simcheck -top machine", "proc -noopt"),
        # For messages: of a register's many aliases, the one that it was declared with.
        "setattr -set k1_register 1 t:$dff %co:+[Q] w:* %i",
        *("setattr -unset keep_hierarchy", "setattr -mod -unset keep_hierarchy", "flatten"),
        *("chformal -remove", "delete t:$print", "memory_collect", "memory_map"),
        *("setattr -unset init", "setundef -undriven -anyseq", "opt_clean", "check -assert"),
        "write_json flat.json",
    )
    netlist = json.loads((work / "flat.json").read_bytes())["modules"]["machine"]
    registers, undefined_bits = _open_registers(netlist)
    (work / "open.json").write_text(json.dumps({"modules": {"machine": netlist}}), encoding="utf-8")
    _yosys(
        work,
        *("read_json open.json", "setattr -unset src", "opt -fine -keepdc", "wreduce -keepdc"),
        *("opt_clean -purge", "write_rtlil machine.il"),
        "write_verilog -noattr machine.v",
    )
    rtlil = (work / "machine.il").read_text(encoding="utf-8")
    return Machine(interface.module, registers, undefined_bits, rtlil, work / "machine.v")
