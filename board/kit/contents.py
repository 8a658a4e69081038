"""The files of a design's kit."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from bluespec.regmap import WINDOW_BYTES
from board.cores import B233, CALCULATOR, CALCULATORS, WIDE, Core
from board.design import BoardDesign, Window
from board.kit import HERE, bench, filled, svd, top
from evidence import Json
from evidence.inputs import files, sha256

_PACKAGE = Path("host/python/k1core/__init__.py")


def _drivers(core: Core) -> list[Path]:
    if core in CALCULATORS:
        return files("host/field/*.[ch]", "hls/k1_field.h", "host/driver/k1core.h")
    return files("host/driver/*.[ch]", *["host/wide/*.[ch]"] * (core in (WIDE, B233)))


def _copies(window: Window) -> Iterator[tuple[str, str, Json]]:
    """The name, text and origin of each file that the audit report knows."""
    core = window.core
    for source, (name, text) in zip(core.files, window.verilog(Path()).items(), strict=True):
        # Calyx writes SystemVerilog, and tools go by the name.
        name = Path(name).with_suffix(".sv").name if source == CALCULATOR.datapath_file else name
        origin = {"source": str(source), "sha256": sha256(source), "suffix": window.suffix}
        yield f"rtl/{name}", text, origin
    for source in _drivers(core):
        origin = {"source": str(source), "sha256": sha256(source), "suffix": ""}
        yield f"driver/{source.name}", source.read_text(encoding="utf-8"), origin


def _fusesoc_core(label: str, version: str, rtl: list[str], tops: list[str]) -> str:
    kinds = ((x, "systemVerilogSource" if x.endswith(".sv") else "verilogSource") for x in rtl)
    return filled(
        "k1core.core",
        label=label,
        version=version,
        rtl="\n".join(f"      - {name}: {{file_type: {kind}}}" for name, kind in kinds),
        benches="\n".join(f"      - bench/{name}_bench.v" for name in tops),
        top=tops[0],
    )


def contents(design: BoardDesign) -> dict[str, str]:
    """Their texts, by their paths in the kit."""
    [version] = re.findall(r'__version__ = "(.*)"', _PACKAGE.read_text(encoding="utf-8"))
    windows = {f"k1core_{x.core.name}": x for x in design.windows}
    copies = [copy for window in windows.values() for copy in _copies(window)]
    texts = {name: text for name, text, _ in copies}
    for name, window in windows.items():
        texts[f"rtl/{name}.v"] = top.verilog(name, window.module)
        texts[f"bench/{name}_bench.v"] = bench.verilog(window.core, name)
        texts[f"{name}.svd"] = svd.text(window.core, name, version)
    rtl = [name for name in texts if name.startswith("rtl/")]
    described = {
        "format": 1,
        "version": version,
        "tops": {x.core.name: name for name, x in windows.items()},
        # A plain `make` proves the others. The ids of these cores' claims have their names.
        "proved_apart": sorted({x.proofs for x in design.cores} - {""}),
        "window_bytes": WINDOW_BYTES,
        "rtl": rtl,
        "origins": {name: origin for name, _, origin in copies},
    }
    for path in files(HERE / "files/**/*"):
        texts[str(path.relative_to(HERE / "files"))] = path.read_text(encoding="utf-8")
    texts |= {
        "k1core.f": "".join(f"{name}\n" for name in rtl),
        "k1core.core": _fusesoc_core(design.label, version, rtl, list(windows)),
        "kit.json": json.dumps(described, indent=2) + "\n",
        "LICENSE": Path("LICENSE").read_text(encoding="utf-8"),
        "README.md": filled(
            "README.md", design=design, tops=", ".join(windows), top=next(iter(windows))
        ),
    }
    sums = (
        f"{hashlib.sha256(text.encode()).hexdigest()}  {name}\n" for name, text in texts.items()
    )
    return texts | {"SHA256SUMS": "".join(sums)}
