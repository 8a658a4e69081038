"""Regenerate the committed files of the engine, or check that they are current."""

import hashlib
import re
import shutil
from functools import partial
from pathlib import Path

import click

from bluespec.memories import VERILOG
from bluespec.microcode import isa
from bluespec.microcode.image import link
from bluespec.regmap import REGISTER_MAP
from evidence.files import write_if_changed
from evidence.templates import environment, render
from extracted.curve import BITS
from extracted.kernels import PIPELINES
from extracted.kernels.print_bluespec import bluespec_package, camel

SOURCES = Path("bluespec/src")
# Hashes of what went into bsc and of what came out, so that a check needs no bsc.
MANIFEST = VERILOG / "SHA256SUMS"
WORK = Path("build/bluespec")
BSC_ARGUMENTS = [
    *("-verilog", "-u", "-no-show-timestamps", "-remove-unused-modules"),
    *("-opt-undetermined-vals", "-unspecified-to", "0", "-promote-warnings", "ALL"),
    *("-steps-warn-interval", "2000000", "K1Core.bsv"),
]
# What bsc writes for simulators and for other kinds of reset, and what stands there instead.
_MACROS = {
    r"(?ms)^`ifdef .*?^`endif\n\n": "",
    r"(?ms)^\n  // synopsys translate_off$.*?^  // synopsys translate_on\n": "",
    r"`BSV_ASSIGNMENT_DELAY ?": "",
    r"`BSV_RESET_VALUE": "1'b0",
}

_render = partial(render, __file__)
environment(Path(__file__).with_name("templates")).filters["camel"] = camel


def _memory(name: str, purpose: str, words: list[int], **options: object) -> tuple[Path, str]:
    values = {"width": BITS, "writable_bits": 0, "labels": {}, **options}
    address_bits = (len(words) - 1).bit_length()
    return VERILOG / f"{name}.v", _render(
        "memory.v", values, name=name, purpose=purpose, words=words, address_bits=address_bits
    )


def rendered_files() -> dict[Path, str]:
    """The committed files that need no compiler."""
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


def _compiler_inputs() -> dict[str, str]:
    """Everything that bsc reads, by file name."""
    return {
        **{path.name: path.read_text(encoding="utf-8") for path in SOURCES.glob("*.bsv")},
        "arguments": " ".join(BSC_ARGUMENTS),
        "Kernels.bsv": bluespec_package(),
        "Isa.bsv": _render("Isa.bsv", isa=isa, units=PIPELINES),
        "Registers.bsv": _render("Registers.bsv", REGISTER_MAP),
    }


def _without_macros(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    for pattern, replacement in _MACROS.items():
        text = re.sub(pattern, replacement, text)
    return text


def _manifest_lines(rendered: dict[Path, str]) -> list[str]:
    compiled = {
        path.name: path.read_text(encoding="utf-8")
        for path in VERILOG.glob("*.v")
        if path not in rendered
    }
    texts = _compiler_inputs() | compiled
    return [f"{hashlib.sha256(texts[name].encode()).hexdigest()}  {name}" for name in sorted(texts)]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def prepare() -> None:
    """Lay out bsc's sources and arguments."""
    shutil.rmtree(WORK, ignore_errors=True)
    for name, text in _compiler_inputs().items():
        write_if_changed(WORK / name, text)


@main.command()
def collect() -> None:
    """Put bsc's output, and the files that need no compiler, in their committed places."""
    rendered = rendered_files()
    compiled = {VERILOG / path.name: _without_macros(path) for path in WORK.glob("*.v")}
    for path in set(VERILOG.glob("*.v")) - {*rendered, *compiled}:
        path.unlink()
    for path, text in (rendered | compiled).items():
        write_if_changed(path, text)
    write_if_changed(MANIFEST, "\n".join([*_manifest_lines(rendered), ""]))


@main.command()
def check() -> None:
    """Fail if any committed file is out of date."""
    rendered = rendered_files()
    stale = [
        str(path)
        for path, text in rendered.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    ]
    recorded = MANIFEST.read_text(encoding="utf-8").splitlines()
    changed = set(recorded) ^ set(_manifest_lines(rendered))
    stale += sorted({line.split("  ", 1)[-1] for line in changed})
    if stale:
        raise click.ClickException(
            f"out of date, or changed since the Verilog was made: {', '.join(stale)}. "
            "Run `make bluespec`."
        )


if __name__ == "__main__":
    main()
