"""hls/vitis/flow.sh against stand-ins for Vitis. This tests the script, and nothing of Vitis."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from evidence import catalogue, runner
from evidence.status import Reader
from hls.vitis.checks import record_not_run
from tests.hls.field_core import ROOT

STEPS = ["csim", "synthesis", "cosim", "export"]
STAND_IN = Path(__file__).with_name("stand_in_vitis.py")


@pytest.fixture(autouse=True)
def checkout(extracted, tmp_path, monkeypatch):
    """A checkout with a build folder of its own, so that no claim reaches the real one."""
    folder = tmp_path / "a checkout"
    shutil.copytree(extracted, folder / "build/extracted")
    for name in ("evidence", "extracted", "hls", "host", "tools"):
        (folder / name).symlink_to(ROOT / name)
    extraction = catalogue.checks()["extract"]
    monkeypatch.chdir(folder)
    assert runner.run(replace(extraction, harness=str))  # As if it had made the copy.

    programs = tmp_path / "bin"
    programs.mkdir()
    for tool in ("v++", "vitis-run"):
        command = shlex.join([sys.executable, str(STAND_IN), tool])
        (programs / tool).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (programs / tool).chmod(0o755)
    # Nothing else is on PATH, so a real Vitis is never reached.
    (programs / "bash").symlink_to(shutil.which("bash"))
    monkeypatch.setenv("PATH", str(programs))
    return programs


def flow(fault=""):
    return subprocess.run(
        ["hls/vitis/flow.sh", sys.executable],
        env=os.environ | {"STAND_IN_FAULT": fault},
        capture_output=True,
        text=True,
        check=False,
    )


def statuses():
    return [Reader().status(f"vitis.{step}") for step in STEPS]


def record(step):
    return json.loads(Path(f"build/claims/vitis.{step}.json").read_text())


def test_a_good_run_is_recorded_and_kept_until_a_source_changes():
    done = flow()
    assert done.returncode == 0, done.stdout + done.stderr
    evidence = record("synthesis")["evidence"]
    assert (evidence["vitis"], evidence["estimates"]["dsp"]) == ("stand-in", "1")
    assert f"make equiv RTL={evidence['rtl']}" in done.stdout
    assert Path(evidence["rtl"], "k1_field.v").exists()

    record_not_run()
    assert statuses() == ["tested"] * 4
    Path("build/extracted/fiat_p_32.c").write_text("")
    record_not_run()
    assert statuses() == ["not-run"] * 4


@pytest.mark.parametrize(
    "fault, step, reason",
    [
        ("csim:exit", "csim", "exit status 3"),
        ("csim:silent", "csim", "test bench"),
        ("synthesis:exit", "synthesis", "exit status 3"),
        ("synthesis:damaged", "synthesis", "damaged"),
        ("k1_field:silent", "synthesis", "k1_field.v"),
        ("cosim:mismatch", "cosim", "test bench"),
        ("cosim:no-verdict", "cosim", "PASS"),
        ("export:silent", "export", "component.xml"),
        ("export:moved", "export", "offsets: B"),
    ],
)
def test_a_failure_stops_the_flow(fault, step, reason):
    done = flow(fault)
    assert done.returncode != 0
    assert reason in done.stdout and f"{step}.log" in done.stdout
    passed = STEPS.index(step)
    assert statuses() == ["tested"] * passed + ["failed"] + ["not-run"] * (3 - passed)


def test_an_earlier_run_does_not_pass_for_this_one():
    assert flow().returncode == 0
    assert flow("synthesis:silent").returncode != 0
    record_not_run()
    assert statuses() == ["tested", "failed", "not-run", "not-run"]


def test_a_source_that_changes_during_the_run_leaves_the_claims_stale():
    flow("csim:edit")
    assert statuses() == ["stale"] * 4


@pytest.mark.parametrize("tool", ["v++", "vitis-run"])
def test_without_vitis_it_says_what_to_install(checkout, tool):
    record_not_run()
    (checkout / tool).unlink()
    done = flow()
    assert done.returncode != 0
    assert f"{tool} is not on PATH. Install AMD Vitis" in done.stderr
    assert [record(step)["status"] for step in STEPS] == ["not-run"] * 4
