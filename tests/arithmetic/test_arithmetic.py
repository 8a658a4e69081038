"""Python's integers, the compiled C and the RTL agree, above all at carries and reductions."""

import ctypes
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from extracted.curves import SECP256K1
from extracted.fiat import prefix_of
from extracted.kernels import pipelines
from extracted.kernels.operations import OPERATIONS
from tests.reference import N, P
from tests.strategies import TOP, examples, numbers

R = 2**256
PIPELINES = list(pipelines(SECP256K1).values())

# name: (the bound on both operands, the meaning)
KERNELS = {
    "fp_mul": (R, lambda a, b: a * b % P),
    "mul_lower": (R, lambda a, b: a * b % R),
    "mul_upper": (R, lambda a, b: a * b // R),
    "fp_add": (P, lambda a, b: (a + b) % P),
    "fp_sub": (P, lambda a, b: (a - b) % P),
    "fn_add": (N, lambda a, b: (a + b) % N),
    "fn_sub": (N, lambda a, b: (a - b) % N),
    "less": (R, lambda a, b: TOP if a < b else 0),
}
FIAT = {
    "add": lambda a, b, m: (a + b) % m,
    "sub": lambda a, b, m: (a - b) % m,
    "mul": lambda a, b, m: a * b * pow(R, -1, m) % m,
    "square": lambda a, _, m: a * a * pow(R, -1, m) % m,
    "opp": lambda a, _, m: -a % m,
    "to_montgomery": lambda a, _, m: a * R % m,
    "from_montgomery": lambda a, _, m: a * pow(R, -1, m) % m,
}
BY_NAME = {operation.name: operation for operation in OPERATIONS}


def _aimed(a, target, modulus, kind):
    """A b that lands the result on `target`: random ones almost never need a last correction."""
    if kind == "product":
        return target * pow(a, -1, modulus) % modulus if a % modulus else target
    return (target - a if kind == "sum" else a - target) % modulus


pairs = st.tuples(numbers, numbers) | st.builds(
    lambda a, *aim: (a, _aimed(a, *aim)),
    numbers,
    st.integers(-3, 3) | st.integers(0, 2**34) | numbers,
    st.sampled_from([P, N]),
    st.sampled_from(["product", "sum", "difference"]),
)


def call(library, name, a, b):
    out = ctypes.create_string_buffer(32)
    getattr(library, name)(out, a.to_bytes(32, "little"), b.to_bytes(32, "little"))
    return int.from_bytes(out.raw, "little")


class Rtl:
    def __init__(self, unit, library):
        self.unit, self._cycle = unit, ctypes.CDLL(str(library)).cycle

    def _request(self, name, a, b):
        fields, packed = {"a": a, "b": b, **BY_NAME[name].mode(self.unit)}, 0
        for field, width in self.unit.request.widths.items():
            packed = packed << width | fields[field]
        return packed.to_bytes(-(-self.unit.request.width // 32) * 4, "little")

    def run(self, jobs, gaps=None):
        """Start each (name, a, b) as soon as allowed, plus its gap. Each must end right on time."""
        value, starts, cycle = ctypes.create_string_buffer(32), {}, 0
        for tag, gap in enumerate(gaps or [0] * len(jobs)):
            starts[cycle + gap] = tag
            cycle += gap + self.unit.interval
        self._cycle(True, None, 0, value)
        results = []
        for now in range(cycle + self.unit.depth + 1):
            tag = starts.get(now)
            done = self._cycle(
                False, None if tag is None else self._request(*jobs[tag]), tag or 0, value
            )
            assert done == starts.get(now - self.unit.depth, -1)
            if done >= 0:
                results.append(int.from_bytes(value.raw, "little"))
        return results


@pytest.fixture(scope="module")
def kernels(extracted, compile_c):
    return compile_c(extracted / "kernels.c")


@pytest.fixture(scope="module")
def fiat(extracted, compile_c):
    paths = {P: extracted / "fiat_p.c", N: extracted / "fiat_n.c"}
    return {m: (compile_c(path), prefix_of(path.read_text())) for m, path in paths.items()}


@pytest.fixture(scope="module")
def rtl(verilate):
    harness = Path(__file__).with_name("unit.cpp")
    return {
        unit.name: Rtl(unit, verilate("unit.so", f"mk{unit.name.title()}", [harness]))
        for unit in PIPELINES
    }


def test_every_operation_has_a_meaning_here():
    assert set(KERNELS) == set(BY_NAME)


@pytest.mark.parametrize("name", KERNELS)
@examples(400)
@given(pair=pairs)
@example(pair=(P - 1, 2))  # a sum that passes p without a carry
@example(pair=(N - 1, 2))
@example(pair=(P - 1, P - 1))
@example(pair=(TOP, TOP))
@example(pair=(P, 1))
@example(pair=(0, 0))
def test_kernel(kernels, rtl, name, pair):
    bound, meaning = KERNELS[name]
    a, b = (operand % bound for operand in pair)
    assert call(kernels, f"k1_{name}", a, b) == meaning(a, b)
    assert rtl[BY_NAME[name].unit].run([(name, a, b)]) == [meaning(a, b)]


@pytest.mark.parametrize(("name", "modulus"), [("fp_add", P), ("fn_add", N)], ids=["p", "n"])
@examples(200)
@given(a=numbers)
@example(a=TOP)
def test_adding_zero_reduces_any_number(kernels, rtl, name, modulus, a):
    assert [call(kernels, f"k1_{name}", a, 0)] == rtl["adder"].run([(name, a, 0)]) == [a % modulus]


@pytest.mark.parametrize("unit", PIPELINES, ids=lambda unit: unit.name)
@examples(60)
@given(data=st.data())
def test_a_busy_pipeline_equals_the_c_even_outside_the_contracts(kernels, rtl, unit, data):
    names = st.sampled_from(
        [name for name, operation in BY_NAME.items() if operation.unit == unit.name]
    )
    jobs = data.draw(st.lists(st.tuples(names, numbers, numbers), min_size=4, max_size=10))
    gaps = [data.draw(st.sampled_from([0, 0, 0, 1, 2, 5])) for _ in jobs]
    assert rtl[unit.name].run(jobs, gaps) == [
        call(kernels, f"k1_{name}", a, b) for name, a, b in jobs
    ]


@pytest.mark.parametrize("modulus", [P, N], ids=["p", "n"])
@examples(300)
@given(pair=pairs)
@example(pair=(P - 1, 2))
def test_fiat(fiat, modulus, pair):
    (library, prefix), (a, b) = fiat[modulus], (operand % modulus for operand in pair)
    for name, meaning in FIAT.items():
        assert call(library, prefix + name, a, b) == meaning(a, b, modulus), name


@examples(300)
@given(pair=pairs)
def test_scalar_product_equals_fiats(kernels, fiat, pair):
    (library, prefix), (a, b) = fiat[N], (operand % N for operand in pair)
    assert call(kernels, "k1_fn_mul", a, b) == call(library, prefix + "mul", a, b)
