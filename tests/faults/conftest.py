from ctypes import c_bool, c_char_p, c_uint32, c_void_p
from pathlib import Path

import pytest
from k1core import _driver, _transports

from board.cores import SIGNER
from tests.host.registers import Bus, R
from tools.faults import bench
from tools.faults.state import find_state

PROTOTYPES = _transports._SIMULATOR_PROTOTYPES | {
    "flip": (c_bool, [c_char_p, c_uint32, c_uint32]),
    "idle": (None, [c_void_p, c_uint32]),
    "pulse_reset": (None, [c_void_p]),
}


class Damageable(_transports.Simulator):
    def flip(self, name, bit=0, word=0):
        assert self._library.flip(name.encode(), word, bit), f"no bit {bit} in {name}"

    def idle(self, cycles):
        self._library.idle(self._simulator, cycles)

    def pulse_reset(self):
        self._library.pulse_reset(self._simulator)


@pytest.fixture(scope="session")
def state(tmp_path_factory):
    return find_state(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def library(verilate, state, tmp_path_factory):
    access = bench.write_access(state, tmp_path_factory.mktemp("access"))
    harness, verilog = [Path(__file__).with_name("damageable.cpp")], [access, *SIGNER.files]
    built = verilate(
        "core.so", "mkK1Core", harness, verilog=verilog, model="VmkK1Core", level="-O1"
    )
    return _driver.bind(built, PROTOTYPES)


@pytest.fixture
def sim(library, monkeypatch):
    """A new core. Only one may be open at a time."""
    monkeypatch.setattr(_transports, "_simulator_library", lambda _: library)
    simulator = Damageable()
    yield simulator
    simulator.close()


@pytest.fixture
def bus(sim):
    raw = Bus(sim)
    raw.write(R.REG_INTERRUPT, R.INTERRUPT_ENABLE_MASK)
    raw.until_idle()
    return raw
