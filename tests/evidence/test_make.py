"""The real Makefile, runner and audit, with stand-ins for the proofs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from junitparser import JUnitXml

from evidence.status import Reader
from tests.audit.conftest import ROOT


def lapses(name):
    [suite] = JUnitXml.fromfile(f"build/junit/{name}.xml")
    found = {case.name: result for case in suite for result in case.result}
    assert suite.failures + suite.errors == len(found) < suite.tests + bool(found)
    return found


def test_make_ends_with_an_audit_that_follows_every_change(clone):
    succeeded, steps = clone.make()
    assert succeeded and steps[-2:] == ["demo", "audit"]
    assert not lapses("prove") and not lapses("equiv")
    assert clone.make() == (True, ["demo", "audit"])

    # A lost record is made again, and however the goals are ordered the audit is last.
    Path("build/claims/sanity.of-verilog.json").unlink()
    assert clone.make("audit", "prove", "equiv") == (True, ["of-verilog", "audit"])

    # An old record does not pass for the result of a step that crashed.
    assert not clone.make("claim", "ID=second.claim", "prove", CRASH="second")[0]
    assert not Path("build/audit").exists()
    assert lapses("prove")["second.claim"].type == "unknown"
    assert clone.make("audit") == (False, ["audit"])
    assert "the tool crashed" in clone.page.partition('<section id="chain">')[0]
    assert not clone.make("prove", CRASH="second")[0]
    assert lapses("prove")["step second"].text.endswith("the tool crashed")
    assert clone.make("prove") == (True, ["second"])
    assert not lapses("prove")


def test_a_generators_change_is_seen_at_once_whatever_the_files_time(clone, extracted):
    assert clone.make("prove")[0]
    clone.edit("extracted/kernels/adder.py")
    os.utime("extracted/kernels/adder.py", (0, 0))
    assert "extract ran: extracted/kernels/adder.py" in Reader().claim("of-c.claim")["reason"]
    # It makes the same C, so the claim holds again.
    assert clone.make("prove") == (True, ["extract"])

    mine = shutil.copytree(extracted, "../my fiat", ignore=shutil.ignore_patterns("*32.c", "k*"))
    assert clone.make("prove", FIAT_C=str(Path(mine).resolve())) == (True, ["extract", "of-c"])
    clone.edit("../my fiat/fiat_p.c")
    assert Reader().claim("of-c.claim")["reason"].endswith("ran: fiat_p.c.")


def test_a_failed_proof_is_in_junit_with_those_that_never_ran(clone):
    assert not clone.make("prove", REFUTE="of-c")[0]
    found = lapses("prove")
    assert type(found["of-c.claim"]).__name__ == "Failure"
    assert "error: why" in found["of-c.claim"].text
    assert (found["sanity.of-c"].type, found["second.claim"].type) == ("unknown", "not-run")
    assert not Path("build/junit/equiv.xml").exists()


def test_a_killed_run_leaves_nothing_that_holds(clone):
    assert clone.make("equiv")[0]
    assert not clone.make("equiv", "claim", "ID=sanity.of-verilog", KILL="of-verilog")[0]
    assert Reader().status("of-verilog.claim") == "unknown"
    assert not Path("build/junit/equiv.xml").exists()
    assert clone.make("equiv") == (True, ["of-verilog"])
    assert clone.make("equiv", "clean") == (True, ["of-verilog"])


def test_a_users_own_rtl_has_its_own_junit_file(clone):
    folder = "my $(shell touch ran) `touch ran` rtl"
    assert clone.make("equiv", "RTL=mine") == (True, ["equiv-hls-user"])
    assert not lapses("equiv-rtl")
    assert not clone.make("equiv", f"RTL={folder}", CRASH="equiv-hls-user")[0]
    assert "equiv-hls-user.claim" in lapses("equiv-rtl")
    assert clone.recorded("equiv-hls-user.claim")["statement"] == folder
    assert not Path("ran").exists()


def test_audit_alone_runs_nothing_and_still_reports(clone):
    assert clone.make("audit", "RELEASE=1", "BOARD=zc702") == (False, ["audit"])
    report = json.loads(Path("build/audit/report.json").read_bytes())
    assert (report["list"], report["board"]) == ("release", "zc702")
    assert {claim["status"] for claim in report["claims"]} == {"not-run"}
    for misuse in ("RELEASE=yes", "BOARD=$(shell touch ran)", "RELEASE=$(shell touch ran)"):
        assert clone.make("audit", misuse) == (False, [])
    for misuse in ("ID=", "ID=nothing", "ID=%", "ID=$(shell touch ran)"):
        assert clone.make("claim", misuse) == (False, [])
        assert "second.claim" in clone.output
    assert not Path("ran").exists()


def test_a_broken_declaration_fails_even_a_make_that_keeps_going(clone):
    assert clone.make("equiv")[0]
    clone.write("hls/checks.py", "raise ValueError('a slip')")
    assert not clone.make("-k", "equiv")[0] and "a slip" in clone.output


def test_the_contributors_page_adds_a_claim_with_one_file(clone):
    page = (ROOT / "CONTRIBUTING.md").read_text()
    path, declaration = re.search(r"`(\S+/checks.py)`:\n\n```python\n(.*?)```", page, re.S).groups()
    claim_id = re.search(r"make claim ID=(\S+)\n```", page)[1]
    clone.write(path, declaration)
    assert clone.make("claim", f"ID={claim_id}")[0]
    assert clone.recorded(claim_id)["status"] == "proved"
    assert (
        clone.make("equiv", "generated")[0]
        and claim_id in Path("build/junit/equiv.xml").read_text()
    )
    clone.make("audit")
    report = json.loads(Path("build/audit/report.json").read_bytes())
    assert any(claim_id in link["claims"] for link in report["chain"]["links"])
    assert next(x for x in report["claims"] if x["id"] == claim_id)["required"]
    assert path in [file["path"] for part in report["trusted"] for file in part["files"]]


def test_no_fragment_depends_on_the_order_of_inclusion(clone):
    def database(fragments):
        goals = ["check", "bitstream", "bench", "firmware", "hls", "audit-sign"]
        clone.make("--question", "--print-data-base", f"FRAGMENTS={' '.join(fragments)}", *goals)
        lines = clone.output.partition("# Variables")[2].splitlines()
        kept = [
            x for x in lines if not re.match(r"#|.*(MAKE|MFLAGS|FRAGMENTS|\.VARIABLES|-\*-)", x)
        ]
        return {" ".join(sorted(line.split())) for line in kept}

    assert clone.make("build/checks.mk")[0]
    fragments = sorted(map(str, [*Path().glob("*/rules.mk"), *Path().glob("*/*/rules.mk")]))
    assert len(forwards := database(fragments)) > 300
    assert forwards ^ database(fragments[::-1]) == set()


@pytest.mark.parametrize(
    ("module", "line"),
    [
        ("evidence/files.py", "import extracted.curves"),
        ("host/python/k1core/_points.py", "import evidence.files"),
        ("extracted/kernels/values.py", "import extracted.kernels.pipeline"),
    ],
)
def test_lint_notices_an_import_that_runs_the_wrong_way(clone, module, line):
    clone.write(module, f"{Path(module).read_text()}{line}\n")
    lint = ["env", "PYTHONPATH=host/python", Path(sys.executable).with_name("lint-imports")]
    done = subprocess.run(lint, capture_output=True, text=True)
    assert done.returncode and "2 kept, 1 broken" in done.stdout


def test_an_editor_finds_what_a_proof_requires(tmp_path):
    if not Path("build/proofs/main/K1/Theorems.vo").exists():
        pytest.skip("`make prove` has not compiled the proofs")
    (tmp_path / "build").symlink_to(ROOT / "build")
    options = re.sub("#.*", "", Path("_CoqProject").read_text()).split()
    proof = ROOT / "proofs/Field/AdderCorrect.v"
    subprocess.run(["coqtop", *options, "-batch", "-l", proof], cwd=tmp_path, check=True)
