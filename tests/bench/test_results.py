"""Saved results on their way into the manual and the audit report."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from k1core._bench_report import derive

from board.cores import FIELD
from evidence.inputs import snapshot
from tests.audit.conftest import checkout, source_names  # noqa: F401
from tools.bench import RESULTS, BenchError, calculators, publish
from tools.bench.results import input_patterns

CALCULATORS = {"hls": (57, 6001, {}), "field": (31, 5002, {"zc702": {"estimated_mhz": 123.4}})}


def _calculator(cycles, luts, routed):
    resources = {"dsp": 1, "lut": luts, "ff": 2}
    return {"cycles": cycles, "resources": resources, "resources_of": "core", "routed": routed}


@pytest.fixture
def saved(checkout):  # noqa: F811
    measured = {"sign": {"cycles": 4321, "cycles_with_bus": 5432, "per_second": 1}}
    arm = {"libsecp256k1": {"version": "<v>", "instructions": {"sign": 765_432}}}
    results = derive(measured, {"sign": 2000}, arm, 100) | {
        "profile": {"sign": {"busy": {"runs": 2, "cycles": 4321, "floor_cycles": 2000}}},
        "published": [{"source": "Somebody", "device": "A chip", "result": "9 µs"}],
        "log": [
            {"command": "Sign", "frames": 10_000, "frames_per_second": 4567, "peak_memory_kib": 9}
        ],
        "log_delays": [{"what": "Restart", "frames": 5, "milliseconds": 67, "peak_memory_kib": 8}],
        **{name: _calculator(*row) for name, row in CALCULATORS.items()},
        **snapshot(input_patterns()),
    }
    measured = {"sign": {"cycles": 6543, "cycles_with_bus": 7654, "per_second": 1}}
    results["p256"] = derive(measured, {"sign": 3000}, {}, 100) | {"profile": {}}
    checkout.write(RESULTS, json.dumps(results))
    return checkout


def test_publishing_replaces_only_the_marked_tables_and_repeats_itself(saved):
    def prose():
        return [line for line in publish.PAGE.read_text().splitlines() if line[:1] != "|"]

    def written():
        return [publish.PAGE.read_text(), publish.PLOT.read_text()]

    before = prose()
    publish.publish()
    page, plot = written()
    assert prose() == before
    assert "| Sign | 4,321 | 43.21 | 5,432 | 2,000 | 46% |\n\n" in page
    assert "| Sign | 765,432 | 574 | 13.3 | 10.6 |\n\n" in page
    assert "| Sign | 10,000 | 4,567 | 9 |\n\n" in page
    assert "| Restart | 5 | 67 | 8 |\n\n" in page
    assert "| LUT | 6,001 | 5,002 |\n" in page
    assert "| Estimated MHz on zc702 | not routed | 123.4 |\n\n" in page
    assert "| RAMB36 |" in page
    assert {"54 µs", "574 µs"} <= set(ElementTree.fromstring(plot).itertext())
    recorded = json.loads(Path("host/python/k1core/recorded.json").read_text())
    assert recorded["floor_cycles"] == {"sign": 2000}
    assert recorded["p256"]["floor_cycles"] == {"sign": 3000}
    assert "| Sign | 6,543 | 65.43 | 7,654 | 3,000 | 46% |\n\n" in page.partition("## P-256")[2]
    publish.publish()
    assert written() == [page, plot]


def test_the_calculators_are_refreshed_alone(saved, monkeypatch):
    saved.edit(FIELD.datapath_file)
    fresh = dict.fromkeys(CALCULATORS, _calculator(30, 4003, {}))
    monkeypatch.setattr(calculators, "measure", lambda: fresh)
    calculators.refresh()
    assert "| LUT | 4,003 | 4,003 |\n" in publish.PAGE.read_text()
    assert saved.audit()["benchmark"]["status"] == "tested"
    assert "4,003" in saved.page and "765,432" in saved.page


def test_the_audit_shows_the_results(saved):
    assert saved.audit()["benchmark"]["status"] == "tested"
    for text in ("5,432", "765,432", "574 µs", "busy", "Somebody", "&lt;v&gt;", "6,001", "5,002"):
        assert text in saved.page


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda saved: saved.edit(saved.VERILOG), "stale"),
        (lambda saved: saved.write("bluespec/verilog/new.v", ""), "stale"),
        (lambda saved: saved.write("bluespec/verilog/p256/new.v", ""), "stale"),
        (lambda saved: saved.edit(FIELD.datapath_file), "stale"),
        (lambda saved: RESULTS.unlink(), "not-run"),
        (lambda saved: saved.write(RESULTS, "{"), "unknown"),
        (lambda saved: saved.write(RESULTS, '{"cycles": {"sign": 1}}'), "unknown"),
    ],
)
def test_results_that_are_not_current_are_marked_and_never_published(saved, change, status):
    change(saved)
    shown = saved.audit()["benchmark"]
    assert (shown["status"], bool(shown["tables"])) == (status, status == "stale")
    assert status in saved.page.partition("Time beside the best")[2].partition("</h3>")[0]
    with pytest.raises(BenchError, match="Run `make bench`"):
        publish.publish()
