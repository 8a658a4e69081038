"""Copy the saved results into the manual's tables and plot, and into the Python package."""

import sys
from pathlib import Path

from k1core._bench_report import RECORDED

from evidence import Json
from evidence.files import write_if_changed, write_json
from evidence.shape import Malformed
from evidence.status import Reader
from tools.bench import BenchError, results
from tools.bench.tables import OTHER_SIGNERS, figure, tables
from tools.pages import with_tables
from tools.plots import svg_file

COMMAND = "make performance"
PAGE, PLOT = Path("docs/performance.md"), Path("docs/performance.svg")
PACKAGE = Path("host/python/k1core")


def _recorded(found: Json) -> Json:
    return {
        "clock_mhz": found["clock_mhz"],
        "cycles": {name: row["cycles"] for name, row in found["operations"].items()},
        "floor_cycles": {name: row["floor_cycles"] for name, row in found["operations"].items()},
        "arm": {
            library: {
                "version": counts["version"],
                "instructions": {k: row["instructions"] for k, row in counts["operations"].items()},
            }
            for library, counts in found["arm"].items()
        },
    }


def publish() -> None:
    status, reason, found = results.read(Reader())
    if reason or not found:
        raise BenchError(f"{reason} Run `make bench`.")
    write_if_changed(PAGE, with_tables(PAGE.read_text(encoding="utf-8"), COMMAND, tables(found)))
    write_if_changed(PLOT, f"<!-- {COMMAND} -->\n" + svg_file(figure(found) | {"status": status}))
    others = {x.name: _recorded(found[x.name]) for x in OTHER_SIGNERS if x.name in found}
    write_json(PACKAGE / RECORDED.name, {"generated_by": COMMAND, **_recorded(found), **others})


if __name__ == "__main__":
    try:
        publish()
    except (BenchError, Malformed) as error:
        sys.exit(f"performance: {error}")
