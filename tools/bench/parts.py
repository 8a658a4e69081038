"""The parts of the benchmark that stand alone. As a program, measure and publish the one named."""

import sys
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import k1core

from board.cores import CALCULATORS, Core
from evidence import Json
from evidence.files import read_json, write_json
from evidence.inputs import files, hashes
from evidence.shape import Malformed
from tools.bench import RESULTS, BenchError, calculators, scaling, wide
from tools.bench.publish import publish_part
from tools.bench.results import input_patterns
from tools.bench.tables import WIDE_CORES

PUBLISHED = Path(__file__).with_name("published.toml")


class Part(NamedTuple):
    cores: Sequence[Core]
    measure: Callable[[], Json]
    """It gives each core's results under its name, or its own under one key."""


PARTS = {
    "field": Part(CALCULATORS, calculators.measure),
    "wide": Part(WIDE_CORES, wide.measure),
    "scaling": Part([], scaling.measure),
}


def published() -> Json:
    return tomllib.loads(PUBLISHED.read_text(encoding="utf-8"))


def refresh(part: Part) -> None:
    """The saved results get the new figures too, so that the audit report shows the same.

    They stay stale if a file has changed on which their other figures depend as well.
    """
    own = hashes({*files(*input_patterns())} - {*files(*input_patterns(without=part.cores))})
    found = part.measure() | published()
    if RESULTS.exists():
        saved = read_json(RESULTS)
        write_json(RESULTS, saved | found | {"inputs": saved["inputs"] | own})
    publish_part(found)


if __name__ == "__main__":
    try:
        refresh(PARTS[sys.argv[1]])
    except (BenchError, Malformed, k1core.Error) as error:
        sys.exit(f"performance: {error}")
