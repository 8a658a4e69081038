"""Holds a folder's files against a log's records, by name. A name's latest record counts."""

import sqlite3

from .._errors import InputError
from .coverage import Coverage
from .findings import Report, label, shown
from .folders import Folder, decoded, encoded, folded, is_temporary, natural_order
from .progress import tracked
from .records import Frame, is_name
from .stored import FRAME_COLUMNS, StoredLog

# `found` is the hash of a record's file, empty if that is no file, and null if there is none.
# A name on the disk need not be UTF-8, so there it is kept as bytes.
_TABLES = """
CREATE TABLE frames (name TEXT PRIMARY KEY, number, time_us, sha256, size, folded, found)
  WITHOUT ROWID;
CREATE INDEX frames_by_spelling ON frames (folded) WHERE folded IS NOT NULL;
CREATE TABLE added (name BLOB PRIMARY KEY, sha256, time_us) WITHOUT ROWID;
CREATE INDEX added_by_content ON added (sha256);
"""
_INSERT = f"INSERT OR REPLACE INTO frames ({FRAME_COLUMNS}, folded) VALUES (?, ?, ?, ?, ?, ?)"
_RESPELT = """
UPDATE frames SET found = ? WHERE name =
  (SELECT name FROM frames WHERE folded = ? AND found IS NULL ORDER BY sha256 != ? LIMIT 1)
"""
_KEPT_BOUNDS = "SELECT min(number), max(number), min(time_us) FROM frames WHERE found NOT NULL"
_OLDEST = "WHERE number < ? OR (number < ? AND time_us < ?)"
_NEXT_KEPT = f"""
SELECT {FRAME_COLUMNS} FROM frames WHERE found NOT NULL AND number > ? ORDER BY number LIMIT 1
"""
_EARLIER = "SELECT count(*) FROM frames WHERE number < ?"
_DISPLACED = """
CREATE TABLE displaced AS SELECT * FROM frames WHERE found IS NOT sha256;
CREATE INDEX displaced_by_content ON displaced (sha256);
"""


class FolderComparer:
    """With `is_open`, a file may just not be sealed yet if it is being written, or is newer than
    every signed one."""

    def __init__(
        self, folder: Folder, database: sqlite3.Connection, report: Report, *, is_open: bool
    ) -> None:
        self.coverage = Coverage()
        self._folder, self._database, self._ask = folder, database, database.execute
        self._report, self._is_open = report, is_open
        self._records, self._latest_us = 0, 0
        self._unreadable: str | None = None
        database.executescript(_TABLES)

    def take(self, log: StoredLog, number: int, *, is_last: bool) -> None:
        self._database.executemany(_INSERT, ((*each, folded(each.name)) for each in log.frames()))
        count, latest = log.database.execute(
            "SELECT count(DISTINCT number), max(time_us) FROM frames"
        ).fetchone()
        self._records, self._latest_us = self._records + count, max(self._latest_us, latest or 0)
        self.coverage.extend(*log.ends())

    def _examine(self, name: str) -> None:
        """Only names that the folder lists are opened, so a log cannot point outside it."""
        status, sha256, is_moot = self._folder.status(name), b"", False
        time_us = status and status.st_mtime_ns // 1000
        is_new = is_temporary(name) or (time_us is not None and time_us >= self._latest_us)
        try:
            if status:
                reading = self._folder.read(name, lambda: None, unless_written=self._is_open)
                sha256, is_new = reading.sha256, is_new or bool(reading.has_writer)
        except OSError as error:  # It must not hide what is wrong with the other files.
            self._unreadable = f"cannot read {self._folder.describe(name)}: {error.strerror}"
            is_moot = True
        query = "SELECT sha256 FROM frames WHERE name = ?"
        signed = is_name(name) and self._ask(query, (name,)).fetchone()
        is_ahead = self._is_open and is_new and signed != (sha256,)
        self.coverage.is_ahead |= is_ahead
        if signed:
            update = "UPDATE frames SET found = ? WHERE name = ?"
            self._ask(update, (signed[0] if is_moot or is_ahead else sha256, name))
        elif not (is_ahead and status):
            self._ask("INSERT INTO added VALUES (?, ?, ?)", (encoded(name), sha256, time_us))

    def _match_other_spellings(self) -> None:
        """A copy through macOS decomposes accented letters."""
        self._ask("CREATE TABLE unmatched AS SELECT name, sha256 FROM added")
        for name, sha256 in self._ask("SELECT * FROM unmatched"):
            spelling = folded(decoded(name))
            if spelling and self._ask(_RESPELT, (sha256, spelling, sha256)).rowcount:
                self._ask("DELETE FROM added WHERE name = ?", (name,))

    def _drop_deleted(self) -> None:
        """The oldest frames may go, by number or by time. The two differ where a restart signed
        live frames ahead of those that came meanwhile. The span begins after the last that went,
        so it never has a hole."""
        bounds = self._ask(_KEPT_BOUNDS).fetchone()
        (last_gone,) = self._ask(f"SELECT max(number) FROM frames {_OLDEST}", bounds).fetchone()
        if last_gone is None:
            return
        self._ask(f"DELETE FROM frames {_OLDEST}", bounds)
        first = Frame(*self._ask(_NEXT_KEPT, (last_gone,)).fetchone())
        (earlier,) = self._ask(_EARLIER, (first.number,)).fetchone()
        assert self.coverage.first
        self._records -= first.number - self.coverage.first.number - earlier
        self.coverage.first, self.coverage.older_files = first, earlier

    def _report_displaced(self) -> None:
        self._database.executescript(_DISPLACED)
        for *fields, found in self._ask(
            f"SELECT {FRAME_COLUMNS}, found FROM displaced ORDER BY number"
        ):
            frame, query = Frame(*fields), f"SELECT {FRAME_COLUMNS} FROM displaced WHERE sha256 = ?"
            if found is None:
                query = "SELECT name FROM added WHERE sha256 = ?"
                copy = self._ask(query, (frame.sha256,)).fetchone()
                hint = f"; {shown(decoded(copy[0]))} has its content" if copy else ""
                self._report("missing", label(frame) + hint)
            elif owner := self._ask(query, (found,)).fetchone():
                other = label(Frame(*owner))
                self._report("reordered", f"{label(frame)} has the content of {other}")
            else:
                self._report("changed", label(frame))

    def _report_added(self, oldest: Frame | None) -> None:
        """Up to one file for each frame before `oldest` may be from before the kept segments."""
        limit = self.coverage.older_files + (oldest.number if oldest else 0)
        for raw_name, time_us in self._ask("SELECT name, time_us FROM added ORDER BY name"):
            name = decoded(raw_name)
            if (
                oldest
                and time_us is not None
                and self.coverage.older_files < limit
                and (time_us <= oldest.time_us or natural_order(name) < natural_order(oldest.name))
            ):
                self.coverage.older_files += 1
            else:
                self._report("added", shown(name))

    def finish(self, *, rotating: bool) -> None:
        oldest, count = self.coverage.first, "SELECT count(*) FROM frames"
        for name in tracked("files read", self._folder.walk(), self._ask(count).fetchone()[0]):
            self._examine(name)
        self._match_other_spellings()
        if rotating:
            self._drop_deleted()
        self.coverage.replaced = max(0, self._records - self._ask(count).fetchone()[0])
        self._report_displaced()
        self._report_added(oldest if rotating else None)
        if self._unreadable:
            raise InputError(self._unreadable)
