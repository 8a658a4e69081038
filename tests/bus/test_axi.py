"""Runs each case of axi_cases.py in a simulation of its own, so that each starts from X."""

import ast
from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

VERILOG = Path(__file__).parents[2] / "bluespec/verilog"
TOP = "mkK1Core"
CASES = [
    node.name
    for node in ast.parse(Path(__file__).with_name("axi_cases.py").read_text()).body
    if isinstance(node, ast.AsyncFunctionDef)
]


@pytest.fixture(scope="module")
def icarus(tmp_path_factory):
    runner = get_runner("icarus")
    runner.build(
        sources=sorted(VERILOG.glob("*.v")),
        hdl_toplevel=TOP,
        defines={"BSV_NO_INITIAL_BLOCKS": 1},
        timescale=("1ns", "1ns"),
        build_dir=tmp_path_factory.mktemp("icarus"),
    )
    return runner


@pytest.mark.parametrize("case", CASES)
def test_axi(icarus, case):
    results = icarus.test(
        test_module="tests.bus.axi_cases", hdl_toplevel=TOP, test_filter=rf"\.{case}$"
    )
    assert get_results(results) == (1, 0)  # One test run, none failed
