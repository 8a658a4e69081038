"""The proof of the drivers refuses to pass on less than it claims."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from evidence.bugs import Bug
from formal import cbmc
from formal.driver.checks import Proof
from formal.driver.prover import ARM, HOST, Program, ToolError
from formal.driver.subjects import CORE, DRIVERS, FIELD, Method


@pytest.fixture(autouse=True)
def in_checkout(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])


def edited(folder, file, old, new):
    return Program(FIELD, ARM, folder, Bug("an edit", file, old, new, ""))


def test_a_new_function_without_a_harness_fails_the_proof(tmp_path):
    source = shutil.copytree(FIELD.folder, tmp_path / "field")
    with (source / FIELD.header).open("a") as header:
        header.write("k1field_status k1field_reset(k1field_device *device);\n")
    program = Program(replace(FIELD, folder=source), ARM, tmp_path / "work")
    functions = ["k1field_init", "k1field_compute", "k1field_status_text", "k1field_reset"]
    assert program.public_functions() == functions
    with pytest.raises(ToolError, match="needs a prove_k1field_reset"):
        program.check("k1field_reset")


def test_a_harness_must_call_its_function(tmp_path):
    program = edited(tmp_path, FIELD.harness, r"k1field_status_text\(status\)", '"text"')
    with pytest.raises(ToolError, match="that calls k1field_status_text"):
        program.check("k1field_status_text")


def test_a_loop_contract_must_have_a_decreasing_measure(tmp_path):
    with pytest.raises(ToolError, match="does not show that its loop ends"):
        edited(tmp_path, "k1field_poll.json", r'"decreases": .*', "").check("await")


def test_unrolling_does_not_pass_for_every_poll_limit(tmp_path):
    unrolled = replace(FIELD, special={"await": Method()})
    properties = Program(unrolled, ARM, tmp_path).check("await")
    [failing] = cbmc.with_status(properties, "FAILURE", covers=False)
    assert "unwinding assertion" in failing


def test_an_empty_endless_loop_is_found(tmp_path):
    program = edited(tmp_path, "k1field.c", 'return "success";', "for (;;) {}")
    assert cbmc.verdict(program.check("k1field_status_text")) == "failed"


def test_an_assumption_that_hides_success_is_no_proof(tmp_path):
    program = edited(tmp_path, "world.h", r"\*value = any_word\(\)", "*value = 0")
    properties = program.check("k1field_init")
    [unreached] = cbmc.with_status(properties, "SUCCESS", covers=True)
    assert unreached.endswith("it succeeds")
    assert cbmc.verdict(properties) == "unknown"


def test_the_data_model_is_checked(tmp_path):
    mixed = replace(ARM, goto_cc_option=HOST.goto_cc_option)
    with pytest.raises(ToolError, match="data model"):
        Program(FIELD, mixed, tmp_path).check("k1field_init")


def test_a_jobs_stand_in_really_changes_the_results(tmp_path):
    zeroed = "uint8_t x[32] = {0}; begin_bare(); stand_in_read_number(&bare, x, 0);"
    body = rf'\1 {zeroed} COVER(x[0] && x[31], "both ends change"); locked = false;'
    bug = Bug("an edit", "job.h", r"(void prove_read_number\(void\) \{)", body, "")
    properties = Program(CORE, ARM, tmp_path, bug).check("read_number")
    assert any("both ends" in name for name in cbmc.with_status(properties, "FAILURE", covers=True))


@pytest.mark.parametrize("driver", DRIVERS.values(), ids=DRIVERS)
def test_no_function_rests_on_its_own_stand_in(driver):
    def walk(function, callers):
        assert function not in callers
        for callee in driver.method(function).stand_ins:
            walk(callee, [*callers, function])

    for function in driver.inner_functions:
        walk(function, [])


def test_no_verdict_from_cbmc_is_recorded_as_unknown(tmp_path, monkeypatch):
    monkeypatch.setattr(cbmc, "run", lambda *_: {})
    proof = Proof(FIELD, tmp_path)
    assert [proof.prove().status, proof.cover().status] == ["unknown", "unknown"]
