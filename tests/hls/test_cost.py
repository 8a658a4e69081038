"""The HLS core stays within the published one's 78 cycles and 31 DSP blocks, and the field core
within the HLS core's."""

from board.cores import CALCULATOR, FIELD
from tools.bench.design import cells
from tools.bench.latency import simulated_latency


def test_a_reduced_product_takes_fewer_cycles():
    field, hls = (simulated_latency(core.datapath_file) for core in (FIELD, CALCULATOR))
    assert field <= hls < 78


def test_every_multiplier_is_in_dsp_blocks_and_they_are_no_more():
    field, hls = (cells(core, stop_before="coarse") for core in (FIELD, CALCULATOR))
    assert field["DSP48E1"] <= hls["DSP48E1"] <= 31
    assert "$mul" not in field | hls
