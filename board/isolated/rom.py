"""Compile the soft core's firmware, and write it as a ROM."""

import struct
import subprocess
from pathlib import Path

from board.enclave import FIRMWARE
from board.firmware import C_OPTIONS
from evidence.files import write_if_changed
from evidence.inputs import files
from evidence.templates import render

HERE = Path("board/isolated/firmware")
_PARTS = (HERE, Path("host/driver"), Path("host/log"))
INPUTS = [*(f"{part}/*" for part in _PARTS), "host/isolated/k1isolated_mailbox.h"]
TARGET = ["--target=riscv32-none-elf", "-march=rv32i_zmmul", "-mabi=ilp32"]
OPTIONS = [*C_OPTIONS, *(f"-I{part}" for part in (*_PARTS, "host/isolated")), "-DK1CORE_MINIMAL"]
OPTIONS += ["-DK1CORE_TREE_HEIGHT=6u"]  # 64 leaves, which is more than a message has.
_ADDRESS_BITS = 12  # As in firmware.ld and rtl/k1_enclave.v.


def make(work: Path) -> None:
    elf, image = work / "firmware.elf", work / "firmware.bin"
    work.mkdir(parents=True, exist_ok=True)
    command = [
        *("clang", *TARGET, *OPTIONS, "-Os", "-flto", "-nostdlibinc", "-nostdlib", "-fuse-ld=lld"),
        *("-Wl,--gc-sections,--fatal-warnings", f"-T{HERE / 'firmware.ld'}"),
        *map(str, (HERE / "start.S", *files(*(part / "*.c" for part in _PARTS)), "-o", elf)),
    ]
    subprocess.run(command, check=True)
    subprocess.run(["llvm-objcopy", "--output-target=binary", elf, image], check=True)
    code = image.read_bytes()
    print(f"The firmware takes {len(code):,} bytes of {4 << _ADDRESS_BITS:,}.")
    # A word of zeros is no instruction, so a stray jump stops the soft core.
    words = [word for (word,) in struct.iter_unpack("<I", code.ljust(4 << _ADDRESS_BITS, b"\0"))]
    write_if_changed(FIRMWARE, render(__file__, "rom.v", words=words, address_bits=_ADDRESS_BITS))
