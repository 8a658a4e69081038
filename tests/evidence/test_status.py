"""When a claim holds, and what makes it stale."""

import json
from pathlib import Path

import pytest

from evidence import Check, Claim, Finding, Refuted, Unknown, catalogue, runner
from evidence.bugs import Trial, catch
from evidence.inputs import files
from evidence.status import Reader
from formal.hls.rtl_folder import PATTERNS

SOURCES = {
    "area/__init__.py": '"""Words."""\n',
    "area/checks.py": "import json\nfrom area.inner import judge\n",
    "area/inner/judge.py": "def judge():\n    from .. import helper\n",
    "area/helper.py": "import os\nLIMIT = 1\n",
    "area/table.toml": "",
    "area/templates/harness.j2": "",
    "design/one.v": "",
    "elsewhere/read.txt": "",
    "elsewhere/unused.py": "",
}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def declared(decide, **more):
    claim = Claim("coq.ecdh", "Words.", decide, reach="proved")
    return Check("area.checks", "step", claims=[claim], inputs=["design/*.v"], **more)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    catalogue.claims()
    monkeypatch.chdir(tmp_path)
    for name, text in SOURCES.items():
        write(name, text)


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *((name, "stale") for name in SOURCES if "unused" not in name),
        *((name, "stale") for name in ("design/new.v", "area/templates/new.j2")),
        *((name, "proved") for name in ("elsewhere/unused.py", "design/notes.txt", "area/new.py")),
    ],
)
def test_a_record_goes_stale_with_its_code_its_reads_and_its_folders(name, status):
    check = declared(lambda _: Finding("proved", {"read": Path("elsewhere/read.txt").read_text()}))
    assert runner.run(check) and Reader().is_current(check)
    write(name, "# Changed.")
    claim = Reader().claim("coq.ecdh")
    assert (claim["status"], name in claim["reason"]) == (status, status == "stale")
    assert Reader().is_current(check) == (status == "proved")


def test_a_file_that_goes_or_changes_during_the_run_was_not_the_one_checked():
    assert runner.run(declared(lambda _: Path("design/one.v").unlink() or Finding("proved")))
    assert Reader().status("coq.ecdh") == "stale"


def throw(error):
    raise error


@pytest.mark.parametrize(
    ("decide", "status"),
    [
        (lambda _: Finding("failed"), "failed"),
        (lambda _: Finding("tested"), "unknown"),
        (lambda _: throw(Refuted("wrong")), "failed"),
        (lambda _: throw(Unknown("a timeout")), "unknown"),
        (lambda _: throw(KeyError("a crash")), "unknown"),
    ],
)
def test_only_the_declared_status_holds_and_lets_the_bugs_be_planted(decide, status):
    assert Reader().status("coq.ecdh") == "not-run"
    bugs = [Claim("sanity.bugs", "Words.", lambda _: Finding("tested"))]
    assert runner.run(declared(lambda _: Finding("proved"), bugs=bugs))
    assert not runner.run(check := declared(decide, bugs=bugs))
    assert [Reader().status(x) for x in ("coq.ecdh", "sanity.bugs")] == [status, "unknown"]
    assert not Reader().is_current(check)


def test_other_settings_or_a_lost_product_call_for_another_run():
    def check(seed):
        return declared(lambda _: Finding("proved"), settings={"SEED": seed}, products=["made/*"])

    write("made/product", "")
    assert runner.run(check(1)) and Reader().is_current(check(1))
    assert json.loads(Path("build/claims/coq.ecdh.json").read_text())["rerun"].endswith(" SEED=1")
    assert not Reader().is_current(check(2))
    Path("made/product").unlink()
    assert not Reader().is_current(check(1))


@pytest.mark.parametrize(
    ("failures", "status"),
    [
        ([["other", "rule_1"]], "tested"),
        ([["rule_1"], ["other"]], "failed"),
        ([[]], "failed"),
        ([], "failed"),
    ],
)
def test_each_bug_must_break_the_rule_that_is_named_for_it(failures, status):
    assert catch(Trial("a bug", "a file", x.copy, "rule_*") for x in failures).status == status


def test_every_declared_source_exists_and_every_proof_has_planted_bugs(monkeypatch):
    monkeypatch.undo()
    for check in catalogue.checks().values():
        sources = [x for x in check.patterns if not x.startswith("build/")]
        # A folder of RTL need not have every kind of file.
        assert all(files(x) for x in sources if not x.endswith(PATTERNS[1:])), check.name
        if any(claim.reach == "proved" for claim in check.claims):
            alike = [x for x in catalogue.checks().values() if x.module == check.module]
            assert check.trust and any(other.bugs for other in alike), check.name
