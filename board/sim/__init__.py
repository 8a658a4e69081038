"""Build the board design, as RTL or as a netlist, into a library with the C drivers beside it."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

from k1core import _verilator

from board.axi3 import FROM_PROCESSOR, TO_PROCESSOR
from board.design import TOP
from evidence.files import write_if_changed
from evidence.inputs import files
from evidence.templates import render

HERE = Path("board/sim")
_FOLDERS = ("host/driver", "host/field", "host/wide", "host/service", "hls")
INCLUDES = [f"-I{Path(folder).absolute()}" for folder in _FOLDERS]
# Of the drivers.
INPUTS = ["host/driver/*.[ch]", "host/field/*.[ch]", "host/wide/*.[ch]", "hls/k1_field.h"]
INPUTS += ["host/service/k1core_many.[ch]"]


def write_bench(folder: Path) -> Path:
    """The top module, `bench`, with the stand-ins for the PS7 and the clock buffer."""
    pins = {"from_processor": FROM_PROCESSOR, "to_processor": TO_PROCESSOR}
    write_if_changed(folder / "bench.v", render(__file__, "bench.v", pins, top=TOP))
    return folder / "bench.v"


def build(sources: Sequence[Path], folder: Path) -> Path:
    harness = [HERE / "k1board_sim.cpp", *(x for x in files(*INPUTS) if x.suffix == ".c")]
    return _verilator.build(
        folder / "board.so",
        "bench",
        [write_bench(folder), *sources],
        harness,
        flags=INCLUDES,
        level="-O1",
    )


def load(library: Path) -> ctypes.CDLL:
    """With the types of k1board_sim.h."""
    loaded = ctypes.CDLL(str(library.resolve()))
    pointer, word = ctypes.c_void_p, ctypes.c_uint32
    burst: list[type] = [pointer, word, word, word, ctypes.POINTER(word)]
    signatures: dict[str, tuple[type | None, list[type]]] = {
        "open": (pointer, []),
        "close": (None, [pointer]),
        "transport": (pointer, [pointer, word]),
        "read": (ctypes.c_bool, burst),
        "write": (ctypes.c_bool, burst),
        "wait": (word, [pointer, word]),
        "reset": (None, [pointer]),
        "clock_edges": (ctypes.c_uint64, [pointer]),
    }
    for name, (result, parameters) in signatures.items():
        function = getattr(loaded, f"k1board_sim_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded
