"""host/link: a service for each core that a device has, and a refusal for each that it lacks."""

import subprocess
from pathlib import Path

import pytest
from k1core import _native
from k1core._abi import Status
from k1core._curves import CURVES, P256

from tests import p256, reference
from tests.host.registers import DRIVER
from tests.host.standin import designs
from tests.host.standin.board import CORE, Signer

SECP256K1_KEY, P256_KEY = (f"0 {library.public_key(7).hex()}" for library in (reference, p256))
UNSUPPORTED = f"{Status.ERROR_UNSUPPORTED:d} "


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("link") / "link"
    parts = [DRIVER.with_name(name) for name in ("driver", "linux", "service", "link", "sim")]
    sources = [Path(__file__).with_name("link.c"), *(x for y in parts for x in y.glob("*.c"))]
    options = [*(f"-I{part}" for part in parts), "-Wall", "-Wextra", "-Werror", "-pthread"]
    subprocess.run(["gcc", *options, *sources, "-ldl", "-o", built], check=True)
    return built


@pytest.fixture
def ask(program, tmp_path, monkeypatch):
    for curve in CURVES:
        name = f"libk1core-{_native.simulator_name(curve)}.so"
        (tmp_path / name).symlink_to(_native.simulator_library(curve))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    return lambda device: subprocess.check_output([program, device], text=True).splitlines()


@pytest.mark.parametrize("device", ["sim", "sim:p256,bluespec"])
def test_each_curve_has_its_own_core(ask, device):
    assert ask(device) == [SECP256K1_KEY, P256_KEY, SECP256K1_KEY]


def test_a_missing_core_is_refused_with_the_build_that_has_it(ask):
    refusal = f"{UNSUPPORTED}sim:bluespec has no core for P-256; CORE=p256 builds one"
    assert ask("sim:bluespec") == [SECP256K1_KEY, refusal, SECP256K1_KEY]


def test_a_program_that_names_no_curve_never_gets_p256(ask):
    refusal = f"{UNSUPPORTED}sim:p256 has no core for secp256k1; CORE=bluespec builds one"
    assert ask("sim:p256") == [refusal, P256_KEY, UNSUPPORTED]


def test_a_simulator_that_cannot_be_loaded_is_a_fault_of_its_curve_alone(ask, tmp_path):
    (tmp_path / "libk1core-sim-p256.so").unlink()
    first, second, _ = ask("sim")
    assert first == SECP256K1_KEY
    assert second.startswith(f"{Status.ERROR_BUS:d} the simulated core cannot be loaded")


def test_a_simulator_of_the_wrong_curve_is_refused(ask, tmp_path):
    (tmp_path / "libk1core-sim.so").unlink()
    (tmp_path / "libk1core-sim.so").symlink_to(_native.simulator_library(P256))
    (answer,) = ask("sim")
    assert answer.startswith(f"{Status.ERROR_IDENTITY:d} ") and "another curve" in answer


def test_a_board_s_core_tells_its_curve(ask, board, cli):
    board.make_core = lambda: Signer(P256)
    cli(f"deploy {designs.write(Path('design'), core='p256')}")
    refusal = f"{UNSUPPORTED}mem:{CORE:#x} has no core for secp256k1; CORE=bluespec builds one"
    assert ask(f"mem:{CORE:#x}") == [refusal, P256_KEY, UNSUPPORTED]


@pytest.mark.parametrize("device", ["sim:", "sim:p256,", "sim:p25", "sim:hls", "simp256"])
def test_a_malformed_list_is_refused(ask, device):
    (answer,) = ask(device)
    assert answer.startswith(f"{Status.ERROR_ARGUMENT:d} unknown device")
