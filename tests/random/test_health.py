"""Each test of SP 800-90B fails at the very sample that its formula gives."""

import ctypes
import itertools
import math
from decimal import Decimal, localcontext

import pytest

EIGHTHS = [1, 2, 4, 8, 16, 32, 64]
WINDOW = 512
ALARM_BITS = 40


def proportion_cutoff(eighths, alarm_bits=ALARM_BITS):
    with localcontext(prec=60):
        p = 2 ** (Decimal(-eighths) / 8)
        terms = (math.comb(WINDOW, k) * p**k * (1 - p) ** (WINDOW - k) for k in range(WINDOW + 1))
        enough = 1 - Decimal(2) ** -alarm_bits
        return 1 + next(k for k, sum_ in enumerate(itertools.accumulate(terms)) if sum_ >= enough)


def first_failure(library, eighths, samples):
    health = ctypes.create_string_buffer(b"\xff" * 32)
    assert library.k1core_health_start(health, eighths)
    failures = (at for at, x in enumerate(samples) if not library.k1core_health_check(health, x))
    return next(failures, None)


def window_with(occurrences):
    """The value 7 that many times, the first among them, spread as evenly as can be."""
    return [
        7 if -(-(at + 1) * occurrences // WINDOW) > -(-at * occurrences // WINDOW) else 1000 + at
        for at in range(WINDOW)
    ]


def test_the_formula_gives_the_published_cutoff_for_half_a_bit():
    assert proportion_cutoff(4, alarm_bits=20) == 410


@pytest.mark.parametrize("eighths", EIGHTHS)
@pytest.mark.parametrize("value", [0, 0xFFFF])
def test_repetition(library, eighths, value):
    cutoff = 1 + math.ceil(ALARM_BITS / (eighths / 8))
    assert first_failure(library, eighths, [value] * cutoff) == cutoff - 1
    assert first_failure(library, eighths, ([5] + [value] * (cutoff - 1)) * 2) is None


@pytest.mark.parametrize("eighths", EIGHTHS)
def test_proportion(library, eighths):
    cutoff = proportion_cutoff(eighths)
    passing, failing = window_with(cutoff - 1), window_with(cutoff)
    last = max(at for at, sample in enumerate(failing) if sample == 7)
    assert first_failure(library, eighths, passing * 3 + failing) == 3 * WINDOW + last


@pytest.mark.parametrize("eighths", [0, 3, 128, 65540])
def test_other_entropies_are_refused(library, eighths):
    assert not library.k1core_health_start(
        ctypes.create_string_buffer(library.generator_bytes()), eighths
    )
