"""Which content a folder's log last signed under each name.

A rotating log keeps this in a file, so that a restart need not read the older segments. The file is
only a cache: if it is missing, damaged or another log's, it is made again from them.
"""

import contextlib
import sqlite3
from collections.abc import Iterator

from . import segments
from .folders import folded
from .records import Frame
from .resuming import OpenLog
from .scratch import scratch
from .stored import skim

_TABLES = """
CREATE TABLE IF NOT EXISTS known (name TEXT PRIMARY KEY, folded, sha256, stamp) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS known_by_spelling ON known (folded) WHERE folded IS NOT NULL;
CREATE TABLE IF NOT EXISTS reached (id, segment, frames);
"""
_NOTE = """
INSERT INTO known VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE
  SET sha256 = excluded.sha256, stamp = excluded.stamp
  WHERE excluded.stamp IS NOT NULL OR sha256 != excluded.sha256
"""


class Known:
    def __init__(self, database: sqlite3.Connection, log: OpenLog) -> None:
        self._database, self._log = database, log
        database.executescript(_TABLES)
        query = "SELECT segment FROM reached WHERE id = ? AND frames <= ?"
        reached = database.execute(query, (log.header.id, log.extent.frames)).fetchone()
        if not reached:
            database.execute("DELETE FROM known")
        for number in segments.numbers(log.path):
            if (reached[0] if reached else 0) <= number < log.header.segment:
                for frame in skim(segments.name(log.path, number), Frame):
                    self.note(frame.name, frame.sha256, None)
        for frame in log.stored.frames():
            self.note(frame.name, frame.sha256, None)
        self.save()

    def note(self, name: str, sha256: bytes, stamp: str | None) -> None:
        """`stamp` is that of the file, if it has been seen to have this content."""
        self._database.execute(_NOTE, (name, folded(name), sha256, stamp))

    def forget(self, name: str) -> None:
        self._database.execute("DELETE FROM known WHERE name = ?", (name,))

    def look_up(self, name: str) -> tuple[bytes | None, str | None]:
        """The hash and the stamp."""
        query = "SELECT sha256, stamp FROM known WHERE name = ?"
        found: tuple[bytes, str | None] | None = self._database.execute(query, (name,)).fetchone()
        return found or (None, None)

    def other_spellings(self, name: str, sha256: bytes) -> list[str]:
        query = "SELECT name FROM known WHERE folded = ? AND sha256 = ?"
        rows = [] if name.isascii() else self._database.execute(query, (folded(name), sha256))
        return [other for (other,) in rows]

    def save(self) -> None:
        """Only while every frame that was noted is sealed."""
        reached = self._log.header.id, self._log.header.segment, self._log.extent.frames
        self._database.execute("DELETE FROM reached")
        self._database.execute("INSERT INTO reached VALUES (?, ?, ?)", reached)
        self._database.commit()


@contextlib.contextmanager
def known_files(log: OpenLog, *, lasting: bool) -> Iterator[Known]:
    path = segments.index_name(log.path) if lasting else None
    with contextlib.ExitStack() as stack:
        try:
            known = Known(stack.enter_context(scratch(path)), log)
        except sqlite3.DatabaseError:
            if not path:
                raise
            stack.close()
            path.unlink()
            known = Known(stack.enter_context(scratch(path)), log)
        yield known
