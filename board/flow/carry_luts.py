"""The LUTs that drive a carry chain's S and DI inputs, which are those of its own slice."""

import copy
import itertools
from collections import Counter

from board.flow.netlist import Bit, Json, Netlist, bits_of, inverse

SHARED_INPUTS = 5  # the two LUTs of a lane have this many between them


def _buffer(bit: Bit) -> Json:
    return {
        "type": "LUT1",
        "parameters": {"INIT": "10"},
        "port_directions": {"I0": "input", "O": "output"},
        "connections": {"I0": [bit]},
    }


def _drivers(netlist: Netlist, *types: str) -> dict[Bit, str]:
    return {cell["connections"]["O"][0]: name for name, cell in netlist.cells_of(*types).items()}


def _users(netlist: Netlist) -> Counter[Bit]:
    ports = netlist.module["ports"].values()
    users = Counter(bit for cell in netlist.cells.values() for bit in bits_of(cell, "input"))
    return users + Counter(bit for port in ports for bit in port["bits"])


def absorb_operands(netlist: Netlist) -> None:
    """Merges the LUT that computes an adder's operand into the one that adds it.

    S is the XOR of the operands, and DI matters only where they are equal, so it can be either.
    Yosys may take the computed one, which then needs a LUT to itself.
    """
    cells, users = netlist.cells, _users(netlist)
    drivers = _drivers(netlist, "LUT2", "LUT3", "LUT4")
    absorbed = set()
    for carry in netlist.cells_of("CARRY4").values():
        pins = carry["connections"]
        for lane, (s, computed) in enumerate(zip(pins["S"], pins["DI"], strict=True)):
            if s not in drivers or computed not in drivers or users[computed] != 2:
                continue
            xor, operand = cells[drivers[s]], cells[drivers[computed]]
            others = [bit for bit in bits_of(xor, "input") if bit != computed]
            operands = bits_of(operand, "input")
            if xor["parameters"]["INIT"] != "0110" or len(others) != 1 or others[0] in operands:
                continue
            table, port = operand["parameters"]["INIT"], f"I{len(operands)}"
            xor["type"] = f"LUT{len(operands) + 1}"
            xor["parameters"]["INIT"] = inverse(table) + table
            xor["connections"] = operand["connections"] | {port: others, "O": [s]}
            xor["port_directions"] = operand["port_directions"] | {port: "input"}
            pins["DI"][lane] = others[0]
            del cells[drivers.pop(computed)]
            absorbed.add(computed)
    for net in netlist.module["netnames"].values():
        net["bits"] = ["x" if bit in absorbed else bit for bit in net["bits"]]


def add_private_luts(netlist: Netlist) -> None:
    """Where a chain's LUT has other users too, nextpnr adds a second that passes the signal on,
    at about 0.5 ns. A copy costs nothing."""
    cells, users = netlist.cells, _users(netlist)
    drivers = _drivers(netlist, "INV", "LUT1", "LUT2", "LUT3", "LUT4", "LUT5")
    luts = {bit: cells[name] for bit, name in drivers.items()}
    named = [bit for net in netlist.module["netnames"].values() for bit in net["bits"]]
    new_bits = itertools.count(1 + max(bit for bit in [0, *named, *users] if isinstance(bit, int)))

    for name, carry in netlist.cells_of("CARRY4").items():
        connections = carry["connections"]
        for lane, bits in enumerate(zip(connections["S"], connections["DI"], strict=True)):
            choices = [[luts[bit], _buffer(bit)] if bit in luts else [_buffer(bit)] for bit in bits]
            chosen = next(
                pair
                for pair in itertools.product(*choices)
                if len({bit for lut in pair for bit in bits_of(lut, "input")}) <= SHARED_INPUTS
            )
            for port, bit, lut in zip(("S", "DI"), bits, chosen, strict=True):
                is_original = lut is luts.get(bit)
                if isinstance(bit, str) or (is_original and users[bit] == 1):
                    continue
                private = cells[f"{name}${port}{lane}"] = copy.deepcopy(lut)
                connections[port][lane] = next(new_bits)
                private["connections"]["O"] = [connections[port][lane]]
                users.subtract([bit])
                users.update(bits_of(private, "input"))
