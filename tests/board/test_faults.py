import pytest

from board.flow import FlowError
from board.flow.faults import refuse_known_faults, tie_off_dsp_inputs
from board.flow.netlist import Netlist, count_resources
from board.flow.synthesis import Design, synthesise


def netlist_of(cell_type, parameters, connections=None):
    cell = {"type": cell_type, "parameters": parameters, "connections": connections}
    return Netlist("top", {"top": {"cells": {"suspect": cell}}})


@pytest.mark.parametrize(
    "cell",
    [
        ("RAMB36E1", {"READ_WIDTH_A": "1001"}),
        ("RAMB36E1", {"WRITE_WIDTH_B": "0001"}),
        ("RAM32M", {"INIT_B": "0x10"}),
        ("SRLC32E", {}),
        ("LUT2", {}, {"I0": [7], "I1": [7], "O": [8]}),
        ("DSP48E1", {}, {"INMODE": [7, *"0000"], "ALUMODE": ["0"] * 4, "OPMODE": ["0"] * 7}),
    ],
)
def test_a_cell_that_the_tools_build_wrongly_is_refused(cell):
    with pytest.raises(FlowError, match="suspect"):
        refuse_known_faults(netlist_of(*cell))


def test_its_harmless_neighbours_are_not():
    refuse_known_faults(netlist_of("RAMB18E1", {"READ_WIDTH_A": "1001"}))
    refuse_known_faults(netlist_of("RAMB36E1", {"READ_WIDTH_A": "10010"}))
    refuse_known_faults(netlist_of("RAM32M", {"INIT_B": "0x00"}))


def test_a_deep_rom_is_built_from_half_blocks(tmp_path):
    source = tmp_path / "top.v"
    source.write_text(
        "module top(input clock, input [11:0] address, output reg [8:0] data);"
        " reg [8:0] rom[0:4095]; initial for (int i = 0; i < 4096; i++) rom[i] = i * i >> 5;"
        " always @(posedge clock) data <= rom[address]; endmodule"
    )
    counts = synthesise(Design("top", {"top.v": source.read_text()}), tmp_path).cell_counts()
    assert ("RAMB18E1" in counts, "RAMB36E1" in counts) == (True, False)


def test_an_instantiated_dsp_that_yosys_would_repack_is_refused(tmp_path):
    source = tmp_path / "top.v"
    source.write_text(
        "module top(input [29:0] a, output [47:0] p);"
        " DSP48E1 #(.ADREG(0)) suspect(.A(a), .P(p)); endmodule"
    )
    with pytest.raises(FlowError, match="suspect"):
        synthesise(Design("top", {"top.v": source.read_text()}), tmp_path)


def test_a_dsp_input_is_tied_to_the_constant_that_nextpnr_meant():
    one, zero = (f"DSP_L_X1Y5.DSP48.DSP_1.ZIS_INMODE_INVERTED[{index}]" for index in (2, 3))
    features = tie_off_dsp_inputs(f"{one}\n").splitlines()
    assert {one, "DSP_L_X1Y5.DSP_1_INMODE2.DSP_VCC_L"} <= set(features)
    assert {zero, "DSP_L_X1Y5.DSP_1_INMODE3.DSP_GND_L"} <= set(features)


def test_lut_ram_counts_as_the_luts_that_it_takes():
    counts = {"LUT3": 5, "INV": 1, "RAM32M": 2, "FDRE": 3, "RAMB18E1": 1, "RAMB36E1": 1}
    assert count_resources(counts) == {"dsp": 0, "lut": 14, "ff": 3, "bram36": 1.5}
