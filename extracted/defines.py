"""The numbers of a C header, for code that must run without a compiler."""

import re
from pathlib import Path

_ROOT = Path(__file__).parents[1]


def defined_numbers(prefix: str, *headers: Path) -> dict[str, int]:
    """Each `#define PREFIX_NAME 1u`, by NAME. The headers' paths start at the checkout."""
    text = "".join((_ROOT / header).read_text(encoding="utf-8") for header in headers)
    found = re.findall(rf"^#define {prefix}_(\w+) (\w+)u\b", text, re.M)
    return {name: int(value, 0) for name, value in found}
