"""Progress on standard error, for runs that last."""

import sys
import time

import click

_FIRST_SECONDS = 1.0
_TERMINAL_SECONDS = 0.25
_FILE_SECONDS = 10.0


class Progress:
    """A terminal gets one line, rewritten. Anything else gets a line now and then."""

    def __init__(self, label: str, total: int | None = None) -> None:
        self._label, self._total = label, total
        self._count = self._shown = 0
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + _FIRST_SECONDS

    def advance(self, count: int = 1) -> None:
        self._count += count
        if self._count == self._shown or (now := time.monotonic()) < self._due:
            return
        self._shown = self._count
        self._due = now + (_TERMINAL_SECONDS if self._terminal else _FILE_SECONDS)
        of_total = "" if self._total is None else f" of {self._total:,}"
        text = f"k1core: {self._label}: {self._count:,}{of_total}"
        # The cursor returns to the start, so that any other output replaces the line.
        click.echo(f"{text}\r" if self._terminal else text, err=True, nl=not self._terminal)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._terminal and self._shown:
            click.echo("\x1b[K", err=True, nl=False)
