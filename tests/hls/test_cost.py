"""The kernel stays within the published HLS multiplier's 78 cycles and 31 DSP blocks."""

from board.cores import CALCULATOR
from hls import RTL
from tools.bench.design import cells
from tools.bench.latency import simulated_latency


def test_a_reduced_product_takes_fewer_cycles():
    assert simulated_latency(RTL) < 78


def test_every_multiplier_is_in_dsp_blocks_and_they_are_no_more():
    counts = cells(CALCULATOR, stop_before="coarse")
    assert counts["DSP48E1"] <= 31
    assert "$mul" not in counts
