"""The inverter's RTL against Python's integers, and the sequencer model against that RTL."""

import ctypes
import re
from pathlib import Path

import pytest
from hypothesis import example, given

from bluespec.microcode.model import inverter_words
from extracted.kernels.inverter import FEWEST_STEPS, MOST_STEPS
from tests.reference import N, P
from tests.strategies import examples, numbers


@pytest.fixture(scope="module")
def invert(verilate):
    harness = Path(__file__).with_name("inverter.cpp")
    library = ctypes.CDLL(str(verilate("unit.so", "mkInverter", [harness])))

    def words(x, modulus, steps):
        value = ctypes.create_string_buffer(36)
        library.invert((x << 1 | (modulus == N)).to_bytes(36, "little"), steps, value)
        return divmod(int.from_bytes(value.raw, "little"), 2**13)

    return words


@pytest.mark.parametrize("modulus", [P, N], ids=["p", "n"])
@examples(150)
@given(x=numbers)
@example(x=0)
@example(x=1)
@example(x=-1)
@example(x=2**255)
def test_the_inverse_stands_from_the_fewest_steps_to_the_most(invert, modulus, x):
    x %= modulus
    low, high = invert(x, modulus, FEWEST_STEPS)
    negative, excess = divmod(high, 2**12)
    inverse = (-1) ** negative * (low + 2**256 * (excess - 2**11))
    assert inverse % modulus == (pow(x, -1, modulus) if x else 0)
    assert (low, high) == invert(x, modulus, MOST_STEPS) == inverter_words(x, modulus)


def test_the_schedule_waits_for_the_steps_that_the_theorem_needs():
    specification = (Path(__file__).parents[2] / "proofs/Spec/Inverter.v").read_text()
    proved = re.search(r"(\d+) <= Z.of_nat steps <= (\d+)", specification)
    assert tuple(map(int, proved.groups())) == (FEWEST_STEPS, MOST_STEPS)
