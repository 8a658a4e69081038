"""The constants and the known answers of the C drivers, which the kit's test benches use too."""

import re
from pathlib import Path

_CONSTANTS = ("driver/k1core_registers.h", "driver/k1wide_registers.h", "field/k1field_registers.h")
_ANSWERS = ("driver/k1core_known_answers.h", "wide/k1wide_known_answers.h")


def _text(*paths: Path) -> str:
    return "".join(path.read_text(encoding="utf-8") for path in paths)


def constants(prefix: str) -> dict[str, int]:
    """Those whose names begin so, without that."""
    text = _text(*(Path("host", name) for name in _CONSTANTS), Path("hls/k1_field.h"))
    return {x: int(y, 0) for x, y in re.findall(rf"^#define {prefix}_(\w+) (\w+)u\b", text, re.M)}


def known(name: str, field: str = "") -> bytes:
    """The first array known_NAME, or that field of the structure known_NAME."""
    text = _text(*(Path("host", name) for name in _ANSWERS))
    member = rf".*?\.{field} = \{{" if field else ""
    numbers, *_ = re.findall(rf" known_{name}(?:\[\d+\])? = \{{{member}(.*?)\}}", text, re.S)
    return bytes.fromhex("".join(re.findall(r"0x(\w\w)", numbers)))
