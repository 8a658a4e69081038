"""What counts as caught, and what fails the run."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evidence import runner
from formal import sby
from tools.mutate import campaign, miter, suite, trial
from tools.mutate import checks as command
from tools.mutate.mutant import shuffled
from tools.mutate.operators import verilog_sites
from tools.mutate.solver import verdict_of
from tools.mutate.targets import Group
from tools.mutate.trial import BrokenCheck, Detector, Discarded, Excuse, Verdict, judge

ROOT = Path(__file__).parents[2]
DESIGN, HARNESS = Path("rtl/m.v"), Path("rtl/harness")
SOUND = "assign y = a + b;\n"
EXCUSE = Excuse("It meets the specification.")


@pytest.fixture
def mutant(tmp_path, monkeypatch):
    """Of a project with one line of Verilog."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trial, "COPIED", ["rtl"])
    monkeypatch.setattr(campaign, "ARGUED", Path("argued.toml"))
    DESIGN.parent.mkdir()
    DESIGN.write_text(SOUND)
    for path in (HARNESS, Path("pyproject.toml"), campaign.ARGUED):
        path.touch()
    return next(shuffled([DESIGN], verilog_sites, 1))


def check(on_mutant, on_sound="survived"):
    def run(tree):
        outcome = on_sound if (tree / DESIGN).read_text() == SOUND else on_mutant
        return Verdict(outcome, by="claim", kind="proof")

    return Detector("check", run, [HARNESS])


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([check("survived"), check("caught"), EXCUSE], "caught"),
        ([check("unknown"), check("caught")], "caught"),
        ([check("survived"), EXCUSE], "harmless"),
        ([check("survived"), Excuse("", lambda: False)], "survived"),
        ([EXCUSE], "survived"),
        ([check("survived"), check("unknown"), EXCUSE], "unknown"),
    ],
)
def test_outcomes(mutant, steps, outcome):
    assert judge(mutant, lambda *_: steps).outcome == outcome
    assert DESIGN.read_text() == SOUND


@pytest.mark.parametrize("on_sound", ["caught", "unknown"])
def test_a_check_that_rejects_everything_catches_nothing(mutant, on_sound):
    with pytest.raises(BrokenCheck):
        judge(mutant, lambda *_: [check("caught", on_sound)])


def test_a_verdict_stands_until_what_it_read_changes(mutant):
    assert judge(mutant, lambda *_: [check("survived")]).outcome == "survived"
    assert judge(mutant, lambda *_: [check("caught")]).outcome == "survived"
    HARNESS.write_text("stronger")
    assert judge(mutant, lambda *_: [check("caught")]).outcome == "caught"


@pytest.fixture
def make_mutate(mutant, monkeypatch):
    """Runs the command with the given plan; gives its exit status and its record."""
    monkeypatch.setattr(command, "ProcessPoolExecutor", ThreadPoolExecutor)
    monkeypatch.setattr(runner, "version", str)

    def run(plan):
        group = Group("rtl", 1, 1, [DESIGN], verilog_sites, plan)
        monkeypatch.setattr(command, "groups", lambda: [group])
        status = not runner.run(command.declare("mutate", is_sample=False))
        record = Path("build/claims/sanity.mutation.json")
        return status, json.loads(record.read_text())

    return run


@pytest.mark.parametrize(
    ("outcome", "status"), [("caught", "tested"), ("survived", "failed"), ("unknown", "failed")]
)
def test_the_record_and_the_exit_status(make_mutate, outcome, status):
    code, record = make_mutate(lambda *_: [check(outcome)])
    (row,) = record["evidence"]["mutants"]
    assert (code, record["status"], row["outcome"]) == (status == "failed", status, outcome)
    assert list(row) == [
        "id",
        "target",
        "file",
        "line",
        "change",
        "outcome",
        "by",
        "kind",
        "reason",
    ]


@pytest.mark.parametrize(("outcome", "code"), [("survived", 0), ("unknown", 1)])
def test_an_argument_excuses_only_a_survivor_and_is_labelled(make_mutate, mutant, outcome, code):
    entry = f"file = '{DESIGN}'\nchange = '{mutant.change}'\nargument = 'b is zero.'"
    campaign.ARGUED.write_text(f"[[mutant]]\n{entry}")
    status, record = make_mutate(lambda *_: [check(outcome)])
    assert status == code
    assert ("not proved" in record["evidence"]["mutants"][0]["reason"]) == (code == 0)


def test_mutants_that_do_not_compile_fill_no_quota(make_mutate):
    def plan(*_):
        raise Discarded

    code, record = make_mutate(plan)
    assert (code, record["status"]) == (1, "unknown")
    assert "too few mutants" in record["evidence"]["why"]


def test_a_solver_s_error_is_no_counterexample(tmp_path):
    job = sby.flat_job("job", {"m.v": "module m; endmodule"}, "module proof", 1)
    assert verdict_of(sby.run(job, "prove", tmp_path), "claim").outcome == "unknown"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("pass", "survived"),
        ("assert 1 + 1 == 3", "caught"),
        ("__import__('subprocess').run(['false'], check=True)", "unknown"),
        ("assert False, 'the core stays busy'", "unknown"),
        ("raise SystemExit(1)", "unknown"),
        ("not Python", "unknown"),
        ("__import__('time').sleep(600)", "unknown"),
    ],
)
def test_only_a_wrong_answer_fails_a_test(tmp_path, monkeypatch, body, verdict):
    if "sleep" in body:
        monkeypatch.setattr(suite, "TIMEOUT_SECONDS", 2)
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "test_one.py").write_text(f"def test_one():\n    {body}\n")
    assert suite.run_tests("test_one.py", "", tmp_path).outcome == verdict


@pytest.mark.parametrize(("limit", "same"), [("count >= 9", True), ("count == 10", False)])
def test_the_miter_looks_at_every_reachable_state(tmp_path, limit, same):
    def counter(name, wraps):
        (tmp_path / name).write_text(
            "module m (input clk, input step, output reg [3:0] count);\n"
            f"always @(posedge clk) if (step) count <= {wraps} ? 0 : count + 1;\nendmodule\n"
        )
        return [f"read_verilog {name}", "proc"]

    assert miter.equivalent(counter("a.v", "count == 9"), counter("b.v", limit), tmp_path) == same
