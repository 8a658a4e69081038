"""The templates that several designs share."""

from functools import partial
from pathlib import Path

from evidence.templates import environment, render
from extracted.curves import BITS
from extracted.kernels.print_bluespec import camel

render_shared = partial(render, __file__)
environment(Path(__file__).with_name("templates")).filters["camel"] = camel


def _with_parity(word: int, width: int, lanes: int) -> int:
    size = width // lanes
    parts = [word >> size * lane & 2**size - 1 for lane in range(lanes)]
    return word | sum(part.bit_count() % 2 << width + lane for lane, part in enumerate(parts))


def memory_file(
    name: str, purpose: str, words: list[int], width: int = BITS, lanes: int = 1, **options: object
) -> tuple[str, str]:
    """Its name and its Verilog. Each word gets a parity bit for each of so many equal lanes."""
    values = {"source": "bluespec/microcode", "writable_bits": 0, "labels": {}, **options}
    values |= {"name": name, "purpose": purpose, "width": width, "lanes": lanes}
    return f"{name}.v", render_shared(
        "memory.v",
        values,
        words=[_with_parity(word, width, lanes) for word in words],
        top=width + lanes - 1,
        address_bits=(len(words) - 1).bit_length(),
    )
