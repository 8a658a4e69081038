"""The device tree overlay that loads the design and describes its cores to Linux."""

from pathlib import Path

from bluespec.regmap import WINDOW_BYTES
from board.bitstream.build import Build
from board.flow import programs
from evidence.templates import render

FCLK0 = 15  # among the outputs of `clkc` in Linux's zynq-7000.dtsi
FIRST_SHARED_INTERRUPT = 32


def write_overlay(build: Build, folder: Path) -> None:
    source = render(
        __file__,
        "k1core.dtso",
        board=build.board.name,
        fclk0=FCLK0,
        hertz=round(build.clock_mhz * 1_000_000),
        windows=build.design.windows,
        size=WINDOW_BYTES,
        first_shared_interrupt=FIRST_SHARED_INTERRUPT,
    )
    (folder / "k1core.dtso").write_text(source, encoding="utf-8")
    programs.run(["dtc", "-I", "dts", "-O", "dtb", "-o", "k1core.dtbo", "k1core.dtso"], folder, 60)
