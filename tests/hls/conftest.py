import pytest

from board.cores import CALCULATORS
from tests.hls import field_core
from tests.hls.field_core import ROOT


@pytest.fixture(scope="session", params=CALCULATORS, ids=lambda core: core.name)
def calculator(request):
    assert all(path.exists() for path in request.param.files), "run `make hls` first"
    return request.param


@pytest.fixture(scope="session")
def field_library(calculator, verilate):
    """The driver and the Verilated core.

    host/sim knows only pins, and every core has the same: here its model class is this one.
    """
    harness = [ROOT / "host/sim/k1core_sim.cpp", ROOT / "host/field/k1field.c"]
    settings = {
        "verilog": [ROOT / x for x in calculator.files],
        "model": "VmkK1Core",
        "level": "-O1",
    }
    return field_core.load(verilate("field.so", "k1_field_axi", harness, **settings))


@pytest.fixture
def field_simulator(field_library):
    simulator = field_core.Simulator(field_library)
    yield simulator
    simulator.close()
