from board.flow import netlist
from board.flow.carry_luts import absorb_operands, add_private_luts
from board.flow.netlist import Netlist


def lut(init, inputs, output):
    return netlist.lut(inputs, output, [bit == "1" for bit in reversed(init)])


def test_each_carry_input_gets_its_own_lut_with_the_same_function():
    xor, wide = lut("0110", [2, 3], 10), lut("1" + "0" * 31, [2, 3, 4, 5, 6], 11)
    carry = {
        "type": "CARRY4",
        "port_directions": {"S": "input", "DI": "input"},
        "connections": {"S": [10, 10, 11, "0"], "DI": [2, "0", 7, "1"]},
    }
    top = {"cells": {"xor": xor, "wide": wide, "carry": carry}, "netnames": {}, "ports": {}}
    add_private_luts(Netlist("top", {"top": top}))

    luts = {c["connections"]["O"][0]: c for c in top["cells"].values() if c is not carry}
    s, di = carry["connections"]["S"], carry["connections"]["DI"]
    assert s[0] != s[1]
    assert [luts[bit] for bit in s[:2]] == [lut("0110", [2, 3], bit) for bit in s[:2]]
    assert luts[di[0]] == lut("10", [2], di[0])
    # With DI's, the wide LUT's inputs would be six, which is more than a lane has.
    assert [luts[s[2]], luts[di[2]]] == [lut("10", [11], s[2]), lut("10", [7], di[2])]
    assert (s[3], di[1], di[3]) == ("0", "0", "1")


def test_a_computed_operand_is_absorbed_and_stays_only_for_its_other_readers():
    carry = {
        "type": "CARRY4",
        "port_directions": {"S": "input", "DI": "input"},
        "connections": {"S": [20, 21], "DI": [10, 11]},
    }
    cells = {
        "operand": lut("0010", [2, 3], 10),
        "xor": lut("0110", [4, 10], 20),
        "shared operand": lut("1000", [2, 3], 11),
        "other xor": lut("0110", [11, 5], 21),
        "carry": carry,
    }
    top = {"cells": cells, "netnames": {}, "ports": {"out": {"bits": [11]}}}
    absorb_operands(Netlist("top", {"top": top}))

    assert carry["connections"]["DI"] == [4, 5]
    assert "operand" not in cells and "shared operand" in cells
    assert cells["xor"] == lut("10" + "10" + "01" + "10", [4, 2, 3], 20)
    assert cells["other xor"] == lut("01" + "10" + "10" + "10", [5, 2, 3], 21)
