"""The field core's scheduler, on what `make equiv` never gives it."""

from itertools import pairwise

import pytest

from bluespec.field.dataflow import Dataflow
from bluespec.field.schedule import Schedule
from extracted.frontend.flatten import inlined
from extracted.frontend.reader import Source, UnsupportedC


@pytest.mark.parametrize("multipliers", [2, 4, 9])
def test_a_multiplier_takes_one_product_at_a_time(extracted, multipliers):
    flow = Dataflow(inlined(Source(extracted / "k1_field.c").function("k1_field")))
    schedule = Schedule(flow, multipliers)
    assert sum(len(x.starts) for x in schedule.multipliers) == len(flow.columns)
    for multiplier in schedule.multipliers:
        for (column, start), (_, following) in pairwise(multiplier.starts.items()):
            assert start + len(flow.columns[column]) <= following


def test_logic_that_fits_no_cycle_is_refused(tmp_path):
    rounds = "x = (x & y) ^ (x >> 1);" * 20
    source = tmp_path / "deep.c"
    source.write_text(f"void deep(unsigned *out, unsigned x, unsigned y) {{ {rounds} *out = x; }}")
    with pytest.raises(UnsupportedC, match="too deep for one cycle"):
        Schedule(Dataflow(inlined(Source(source).function("deep"))), 2)
