"""A temporary database on disk, which keeps memory flat however many frames there are."""

import contextlib
import sqlite3
from collections.abc import Iterator

from .._errors import InputError

_CACHE_KIB = 1024


@contextlib.contextmanager
def scratch() -> Iterator[sqlite3.Connection]:
    """SQLite unlinks its file at once, so even a kill leaves nothing behind."""
    try:
        with contextlib.closing(sqlite3.connect("")) as database:
            database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            database.execute("PRAGMA temp_store = FILE")
            database.execute("PRAGMA journal_mode = OFF")
            yield database
    except sqlite3.OperationalError as error:
        raise InputError(
            f"cannot write temporary files: {error}; TMPDIR names another folder"
        ) from None
