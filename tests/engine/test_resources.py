from tools.resources import cells


def test_every_multiplier_is_one_of_at_most_64_dsp_blocks():
    counts = cells(stop_before="coarse")
    assert 44 <= counts["DSP48E1"] <= 64
    assert "$mul" not in counts
