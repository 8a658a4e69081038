"""Simulate a LiteX system whose PicoRV32 signs on the kit's signing core, through the C driver."""

import argparse
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import litex
from k1core_litex import DESCRIBED, KIT, add_k1core
from litex.build.generic_platform import Pins, Subsignal
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.build.sim.config import SimConfig
from litex.build.sim.platform import SimFinish
from litex.soc.integration import export
from litex.soc.integration.common import get_mem_data
from litex.soc.integration.soc_core import SoCCore

HERE = Path(__file__).resolve().parent
CURVES = {"bluespec": "K1CORE_SECP256K1", "p256": "K1CORE_P256"}
HERTZ = 1_000_000
_SERIAL = {"valid": 1, "ready": 1, "data": 8}
_WIRES = (Subsignal(f"{x}_{y}", Pins(z)) for x in ("source", "sink") for y, z in _SERIAL.items())
PINS = [("sys_clk", 0, Pins(1)), ("serial", 0, *_WIRES)]


def system(core: str) -> Any:
    platform = SimPlatform("SIM", PINS)
    soc = SoCCore(
        platform,
        HERTZ,
        cpu_type="picorv32",
        uart_name="sim",
        with_timer=False,
        integrated_rom_size=0x8000,
        integrated_sram_size=0x2000,
    )
    soc.add_module("crg", CRG(platform.request("sys_clk")))
    soc.add_module("sim_finish", SimFinish())
    add_k1core(soc, core=core)
    soc.finalize()
    return soc


def write_headers(soc: Any, folder: Path) -> None:
    """LiteX's `Builder` writes these too, but wants GCC and a C library for its own BIOS."""
    headers = {
        "mem.h": export.get_mem_header(soc.mem_regions),
        "soc.h": export.get_soc_header(soc.constants),
        "csr.h": export.get_csr_header(
            soc.csr_regions, soc.constants, soc.mem_regions["csr"].origin
        ),
    }
    (folder / "generated").mkdir(parents=True, exist_ok=True)
    for name, text in headers.items():
        (folder / "generated" / name).write_text(text, encoding="utf-8")


def compile_firmware(core: str, image: Path) -> None:
    own = Path(litex.__file__).parent / "soc"
    headers = image.parent, own / "software/include", own / "cores/cpu/picorv32"
    command = [
        *("clang", "--target=riscv32-none-elf", "-march=rv32im", "-Os", "-std=gnu99"),
        *("-ffreestanding", "-nostdlib", "-Wall", "-Wextra", "-Werror", "-fuse-ld=lld"),
        *(f"-isystem{folder}" for folder in headers),
        *(f"-I{KIT / 'driver'}", f"-DCURVE={CURVES[core]}", "-ffunction-sections"),
        *(f"-T{HERE / 'firmware.ld'}", "-Wl,--gc-sections,--oformat=binary"),
        *("-o", image, HERE / "firmware.c"),
        *sorted((KIT / "driver").glob("k1core*.c")),
    ]
    subprocess.run(list(map(str, command)), check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to build")
    folder = parser.parse_args().folder.resolve()
    if not (core := next((name for name in DESCRIBED["tops"] if name in CURVES), None)):
        sys.exit(f"The example needs a kit with CORE={' or '.join(CURVES)}.")
    if lacking := [name for name in ("clang", "ld.lld", "verilator") if not shutil.which(name)]:
        sys.exit(f"The example needs {', '.join(lacking)} on PATH.")
    logging.disable(logging.INFO)
    write_headers(soc := system(core), folder)
    compile_firmware(core, image := folder / "firmware.bin")
    soc.init_rom("rom", get_mem_data(str(image), endianness="little"))
    settings = SimConfig(default_clk="sys_clk", default_clk_freq=HERTZ)
    settings.add_module("serial2console", "serial")
    options = {"interactive": False, "verbose": False, "jobs": os.cpu_count()}
    soc.build(build_dir=str(folder), sim_config=settings, **options)


if __name__ == "__main__":
    main()
