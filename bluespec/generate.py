"""Regenerate the committed files of a Bluespec design, or check that they are current."""

from functools import partial
from pathlib import Path

import click

from bluespec import regmap
from bluespec.b233 import design as b233
from bluespec.design import Design
from bluespec.field import kernel
from bluespec.memories import VERILOG
from bluespec.microcode import isa
from bluespec.microcode.image import link
from bluespec.printing import memory_file, render_shared
from bluespec.wide import design as wide
from extracted.curves import CURVES, Curve
from extracted.kernels.print_bluespec import bluespec_package

WORK = Path("build/bluespec")


_MAP = regmap.REGISTER_MAP | {
    "commands": regmap.DECLARED,
    "curves": CURVES,
    "identities": regmap.IDENTITIES,
    "flags": regmap.FLAGS,
    "permissions": regmap.PERMISSIONS,
    "flag_registers": regmap.FLAG_REGISTERS,
}


def _interface_files() -> dict[Path, str]:
    """What all curves share."""
    codes = {
        "kinds": regmap.kinds(regmap.DECLARED),
        "offered": {curve.label: regmap.offered(curve) for curve in CURVES},
        "giving": [[x for x in regmap.DECLARED if len(x.results) == count] for count in range(4)],
    }
    return {
        Path("host/driver/k1core_registers.h"): render_shared("k1core_registers.h", _MAP),
        Path("docs/registers.md"): render_shared("registers.md", _MAP),
        Path("proofs/Spec/Codes.v"): render_shared("Codes.v", _MAP | codes),
    }


def rendered_files(curve: Curve) -> dict[Path, str]:
    """The engine's committed files that need no compiler."""
    image = link(curve)
    memories = [
        memory_file(
            "k1_microcode_rom",
            "The microcode. A comment marks where each routine starts.",
            image.microcode,
            width=isa.INSTRUCTION_BITS,
            labels={address: name for name, address in image.routines.items()},
        ),
        memory_file("k1_table_rom", "The comb's table.", image.table),
        memory_file(
            "k1_register_ram",
            "One copy of the register file. Its upper half holds constants and cannot be written.",
            image.registers,
            writable_bits=isa.FIELD_BITS["destination"],
        ),
    ]
    own = {curve.within(VERILOG) / name: text for name, text in memories}
    return own | (_interface_files() if curve.is_default else {})


def _engine_packages(curve: Curve) -> dict[str, str]:
    own = {"identity": regmap.IDENTITIES[curve.label], "kinds": regmap.kinds(regmap.offered(curve))}
    return {
        "Kernels.bsv": bluespec_package(curve),
        "Isa.bsv": render_shared("Isa.bsv", isa=isa, units=isa.PIPELINES.values()),
        "Registers.bsv": render_shared("Registers.bsv", _MAP | own),
    }


def _engine(curve: Curve) -> Design:
    return Design(
        Path("bluespec/src"),
        curve.within(VERILOG),
        ["K1Core.bsv"],
        partial(_engine_packages, curve),
        partial(rendered_files, curve),
        base=None if curve.is_default else VERILOG,
    )


DESIGNS = {
    **{curve.step("engine"): _engine(curve) for curve in CURVES},
    **{"field": kernel.DESIGN, "wide": wide.DESIGN, "b233": b233.DESIGN},
}
_design = click.argument("name", type=click.Choice(list(DESIGNS)))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@_design
def prepare(name: str) -> None:
    """Lay out bsc's sources and arguments."""
    DESIGNS[name].prepare(WORK / name)


@main.command()
@_design
def collect(name: str) -> None:
    """Put bsc's output, and the files that need no compiler, in their committed places."""
    DESIGNS[name].collect(WORK / name)


@main.command()
@_design
def check(name: str) -> None:
    """Fail if any committed file is out of date."""
    if stale := DESIGNS[name].stale_files():
        raise click.ClickException(
            f"out of date, or changed since the Verilog was made: {', '.join(stale)}. "
            "Run `make bluespec`."
        )


if __name__ == "__main__":
    main()
