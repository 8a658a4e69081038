"""Measure the cores that are built from the field kernel's C. As a program, publish only these."""

from board.cores import CALCULATORS
from evidence import Json
from evidence.files import read_json, write_if_changed, write_json
from evidence.inputs import snapshot
from tools.bench import RESULTS, design
from tools.bench.latency import simulated_latency
from tools.bench.publish import COMMAND, PAGE
from tools.bench.tables import side_by_side
from tools.pages import with_tables


def measure() -> Json:
    return {
        core.name: {"cycles": simulated_latency(core.datapath_file), **design.describe(core)}
        for core in CALCULATORS
    }


def refresh() -> None:
    """The saved results get the new figures too, so that the audit report shows the same."""
    inputs = snapshot(x for core in CALCULATORS for x in core.patterns)["inputs"]
    found = measure()
    if RESULTS.exists():
        saved = read_json(RESULTS)
        write_json(RESULTS, saved | found | {"inputs": saved["inputs"] | inputs})
    page = PAGE.read_text(encoding="utf-8")
    write_if_changed(PAGE, with_tables(page, COMMAND, side_by_side(found)))


if __name__ == "__main__":
    refresh()
