"""The constants and the known answers of the C drivers, which the kit's test benches use too."""

import re
from pathlib import Path

from extracted.defines import defined_numbers

_CONSTANTS = ("driver/k1core_registers.h", "driver/k1wide_registers.h", "field/k1field_registers.h")
_ANSWERS = ("driver/k1core_known_answers.h", "wide/k1wide_known_answers.h")


def constants(prefix: str) -> dict[str, int]:
    """Those whose names begin so, without that."""
    return defined_numbers(prefix, *(Path("host", x) for x in _CONSTANTS), Path("hls/k1_field.h"))


def known(name: str, field: str = "") -> bytes:
    """The first array known_NAME, or that field of the structure known_NAME."""
    text = "".join(Path("host", name).read_text(encoding="utf-8") for name in _ANSWERS)
    member = rf".*?\.{field} = \{{" if field else ""
    numbers, *_ = re.findall(rf" known_{name}(?:\[\d+\])? = \{{{member}(.*?)\}}", text, re.S)
    return bytes.fromhex("".join(re.findall(r"0x(\w\w)", numbers)))
