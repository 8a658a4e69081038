"""Progress on standard error, for runs that last."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import click

_FIRST_SECONDS = 1.0
_TERMINAL_SECONDS = 0.25
_FILE_SECONDS = 10.0
_T = TypeVar("_T")


def tracked(
    label: str,
    items: Iterable[_T],
    total: int | None = None,
    weight: Callable[[_T], int] | None = None,
) -> Iterator[_T]:
    """Counts each item, or its `weight`, once the caller has dealt with it. A terminal gets one
    line, rewritten. Anything else gets a line now and then."""
    is_terminal, due = sys.stderr.isatty(), time.monotonic() + _FIRST_SECONDS
    count = shown = 0
    try:
        for item in items:
            yield item
            count += weight(item) if weight else 1
            if count != shown and (now := time.monotonic()) >= due:
                shown, due = count, now + (_TERMINAL_SECONDS if is_terminal else _FILE_SECONDS)
                text = f"k1core: {label}: {count:,}" + ("" if total is None else f" of {total:,}")
                # The cursor returns to the start, so that any other output replaces the line.
                click.echo(text + ("\r" if is_terminal else "\n"), err=True, nl=False)
    finally:
        if is_terminal and shown:
            click.echo("\x1b[K", err=True, nl=False)
