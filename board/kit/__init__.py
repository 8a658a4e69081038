"""The kit: cores for somebody else's system on a chip. It takes only Python 3.11's own library."""

from pathlib import Path
from string import Template

HERE = Path(__file__).parent


def filled(name: str, /, **values: object) -> str:
    """The template is NAME.in. A dollar sign of its own is doubled there."""
    return Template((HERE / "templates" / f"{name}.in").read_text("utf-8")).substitute(values)
