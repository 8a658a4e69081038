"""Regenerate the committed files of a Bluespec design, or check that they are current."""

from functools import partial
from pathlib import Path

import click

from bluespec.design import Design
from bluespec.field import kernel
from bluespec.memories import VERILOG
from bluespec.microcode import isa
from bluespec.microcode.image import link
from bluespec.regmap import REGISTER_MAP
from evidence.templates import environment, render
from extracted.curve import BITS
from extracted.kernels import PIPELINES
from extracted.kernels.print_bluespec import bluespec_package, camel

WORK = Path("build/bluespec")

_render = partial(render, __file__)
environment(Path(__file__).with_name("templates")).filters["camel"] = camel


def _memory(name: str, purpose: str, words: list[int], **options: object) -> tuple[Path, str]:
    values = {"width": BITS, "writable_bits": 0, "labels": {}, **options}
    address_bits = (len(words) - 1).bit_length()
    return VERILOG / f"{name}.v", _render(
        "memory.v", values, name=name, purpose=purpose, words=words, address_bits=address_bits
    )


def rendered_files() -> dict[Path, str]:
    """The engine's committed files that need no compiler."""
    image = link()
    memories = [
        _memory(
            "k1_microcode_rom",
            "The microcode. A comment marks where each routine starts.",
            image.microcode,
            width=isa.INSTRUCTION_BITS,
            labels={address: name for name, address in image.routines.items()},
        ),
        _memory("k1_table_rom", "The comb's table.", image.table),
        _memory(
            "k1_register_ram",
            "One copy of the register file. Its upper half holds constants and cannot be written.",
            image.registers,
            writable_bits=isa.FIELD_BITS["destination"],
        ),
    ]
    return {
        **dict(memories),
        Path("host/driver/k1core_registers.h"): _render("k1core_registers.h", REGISTER_MAP),
        Path("docs/registers.md"): _render("registers.md", REGISTER_MAP),
    }


def _engine_packages() -> dict[str, str]:
    return {
        "Kernels.bsv": bluespec_package(),
        "Isa.bsv": _render("Isa.bsv", isa=isa, units=PIPELINES),
        "Registers.bsv": _render("Registers.bsv", REGISTER_MAP),
    }


DESIGNS = {
    "engine": Design(VERILOG.parent, ["K1Core.bsv"], _engine_packages, rendered_files),
    "field": kernel.DESIGN,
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
