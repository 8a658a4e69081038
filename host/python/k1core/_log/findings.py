"""What is wrong with a log or its frames, in words."""

import sys
from collections.abc import Callable
from typing import Literal

from .records import Frame, Seal

Kind = Literal[
    "changed", "missing", "added", "reordered", "forged", "unsigned", "damaged", "unclosed"
]
Report = Callable[[Kind, str], None]


class NotValidError(Exception):
    """The log does not sign the frame that was asked for, or the source has another."""


def notify(text: str) -> None:
    """For whoever watches the run."""
    print(f"k1core: {text}", file=sys.stderr, flush=True)


def shown(name: str) -> str:
    """A name cannot forge a line of output, or drive the terminal."""
    return name if name.isprintable() else repr(name)


def label(record: Frame | Seal) -> str:
    if isinstance(record, Seal):
        return f"batch {record.number}" if record.count else f"closing record {record.number}"
    if record.name == str(record.number):
        return f"frame {record.number}"
    return f"{shown(record.name)} (frame {record.number})"


def _plural(noun: str) -> str:
    return f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def span(noun: str, start: int, end: int) -> str:
    """From `start` up to, but without, `end`."""
    return f"{noun} {start}" if end - start == 1 else f"{_plural(noun)} {start} to {end - 1}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else _plural(noun)}"
