"""The RTL and the netlist as circuits. Yosys's front end gives the Verilog its meaning."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from board.flow import programs
from board.flow.netlist import LUTS_OF_RAM, Bit, Json, Netlist
from board.flow.synthesis import Design
from board.netlist import UnsupportedError, block_ram, models
from board.netlist.circuit import Circuit, Column, Net, Register
from evidence.elaboration import lay_out

TIMEOUT_SECONDS = 600
_PROCESSES = ["proc -norom -noopt", "flatten", "delete t:$scopeinfo", "opt_clean"]
# Products stay whole, for Aig.multiply. With -keepdc, no undefined value is resolved.
_TO_GATES = ["opt_merge -keepdc", "techmap t:* t:$mul t:$mem_v2 %u %d", "opt_clean"]


def _run_yosys(steps: Iterable[str], folder: Path) -> dict[str, Json]:
    folder.mkdir(parents=True, exist_ok=True)
    script = "\n".join([*steps, "write_json gates.json", ""])
    (folder / "gates.ys").write_text(script, encoding="utf-8")
    programs.run(["yosys", "-qq", "gates.ys"], folder, TIMEOUT_SECONDS)
    modules: dict[str, Json] = json.loads((folder / "gates.json").read_bytes())["modules"]
    (folder / "gates.json").unlink()
    return modules


def _public_wires(module: Json) -> dict[str, list[Bit]]:
    return {name: wire["bits"] for name, wire in module["netnames"].items() if name[0] != "$"}


def _initial_values(module: Json) -> dict[Bit, str]:
    return {
        bit: value
        for wire in module["netnames"].values()
        for bit, value in zip(wire["bits"], wire["attributes"].get("init", "")[::-1], strict=False)
        if value != "x"
    }


def _bit_names(module: Json) -> dict[Bit, str]:
    """The last part of a register's name begins with rg_ in Bluespec. Else the shortest name."""
    wires = _public_wires(module)
    order = sorted(wires, key=lambda name: (".rg_" in name and "$" not in name, -len(name)))
    return {bit: name for name in order for bit in wires[name]}


def _add_boundary(
    circuit: Circuit, module: Json, netlist: Netlist, net_of: Callable[[Bit], Net]
) -> None:
    """The ports, the PS7, the clock buffer and the names: what both designs have."""
    # For each pin, its bits and whether the design drives them.
    pins = {
        name: (port["bits"], port["direction"] == "output")
        for name, port in module["ports"].items()
    }
    for name, cell in module["cells"].items():
        connections = cell["connections"]
        if cell["type"] == "BUFG":
            circuit.connect(net_of(connections["O"][0]), net_of(connections["I"][0]))
        elif cell["type"] == "PS7":
            ports = netlist.modules["PS7"]["ports"]
            for pin, bits in connections.items():
                pins[f"{name}.{pin}"] = bits, ports[pin]["direction"] == "input"
    for name, (bits, driven) in pins.items():
        for index, bit in enumerate(bits):
            if driven:
                circuit.outputs[name, index] = net_of(bit)
            else:
                circuit.inputs[net_of(bit)] = name, index
    circuit.wires = {name: list(map(net_of, bits)) for name, bits in _public_wires(module).items()}


def _add_memory(
    circuit: Circuit, name: str, cell: Json, block_bits: int, net_of: Callable[[Bit], Net]
) -> None:
    """A ROM deeper than the netlist's blocks becomes banks, and a register that chooses one."""
    settings = cell["parameters"]
    pins = {pin: list(map(net_of, bits)) for pin, bits in cell["connections"].items()}
    number = {key: int(settings[key], 2) for key in ("WIDTH", "ABITS", "RD_PORTS", "WR_PORTS")}
    width, written = number["WIDTH"], number["WR_PORTS"]
    zero = ("OFFSET", "RD_TRANSPARENCY_MASK", "RD_WIDE_CONTINUATION", "WR_WIDE_CONTINUATION")
    one = ["RD_CLK_ENABLE", "RD_CLK_POLARITY", *["WR_CLK_ENABLE", "WR_CLK_POLARITY"] * written]
    if (
        (number["RD_PORTS"], pins["RD_SRST"], pins["RD_ARST"]) != (1, [0], [0])
        or written > 1
        or (written and number["ABITS"] > block_bits)
        or any("1" in settings[key] for key in zero)
        or any(settings[key] != "1" for key in one)
        or set(settings["RD_INIT_VALUE"]) != {"x"}
    ):
        raise UnsupportedError(f"{name} is neither a plain ROM nor a read-first RAM one block deep")
    circuit.clocks |= {*pins["RD_CLK"], *pins["WR_CLK"]}

    [enable], address = pins["RD_EN"], pins["RD_ADDR"][:block_bits]
    bank_bits = []
    for bit in pins["RD_ADDR"][block_bits:]:
        bank_bits.append(held := circuit.new_net())
        circuit.registers[held] = Register(name, circuit.gate("$_MUX_", enable, bit, held), "x")
    contents, depth = settings["INIT"][::-1], 1 << len(address)
    # Columns with the same contents and inputs are one.
    distinct: dict[tuple[str, Net, Net], Net] = {}
    for index, output in enumerate(pins["RD_DATA"]):
        whole = contents[index::width].ljust(1 << number["ABITS"], "x")
        write, data = (pins["WR_EN"][index], pins["WR_DATA"][index]) if written else (0, 0)
        banks = []
        for start in range(0, len(whole), depth):
            part = whole[start : start + depth]
            if (part, write, data) not in distinct:
                distinct[part, write, data] = circuit.new_net()
                column = Column(name, part, enable, address, write, pins["WR_ADDR"], data)
                circuit.add_column(circuit.last_net, column)
            banks.append(distinct[part, write, data])
        for held in bank_bits:
            pairs = zip(banks[1::2], banks[::2], strict=True)
            banks = [circuit.gate("$_MUX_", held, *pair) for pair in pairs]
        circuit.connect(output, banks[0])


def _block_address_bits(netlist: Netlist) -> dict[str, int]:
    """For each memory that is in block RAM, how many address pins of a block are in use."""
    bits: dict[str, int] = defaultdict(int)
    for name, cell in netlist.cells.items():
        if cell["type"] in block_ram.ADDRESS_BITS:
            address = block_ram.decode(cell).read_address
            used = max(index + 1 for index, bit in enumerate(address) if bit != "0")
            memory = block_ram.memory_name(name)
            bits[memory] = max(bits[memory], used)
    return bits


def _add_cell(
    circuit: Circuit,
    cell: Json,
    net_of: Callable[[Bit], Net],
    register: Callable[[Bit, Net], Register],
) -> None:
    pins = cell["connections"]
    if cell["type"] == "$_DFF_P_":
        circuit.registers[net_of(pins["Q"][0])] = register(pins["Q"][0], net_of(pins["D"][0]))
        circuit.clocks.add(net_of(pins["C"][0]))
    else:
        circuit.add_logic(cell, net_of)


def rtl_circuit(design: Design, netlist: Netlist, folder: Path) -> Circuit:
    """The memories that `netlist` has in block RAM stay memories. The others become registers."""
    blocks = _block_address_bits(netlist)
    others = " ".join(["t:$mem_v2", *(f"c:{name} %d" for name in blocks)])
    steps = [
        lay_out(design.verilog, folder),
        "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v",
        f"hierarchy -check -purge_lib -top {design.top}",
        *(*_PROCESSES, "memory_collect", f"memory_map {others}", "memory_dff", *_TO_GATES),
    ]
    module = _run_yosys(steps, folder)[design.top]
    circuit = Circuit()
    net_of, names, initial = circuit.numbering(), _bit_names(module), _initial_values(module)

    def register(bit: Bit, next_value: Net) -> Register:
        return Register(names.get(bit, "unnamed"), next_value, initial.get(bit, "x"))

    _add_boundary(circuit, module, netlist, net_of)
    for name, cell in module["cells"].items():
        if cell["type"] == "$mem_v2":
            _add_memory(circuit, name, cell, blocks[name], net_of)
        elif cell["type"] not in ("PS7", "BUFG"):
            _add_cell(circuit, cell, net_of, register)
    return circuit


def _configured_model(cell: Json) -> str:
    """The text of a module, after its name: the cell, with its settings and its constant pins."""
    ports, pins = [], {}
    for pin, bits in cell["connections"].items():
        if bits:
            ports.append(f"{cell['port_directions'][pin]} [{len(bits) - 1}:0] {pin}")
            parts = [f"1'b{b}" if b in ("0", "1") else f"{pin}[{i}]" for i, b in enumerate(bits)]
            pins[pin] = f"{{{', '.join(reversed(parts))}}}"
    body = models.instance(cell["type"], "it", cell["parameters"], pins)
    return f"({', '.join(ports)});\n{body}\nendmodule\n"


class CellLibrary:
    """Yosys's models as gates, each elaborated once for each way in which it is configured."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._gates: dict[str, Json] = {}

    def gates_of(self, cells: Mapping[str, Json]) -> dict[str, Json]:
        texts = {name: _configured_model(cell) for name, cell in cells.items()}
        if missing := sorted(set(texts.values()) - self._gates.keys()):
            source = models.source_of(cell["type"] for cell in cells.values())
            source += "".join(f"module cell{index} {text}" for index, text in enumerate(missing))
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / "cells.v").write_text(source, encoding="utf-8")
            steps = ["read_verilog -sv cells.v", "hierarchy -check", *_PROCESSES]
            steps += ["delete * cell* %d", "opt_expr -keepdc", "opt_clean", *_TO_GATES]
            modules = _run_yosys([*steps, "opt_expr -keepdc", "opt_clean"], self._folder)
            self._gates |= {text: modules[f"cell{index}"] for index, text in enumerate(missing)}
        return {name: self._gates[text] for name, text in texts.items()}


def _add_primitive(
    circuit: Circuit, name: str, cell: Json, model: Json, outer: Callable[[Bit], Net]
) -> None:
    # The model's bit and the design's, for each pin.
    pins: dict[str, list[tuple[Bit, Bit]]] = {"input": [], "output": []}
    for pin, port in model["ports"].items():
        pins[port["direction"]] += zip(port["bits"], cell["connections"][pin], strict=True)
    net_of = circuit.numbering({inner: outer(bit) for inner, bit in pins["input"]})
    # nextpnr drops the initial contents of LUT RAM.
    initial = {} if cell["type"] in LUTS_OF_RAM else _initial_values(model)

    def register(bit: Bit, next_value: Net) -> Register:
        return Register(name, next_value, initial.get(bit, "x"), cell["type"])

    for gate in model["cells"].values():
        _add_cell(circuit, gate, net_of, register)
    for inner, bit in pins["output"]:
        circuit.connect(outer(bit), net_of(inner))


def _add_block(circuit: Circuit, name: str, cell: Json, net_of: Callable[[Bit], Net]) -> None:
    memory = block_ram.decode(cell)
    circuit.clocks.add(net_of(memory.clock))
    for column in memory.columns:
        enables = net_of(memory.write_enable), net_of(column.write_enable)
        described = Column(
            name=block_ram.memory_name(name),
            contents=column.contents,
            read_enable=net_of(memory.read_enable),
            read_address=list(map(net_of, memory.read_address)),
            write_enable=circuit.gate("$_AND_", *enables) if all(enables) else 0,
            write_address=list(map(net_of, memory.write_address)),
            write_data=net_of(column.write_data),
        )
        circuit.add_column(net_of(column.output), described)


def netlist_circuit(netlist: Netlist, library: CellLibrary) -> Circuit:
    circuit = Circuit()
    net_of = circuit.numbering()
    _add_boundary(circuit, netlist.modules[netlist.top], netlist, net_of)
    primitives = {}
    for name, cell in netlist.cells.items():
        if cell["type"] in block_ram.ADDRESS_BITS:
            _add_block(circuit, name, cell, net_of)
        elif cell["type"] not in ("PS7", "BUFG"):
            primitives[name] = cell
    for name, model in library.gates_of(primitives).items():
        _add_primitive(circuit, name, primitives[name], model, net_of)
    return circuit
