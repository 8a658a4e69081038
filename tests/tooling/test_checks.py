"""The checks fail when they should, and say where."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from extracted.curves import SECP256K1
from extracted.frontend.reader import Source
from extracted.kernels import pipelines
from formal import sby
from formal.equiv import harness
from formal.equiv.checks import describe_failure

ADDER = pipelines(SECP256K1)["adder"]
ROOT = Path(__file__).parents[2]


def step(folder, *command):
    return subprocess.run(
        [ROOT / "tools/step.sh", *command], cwd=folder, capture_output=True, text=True
    )


def test_a_failed_step_is_named_with_its_log(tmp_path):
    result = step(tmp_path, "broken", "sh", "-c", "echo the cause; exit 7")
    assert result.returncode == 7
    assert re.search(r"the cause\n FAIL  broken .* build/logs/broken.log", result.stderr)
    assert (tmp_path / "build/logs/broken.log").read_text() == "the cause\n"
    assert step(tmp_path, "--show", "shown", "false").returncode == 1
    assert "ok  fine" in step(tmp_path, "fine", "true").stdout


# Each edit, with the files that it outdates. Scheduling the microcode is slow, so they share a run.
EDITS = {
    ("bluespec/src/Adder.bsv", "package", "// Edited.\npackage"): ["Adder.bsv"],
    ("bluespec/verilog/mkAdder.v", "1'd1", "1'd0"): ["mkAdder.v"],
    ("extracted/kernels/adder.py", "a_low + b_low", "b_low + a_low"): ["Kernels.bsv"],
    ("bluespec/microcode/points.py", "p.y * q.y", "q.y * p.y"): ["k1_microcode_rom.v"],
    ("bluespec/regmap/registers.toml", "0x01C", "0x02C"): [
        "Registers.bsv",
        "k1core_registers.h",
        "registers.md",
    ],
}


def test_lint_names_just_the_verilog_that_is_out_of_date(tmp_path):
    for folder in ("bluespec", "evidence", "extracted", "docs", "host/driver", "proofs/Spec"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file, old, new in EDITS:
        (tmp_path / file).write_text((ROOT / file).read_text().replace(old, new, 1))
    command = [sys.executable, "-m", "bluespec.generate", "check", "engine"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    named = re.search(r"was made: (.*)\. Run `make bluespec`", result.stderr)[1].split(", ")
    assert {Path(x).name for x in named} == {x for names in EDITS.values() for x in names}


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("build/extracted/fiat_dettman_32.c", "0x3d1u", "0x3d2u", "Schedule.bsv"),
        ("bluespec/field/verilog/k1_field.v", "1'd1", "1'd0", "k1_field.v"),
    ],
)
def test_lint_notices_a_field_core_that_is_out_of_date(tmp_path, extracted, file, old, new, named):
    for folder in ("bluespec", "evidence", "extracted", "build/extracted"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / file).write_text((ROOT / file).read_text().replace(old, new, 1))
    command = [sys.executable, "-m", "bluespec.generate", "check", "field"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert f"was made: {named}. Run `make bluespec`" in result.stderr


@pytest.fixture
def adder_verilog():
    return {
        name: (ROOT / "bluespec/verilog" / name).read_text() for name in harness.unit_files(ADDER)
    }


def test_an_equivalence_failure_gives_stage_counterexample_and_waveform(
    extracted, adder_verilog, tmp_path
):
    stage = ADDER.stages[-1]
    file, secret = harness.stage_file(stage), 0x1234567
    adder_verilog[file] = re.sub(
        r"(assign add_choose =\s)([^;]*);",
        rf"\1(\2) ^ (add_choose_candidates[513:258] == {secret});",
        adder_verilog[file],
    )
    job = harness.stage_job(stage, adder_verilog, Source(extracted / "kernels.c"))
    report = describe_failure(job, sby.run(job, "prove", tmp_path))
    assert "at stage add_choose: value" in report
    assert f"given_candidates_plain = {secret:#x}\n" in report
    rtl, c = (int(re.search(rf" {side}_value = (\w+)", report)[1], 16) for side in ("rtl", "c"))
    assert rtl ^ c == 1
    assert "$enddefinitions" in Path(re.search(r"waveform: (.*)", report)[1]).read_text()


def job_of(body, script=()):
    text = f"module proof(input [63:0] a, input [63:0] b);\n{body}\nendmodule\n"
    return sby.Job(
        "job",
        {"proof.sv": text},
        ["read_verilog -formal -sv proof.sv", *script, "prep -top proof"],
        1,
    )


def test_an_assertion_lost_before_the_solver_is_no_pass(tmp_path):
    body = "always @* begin kept: assert (a + b == b + a); lost: assert (a == b); end"
    result = sby.run(job_of(body, ["proc", "chformal -remove c:lost"]), "prove", tmp_path)
    assert result.verdict == "unknown"
    assert "['lost']" in result.reason


@pytest.mark.parametrize("mode", ["prove", "bmc"])
def test_assumptions_that_cannot_be_met_prove_nothing(mode, tmp_path):
    body = "always @* begin assume (a < b && b < a); anything: assert (a == 7); end"
    result = sby.run(job_of(body), mode, tmp_path)
    assert result.verdict == "unknown"
    assert "unsatisfiable" in result.log.read_text()


def test_an_unreachable_cover_fails(tmp_path):
    body = "always @* begin assume (a == b); differs: cover (a != b); end"
    assert sby.run(job_of(body), "cover", tmp_path).verdict == "fail"


def test_a_timeout_is_no_pass(tmp_path):
    body = f"always @* prime: assert (a < 2 || b < 2 || 128'd1 * a * b != 128'd{2**127 - 1});"
    result = sby.run(job_of(body), "prove", tmp_path, timeout=1)
    assert result.verdict == "unknown"
    assert "TIMEOUT" in result.reason
