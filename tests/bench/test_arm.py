"""The emulator's counting, and the libraries against the core."""

from dataclasses import replace

import k1core
import pytest

from tools.bench import BenchError
from tools.bench.arm import emulator, libraries, programs

# Another emulator's counts for Debian's 0.5.0: qemu's, with other inputs and another caller.
IN_QEMU = {"sign": 610_212, "verify": 876_406, "ecdh": 1_043_501}


@pytest.fixture(scope="module")
def core():
    with k1core.open("sim") as opened:
        yield opened


@pytest.fixture(scope="module")
def case(core):
    return libraries.answered_case(core, 1)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    program = programs.link(programs.LIBRARIES["libsecp256k1"], folder)
    counter = programs.compile_counter(folder)
    return lambda: emulator.Emulator(program, counter)


@pytest.mark.parametrize("turns", [1, 2, 50_000])
def test_loops_of_known_length_are_counted_exactly(start, turns):
    cpu = start()
    assert cpu.call("arm_loop", turns).instructions == 6 * turns + 1
    assert cpu.call("thumb_loop", turns, thumb=True).instructions == 6 * turns + 1


def test_a_miscount_stops_the_run(start, monkeypatch):
    monkeypatch.setattr(emulator, "LOOP_LENGTH", 5)
    with pytest.raises(BenchError, match="were counted"):
        start()


def test_both_libraries_agree_with_the_core_and_the_counts_with_qemu(core):
    assert not libraries.answered_case(core, 0, forged=True).valid
    found = libraries.count(core, cases=1)
    assert found["Mbed TLS"]["version"].startswith("3.6.")
    assert found["libsecp256k1"]["version"].startswith("0.5.0")
    for name, count in found["libsecp256k1"]["instructions"].items():
        assert count == pytest.approx(IN_QEMU[name], rel=0.05 if name == "verify" else 0.005)
        assert count < found["Mbed TLS"]["instructions"][name]


def test_openssl_agrees_with_the_p256_core(core):
    assert not libraries.answered_case(core, 0, "P-256", forged=True).valid
    ((name, found),) = libraries.count(core, "P-256", cases=1).items()
    counts = found["instructions"]
    assert name == "OpenSSL" and found["version"].startswith("3.5.")
    # A fixed point has a table and any other has none; a verification multiplies one of each.
    assert 0 < counts["sign"] < counts["ecdh"] < counts["verify"]


def test_the_lowest_count_stands(start, core, case):
    cases = [case, libraries.answered_case(core, 2)]
    alone = [libraries.lowest_counts(start(), case, [each])["verify"] for each in cases]
    assert alone[0] != alone[1]
    assert libraries.lowest_counts(start(), case, cases)["verify"] == min(alone)


@pytest.mark.parametrize(
    ("operation", "wrong"),
    [
        ("sign", {"signature": bytes(64)}),
        ("verify", {"valid": False}),
        ("ecdh", {"shared": bytes(32)}),
    ],
)
def test_an_answer_that_differs_from_the_core_s_stops_the_run(start, case, operation, wrong):
    with pytest.raises(BenchError, match=f"disagree on {operation}$"):
        libraries.lowest_counts(start(), case, [replace(case, **wrong)])
