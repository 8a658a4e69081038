"""The LUTs that drive a carry chain's S and DI inputs, which are those of its own slice."""

import copy
import itertools
from collections.abc import Mapping

from board.flow.netlist import Bit, Json, Netlist, bits_of, is_lut, lut, output_of, truth_table

SHARED_INPUTS = 5  # the two LUTs of a lane have this many between them


def _buffer(bit: Bit) -> Json:
    return lut([bit], "x", [False, True])


def _luts(netlist: Netlist) -> dict[Bit, str]:
    """By its output, each that is small enough to feed a chain."""
    return {
        output_of(cell): name
        for name, cell in netlist.cells.items()
        if is_lut(cell) and len(bits_of(cell, "input")) <= SHARED_INPUTS
    }


def _value(cell: Json, given: Mapping[Bit, bool]) -> bool:
    return truth_table(cell)[sum(given[bit] << i for i, bit in enumerate(bits_of(cell, "input")))]


def _absorbed(adding: Json, operand: Json) -> tuple[Json, Bit] | None:
    """A LUT for S that does without the operand's, and one of its inputs that serves as DI."""
    computed = output_of(operand)
    both = [*bits_of(adding, "input"), *bits_of(operand, "input")]
    inputs = [bit for bit in dict.fromkeys(both) if bit != computed]
    if len(inputs) > SHARED_INPUTS:
        return None
    rows = [
        dict(zip(inputs, reversed(values), strict=True))
        for values in itertools.product((False, True), repeat=len(inputs))
    ]
    rows = [row | {computed: _value(operand, row)} for row in rows]
    table = [_value(adding, row) for row in rows]
    for bit in inputs:
        if all(s or row[bit] == row[computed] for s, row in zip(table, rows, strict=True)):
            return lut(inputs, output_of(adding), table), bit
    return None


def absorb_operands(netlist: Netlist) -> None:
    """Merges the LUT that computes an adder's operand into the one that adds it.

    S is the XOR of the operands, and DI matters only where they are equal, so it can be either.
    Yosys may take the computed one, which then needs a LUT to itself.
    """
    cells, luts, absorbed = netlist.cells, _luts(netlist), set()
    for carry in netlist.cells_of("CARRY4").values():
        pins = carry["connections"]
        for lane, (s, computed) in enumerate(zip(pins["S"], pins["DI"], strict=True)):
            is_logic = s != computed and s in luts and computed in luts
            if is_logic and (found := _absorbed(cells[luts[s]], cells[luts[computed]])):
                cells[luts[s]], pins["DI"][lane] = found
                absorbed.add(computed)
    unused = absorbed - {*netlist.users()}
    for bit in unused:
        del cells[luts[bit]]
    netlist.unname(unused)


def add_private_luts(netlist: Netlist) -> None:
    """Where a chain's LUT has other users too, nextpnr adds a second that passes the signal on,
    at about 0.5 ns. A copy costs nothing."""
    cells, users, new_bits = netlist.cells, netlist.users(), netlist.new_bits()
    luts = {bit: cells[name] for bit, name in _luts(netlist).items()}

    for name, carry in netlist.cells_of("CARRY4").items():
        connections = carry["connections"]
        for lane, bits in enumerate(zip(connections["S"], connections["DI"], strict=True)):
            choices = [[luts[bit], _buffer(bit)] if bit in luts else [_buffer(bit)] for bit in bits]
            chosen = next(
                pair
                for pair in itertools.product(*choices)
                if len({bit for cell in pair for bit in bits_of(cell, "input")}) <= SHARED_INPUTS
            )
            for port, bit, cell in zip(("S", "DI"), bits, chosen, strict=True):
                is_original = cell is luts.get(bit)
                if isinstance(bit, str) or (is_original and users[bit] == 1):
                    continue
                private = cells[f"{name}${port}{lane}"] = copy.deepcopy(cell)
                connections[port][lane] = next(new_bits)
                private["connections"]["O"] = [connections[port][lane]]
                users.subtract([bit])
                users.update(bits_of(private, "input"))
