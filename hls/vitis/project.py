"""The folder that Vitis or g++ works in. It is flat, so neither needs an include path."""

import re
import shutil
from pathlib import Path

from extracted import FOLDER
from hls.bus import registers

HERE = Path("hls/vitis")
CONFIG = HERE / "hls_config.cfg"
TOP = HERE / "k1_field_top.cpp"
BENCH = HERE / "k1_field_bench.cpp"
SOURCES = [
    *(CONFIG, TOP, BENCH, HERE / "k1_field_top.h", registers.HEADER),
    *(FOLDER / name for name in ("k1_field.c", "k1_field.h", "fiat_dettman_32.c", "fiat_p_32.c")),
]


def stage(folder: Path) -> None:
    """Empties `folder` first, so that no output of an earlier run can pass for a new one."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for source in SOURCES:
        shutil.copyfile(source, folder / source.name)


def bench_counts(output: str) -> tuple[int, int]:
    """The cases and the mismatches in the test bench's last summary. Without one, none ran."""
    summaries = re.findall(r"k1_field_bench: (\d+) cases, (\d+) mismatches", output)
    return (int(summaries[-1][0]), int(summaries[-1][1])) if summaries else (0, 0)
