"""What synthesis does for the clock: shorter carry chains, shallower logic and whole memories."""

import random
from functools import cache

import pytest

from board.bitstream.boards import Board
from board.bitstream.build import Build
from board.design import DESIGNS
from board.flow import remap
from board.flow.netlist import Netlist, bits_of, is_lut, lut, truth_table
from board.flow.slack import Slack
from board.flow.synthesis import Design, synthesise
from board.netlist.block_ram import decode

TOP = """
module top(input clock, carry, input [127:0] a, b, output reg [128:0] sum,
           input [12:0] address, output reg [7:0] data);
  reg [7:0] rom[0:8191];
  initial for (int i = 0; i < 64; i++) rom[127 * i] = 4 * i + i % 4;
  always @(posedge clock) begin
    sum <= a + b + carry;
    data <= rom[address];
  end
endmodule
"""


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    return synthesise(Design("top", {"top.v": TOP}, mhz=125), tmp_path_factory.mktemp("fast"))


def evaluator(netlist, given):
    """Gives a net's value. Buffers and flip-flops pass theirs straight on."""
    drivers = {bit: cell for cell in netlist.cells.values() for bit in bits_of(cell, "output")}

    @cache
    def value(bit):
        if bit in given or bit in ("0", "1"):
            return given.get(bit, bit == "1")
        cell = drivers[bit]
        pins = cell["connections"]
        if is_lut(cell):
            return truth_table(cell)[number(bits_of(cell, "input"))]
        if cell["type"] != "CARRY4":
            return value(pins.get("D", pins.get("I"))[0])
        carry, outputs = value(pins["CI"][0]) or value(pins["CYINIT"][0]), {}
        for s, di, o, co in zip(*(pins[x] for x in ("S", "DI", "O", "CO")), strict=True):
            outputs[o] = value(s) != carry
            outputs[co] = carry = carry if value(s) else value(di)
        return outputs[bit]

    def number(bits):
        return sum(value(bit) << place for place, bit in enumerate(bits))

    return number


def test_a_long_addition_has_two_shorter_chains_and_still_adds(fast):
    carries = fast.cells_of("CARRY4").values()
    starts = [cell for cell in carries if cell["connections"]["CI"] == ["0"]]
    assert len(starts) == 2 and len(carries) == 20 + 23

    ports, draw = fast.module["ports"], random.Random(0).getrandbits
    # A carry that starts at each place and runs to the top, and one that stops at each.
    cases = [(2**128 - 2**i, 2**i, 0) for i in range(128)]
    cases += [(2**128 - 1 - 2**i, 0, 1) for i in range(128)]
    for case in [*cases, *((draw(128), draw(128), draw(1)) for _ in range(20))]:
        given = {
            bit: bool(operand >> place & 1)
            for name, operand in zip(("a", "b", "carry"), case, strict=True)
            for place, bit in enumerate(ports[name]["bits"])
        }
        assert evaluator(fast, given)(ports["sum"]["bits"]) == sum(case)


def test_a_rom_of_microcode_takes_whole_blocks_of_its_full_depth(fast):
    widths = [int(x["parameters"]["READ_WIDTH_A"], 2) for x in fast.cells_of("RAMB36E1").values()]
    assert widths == [4, 4] and not fast.cells_of("RAMB18E1")
    columns = [x for cell in fast.cells_of("RAMB36E1").values() for x in decode(cell).columns]
    words = [4 * i + i % 4 for i in range(64)]
    wanted = {"".join(str(word >> bit & 1) for word in words) for bit in range(8)}
    assert {column.contents[: 127 * 64 : 127] for column in columns} == wanted


def test_slow_logic_is_made_shallow_and_keeps_its_function(tmp_path):
    def flip_flop(**pins):
        directions = {pin: "output" if pin == "Q" else "input" for pin in pins}
        return {"type": "FDRE", "port_directions": directions, "connections": pins}

    inputs, draw = list(range(2, 14)), random.Random(0).getrandbits
    cells = {f"from {bit}": flip_flop(D=["0"], Q=[bit]) for bit in inputs}
    last = inputs[0]
    for bit in inputs[1:]:  # One long row of gates, of three kinds.
        table = [[0, 1, 1, 0], [0, 1, 1, 1], [1, 0, 1, 1]][bit % 3]
        cells[f"gate {bit}"], last = lut([last, bit], 100 + bit, table), 100 + bit
    cells["to"] = flip_flop(D=[last], Q=[200])
    netlist = Netlist("top", {"top": {"cells": cells, "netnames": {}, "ports": {}}})
    rows = [{bit: bool(draw(1)) for bit in inputs} for _ in range(300)]
    before = [evaluator(netlist, row)([last]) for row in rows]
    assert Slack(netlist, 8).of(last) < 0 and {*before} == {0, 1}

    remap.write_library(tmp_path)
    remap.hasten(netlist, 125, tmp_path)
    assert Slack(netlist, 8).of(last) > 0
    assert [evaluator(netlist, row)([last]) for row in rows] == before


@pytest.mark.parametrize(
    ("board", "design", "flow", "mhz"),
    [
        ("pynq-z2", "bluespec", "open", 125),
        ("pynq-z2", "p256", "open", 100),
        ("pynq-z2", "bluespec,bluespec", "open", 100),
        ("pynq-z2", "bluespec", "vivado", 100),
        ("zybo-z7-10", "bluespec", "open", 100),
    ],
)
def test_a_design_is_built_for_its_boards_clock_or_else_its_own(board, design, flow, mhz):
    assert Build(Board.read(board), DESIGNS[design], flow).clock_mhz == mhz
