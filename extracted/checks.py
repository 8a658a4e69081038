"""Writes the extracted C: Fiat-Crypto's functions for p and n, and the cores' kernels."""

import glob
import os
from pathlib import Path

from evidence import Check
from evidence.files import write_if_changed
from extracted import FOLDER
from extracted.fiat.release import PIN, fetch_crate, import_release
from extracted.fiat.user_c import import_folder
from extracted.kernels.print_c import c_source

# Copied, so that one folder holds all the C that the proofs and the HLS tools read.
HAND_WRITTEN = [Path("extracted/k1_types.h"), Path("hls/k1_field.c"), Path("hls/k1_field.h")]
# A folder of C from Fiat-Crypto's generator, to use instead of the pinned release.
FIAT_C = os.environ.get("FIAT_C", "")


def extract(output: Path, fiat_c: str = FIAT_C) -> None:
    fiat = import_folder(Path(fiat_c)) if fiat_c else {}
    if missing := [name for name in PIN["files"] if name not in fiat]:
        print(f"{', '.join(missing)}: the pinned release")
        fiat = import_release(fetch_crate()) | fiat
    for name, text in fiat.items():
        write_if_changed(output / f"fiat_{name}.c", text)
    write_if_changed(output / "kernels.c", c_source())
    for path in HAND_WRITTEN:
        write_if_changed(output / path.name, path.read_text(encoding="utf-8"))


CHECKS = [
    Check(
        __name__,
        "extract",
        extract,
        inputs=[*HAND_WRITTEN, *([f"{glob.escape(FIAT_C)}/*.[chCH]"] if FIAT_C else [])],
        settings={"FIAT_C": FIAT_C},
        products=[FOLDER / "*"],
        goals=["extract"],
        work=FOLDER,
    )
]
