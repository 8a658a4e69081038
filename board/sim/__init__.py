"""Build the board design, as RTL or as a netlist, into a library with the C drivers beside it."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

from k1core import _verilator

from board.axi3 import FROM_PROCESSOR, TO_PROCESSOR
from board.design import TOP, BoardDesign
from evidence.files import write_if_changed
from evidence.inputs import files
from evidence.templates import render

HERE = Path("board/sim")
_FOLDERS = ("host/driver", "host/field", "host/wide", "host/service", "host/log", "hls")
INCLUDES = [f"-I{Path(folder).absolute()}" for folder in _FOLDERS]
# Of the drivers.
INPUTS = ["host/driver/*.[ch]", "host/field/*.[ch]", "host/wide/*.[ch]", "hls/k1_field.h"]
INPUTS += ["host/service/k1core_many.[ch]", "host/isolated/*.[ch]", "host/log/*.h"]


def write_bench(design: BoardDesign, folder: Path) -> Path:
    """The top module, `bench`, with the stand-ins for the PS7 and the clock buffer."""
    pins = {"from_processor": FROM_PROCESSOR, "to_processor": TO_PROCESSOR}
    write_if_changed(
        folder / "bench.v", render(__file__, "bench.v", pins, top=TOP, ports=design.ports)
    )
    return folder / "bench.v"


def flags(design: BoardDesign) -> list[str]:
    return [*INCLUDES, f"-DK1BOARD_HAS_STREAM={int(bool(design.ports))}"]


def build(design: BoardDesign, sources: Sequence[Path], folder: Path) -> Path:
    harness = [HERE / "k1board_sim.cpp", *(x for x in files(*INPUTS) if x.suffix == ".c")]
    return _verilator.build(
        folder / "board.so",
        "bench",
        [write_bench(design, folder), *sources],
        harness,
        flags=flags(design),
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
        "send": (None, [pointer, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]),
        "unsent": (ctypes.c_size_t, [pointer]),
        "reset": (None, [pointer]),
        "clock_edges": (ctypes.c_uint64, [pointer]),
    }
    for name, (result, parameters) in signatures.items():
        function = getattr(loaded, f"k1board_sim_{name}")
        function.restype, function.argtypes = result, parameters
    return loaded
