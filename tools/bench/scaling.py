"""Throughput with one to three signing cores, and the driver's instructions, which bound it."""

import ctypes
import random
from ctypes import c_bool, c_size_t, c_void_p, create_string_buffer
from pathlib import Path
from tempfile import TemporaryDirectory

from k1core import _abi

from board import sim
from board.bitstream.boards import Board
from board.cores import SIGNER
from board.design import MOST_CORES, BoardDesign
from evidence import Json
from tools.bench import BenchError, design
from tools.bench.arm import programs
from tools.bench.results import BOARD

ITEMS = 60  # Any count of cores divides it.
CALLS = {"checked_sign": "job_sign", "verify": "job_verify", "checked_ecdh": "job_ecdh"}


def _succeed(status: int) -> None:
    if status != _abi.Status.OK:
        raise BenchError(f"the driver gave {_abi.Status(status).name} on the board design")


def cycles_each(library: ctypes.CDLL, cores: int, items: int = ITEMS) -> dict[str, int]:
    """The fabric's cycles for a whole batch on a design's first cores, divided by its items."""
    board, draw = library.k1board_sim_open(), random.Random(0).randbytes
    devices = [create_string_buffer(library.k1core_device_size()) for _ in range(cores)]
    keys, secret = [_abi.Key() for _ in devices], draw(_abi.NUMBER_BYTES)
    windows = BoardDesign((SIGNER,) * cores).windows
    for device, key, window in zip(devices, keys, windows, strict=True):
        transport = c_void_p(library.k1board_sim_transport(board, window.address))
        _succeed(library.k1core_init(device, transport))
        _succeed(library.k1core_load_key(device, ctypes.byref(key), secret, _abi.MAY_SIGN))
    point = create_string_buffer(_abi.PUBLIC_KEY_BYTES)
    _succeed(library.k1core_public_key(devices[0], point, ctypes.byref(keys[0])))

    def timed(function: str, *arguments: object) -> int:
        began = library.k1board_sim_clock_edges(board)
        listed = (c_void_p * cores)(*map(ctypes.addressof, devices))
        _succeed(library[function](listed, c_size_t(cores), *arguments))
        cycles: int = library.k1board_sim_clock_edges(board) - began
        return round(cycles / items)

    digests, count = draw(_abi.NUMBER_BYTES * items), c_size_t(items)
    made, ids = create_string_buffer(_abi.SIGNATURE_BYTES * items), create_string_buffer(items)
    handles, verdicts = (c_void_p * cores)(*map(ctypes.addressof, keys)), (ctypes.c_int * items)()
    found = {
        "checked_sign": timed("k1core_sign_many", made, ids, handles, digests, count),
        "verify": timed(
            "k1core_verify_many", verdicts, point.raw * items, digests, made, count, c_bool(True)
        ),
    }
    library.k1board_sim_close(board)
    for verdict in verdicts:
        _succeed(verdict)
    return found


def _measure(cores: int) -> Json:
    built = BoardDesign((SIGNER,) * cores)
    with TemporaryDirectory() as folder:
        library = sim.load(sim.build(built, built.export(Path(folder, "sources")), Path(folder)))
        cycles = cycles_each(library, cores)
    routed = design.routed(built, Board.read(BOARD))
    return {
        "cores": cores,
        "cycles": cycles,
        "clock_mhz": design.clock_mhz(*built.cores),
        "estimated_mhz": routed and routed["estimated_mhz"],
    }


def measure() -> Json:
    emulator = programs.start(programs.DRIVER)
    emulator.succeed("job_open")
    scaling = {
        "designs": [_measure(cores) for cores in range(1, MOST_CORES + 1)],
        "driver_instructions": {name: emulator.succeed(job) for name, job in CALLS.items()},
    }
    return {"scaling": scaling}
