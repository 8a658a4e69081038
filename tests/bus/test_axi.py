"""Runs each cocotb case in a simulation of its own, so that each starts from X."""

import re
from functools import cache
from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from board.cores import CALCULATORS, CORES

CASES = [
    (name, module, case)
    for name, core in CORES.items()
    for module in ("common_cases", "field_cases" if core in CALCULATORS else "signer_cases")
    for case in re.findall(r"^async def (\w+)", Path(f"tests/bus/{module}.py").read_text(), re.M)
    # The curves' cores have the same bus logic, but each has its own arithmetic.
    if core.curve.is_default or "from_power_up" in case
]


@cache
def icarus(name, folder):
    runner = get_runner("icarus")
    runner.build(
        sources=CORES[name].files,
        hdl_toplevel=CORES[name].module,
        timescale=("1ns", "1ns"),
        build_dir=folder / f"icarus-{name}",
    )
    return runner


@pytest.mark.parametrize(("core", "module", "case"), CASES)
def test_axi(tmp_path_factory, core, module, case):
    results = icarus(core, tmp_path_factory.getbasetemp()).test(
        test_module=f"tests.bus.{module}",
        hdl_toplevel=CORES[core].module,
        extra_env={"CURVE": CORES[core].curve.label},
        test_filter=rf"{module}\.{case}$",
    )
    assert get_results(results) == (1, 0)  # One test run, none failed
