"""Files shaped like the outputs of `make bitstream`. The bitstreams hold only a preamble."""

import contextlib
import functools
import hashlib
import json
import struct
import tempfile
from dataclasses import replace
from pathlib import Path

from board.bitstream.boards import Board
from board.bitstream.build import Build
from board.bitstream.overlay import write_overlay
from board.design import DESIGNS
from tests.host.installing import CHECKOUT

XC7Z020, XC7Z010 = 0x03727093, 0x03722093
NOOP = 0x20000000


def bitstream(order, idcode=XC7Z020):
    words = [*[0xFFFFFFFF] * 8, 0xBB, 0x11220044, 0xFFFFFFFF, 0xAA995566, NOOP]
    words += [0x30022001, 0x30018001, 0x30008001, 7, NOOP]  # Data that looks like the header below
    words += [0x30018001, idcode] if idcode else []
    words += [0x30004000, 0x50000002, 1, 2, NOOP]
    return struct.pack(f"{order}{len(words)}I", *words)


def bit_file(idcode=XC7Z020, part=b"7z020clg400"):
    return b"\0\x09header\0b\0" + bytes([len(part) + 1]) + part + b"\0e" + bitstream(">", idcode)


@functools.cache
def overlay(design="bluespec"):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(CHECKOUT):
        board = replace(Board.read("pynq-z2"), clock_mhz=100)
        write_overlay(Build(board, DESIGNS[design]), Path(folder))
        return {path.name: path.read_bytes() for path in Path(folder).glob("k1core.dt*")}


def write(folder, files=(), **fields):
    """Gives the manifest's path. A field that is None is left out."""
    files = {
        "k1core.bit": bit_file(),
        "k1core.bin": bitstream("<"),
        **overlay(),
        **dict(files),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = {
        "format": 1,
        "board": "pynq-z2",
        "part": "xc7z020clg400-1",
        "core": "bluespec",
        "clock_mhz": 100,
        "estimated_mhz": 103.2,
        "address": 0x43C00000,
        "interrupt": 61,
        "sources": {"board/rtl/k1_board.v": "5" * 64},
        "outputs": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        "claims": {"coq.ecdh": "proved", "board.netlist": "tested"},
        "other_claims": {"board.hardware": "not-run"},
        **fields,
    }
    kept = {name: value for name, value in manifest.items() if value is not None}
    (folder / "manifest.json").write_text(json.dumps(kept, indent=2) + "\n")
    return folder / "manifest.json"


def write_list(folder, name, **fields):
    """As for a design with the cores that CORE=name lists."""
    with contextlib.chdir(CHECKOUT):
        windows = DESIGNS[name].windows
    cores = [{"core": x.core.name, "address": x.address, "interrupt": x.interrupt} for x in windows]
    return write(folder, overlay(name), **{"core": name, "cores": cores} | fields)
