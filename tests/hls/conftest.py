import pytest

from tests.hls import field_core
from tests.hls.field_core import ROOT, VERILOG


@pytest.fixture(scope="session")
def field_verilog():
    assert all(path.exists() for path in VERILOG), "run `make hls` first"
    return VERILOG


@pytest.fixture(scope="session")
def field_library(field_verilog, verilate):
    """The driver and the Verilated HLS core.

    host/sim knows only pins, and both cores have the same: here its model class is the HLS core.
    """
    harness = [ROOT / "host/sim/k1core_sim.cpp", ROOT / "host/field/k1field.c"]
    settings = {"verilog": field_verilog, "model": "VmkK1Core", "level": "-O1"}
    return field_core.load(verilate("field.so", "k1_field_axi", harness, **settings))


@pytest.fixture
def field_simulator(field_library):
    simulator = field_core.Simulator(field_library)
    yield simulator
    simulator.close()
