"""A database on disk, which keeps memory flat however many frames there are."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from .._errors import InputError

_CACHE_KIB = 1024


@contextlib.contextmanager
def scratch(path: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Without a `path`, SQLite unlinks its file at once, so even a kill leaves nothing behind."""
    try:
        with contextlib.closing(sqlite3.connect(path or "")) as database:
            database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            database.execute("PRAGMA temp_store = FILE")
            if not path:
                database.execute("PRAGMA journal_mode = OFF")
            yield database
    except sqlite3.OperationalError as error:
        if path:
            raise InputError(f"cannot write {path}, or temporary files: {error}") from None
        raise InputError(
            f"cannot write temporary files: {error}; TMPDIR names another folder"
        ) from None
