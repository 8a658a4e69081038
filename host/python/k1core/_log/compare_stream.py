"""Holds a recorded stream against a log's records.

A stream's frames have no names, so the two sequences are lined up by content. One frame that is
lost or slipped in is then one finding, and not a change of all that follow.
"""

import itertools
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from .findings import Report, counted
from .progress import Progress
from .sources import Stream
from .stored import StoredLog

# What is left of each sequence after their common start. A frame leaves its table once it is
# accounted for, and `surplus` is how many more of a content are left in the log than in the input.
_TABLES = """
CREATE TABLE signed (position INTEGER PRIMARY KEY, sha256);
CREATE INDEX signed_by_content ON signed (sha256);
CREATE TABLE found (position INTEGER PRIMARY KEY, sha256);
CREATE INDEX found_by_content ON found (sha256);
CREATE TABLE balance (sha256 PRIMARY KEY, surplus) WITHOUT ROWID;
"""
_ADD_SURPLUS = """
INSERT INTO balance VALUES (?, ?)
  ON CONFLICT (sha256) DO UPDATE SET surplus = surplus + excluded.surplus
"""


class _Item(NamedTuple):
    position: int
    sha256: bytes


class _Rest:
    """One of the two tables."""

    def __init__(self, database: sqlite3.Connection, table: str, weight: int) -> None:
        self._ask, self._table, self._weight = database.execute, table, weight

    def add(self, item: _Item) -> None:
        self._ask(f"INSERT OR IGNORE INTO {self._table} VALUES (?, ?)", item)
        self._count(item, self._weight * self._ask("SELECT changes()").fetchone()[0])

    def remove(self, item: _Item) -> None:
        self._ask(f"DELETE FROM {self._table} WHERE position = ?", (item.position,))
        self._count(item, -self._weight)

    def _count(self, item: _Item, change: int) -> None:
        self._ask(_ADD_SURPLUS, (item.sha256, change))

    def first(self, sha256: bytes | None = None) -> _Item | None:
        """The earliest frame; with `sha256`, the earliest with that content."""
        condition, values = ("WHERE sha256 = ?", (sha256,)) if sha256 else ("", ())
        query = f"SELECT * FROM {self._table} {condition} ORDER BY position LIMIT 1"
        row = self._ask(query, values).fetchone()
        return _Item(*row) if row else None

    def has_spare(self, item: _Item | None) -> bool:
        """Whether more of this content is left here than on the other side."""
        if item is None:
            return False
        row = self._ask("SELECT surplus FROM balance WHERE sha256 = ?", (item.sha256,)).fetchone()
        return bool(row[0] * self._weight > 0)


def _account_for_next(signed: _Rest, found: _Rest, report: Report) -> bool:
    """Removes a frame from one side, or one from each. False once both are empty."""
    wanted, given = signed.first(), found.first()
    if wanted and given and wanted.sha256 != given.sha256:
        lost, strange = signed.has_spare(wanted), found.has_spare(given)
        if lost and strange:
            report("changed", f"frame {wanted.position}")
        elif lost or strange:
            wanted, given = (wanted, None) if lost else (None, given)
        else:  # Each turns up later on the other side. The one that went farther has moved.
            later, origin = found.first(wanted.sha256), signed.first(given.sha256)
            assert later and origin
            if later.position - given.position >= origin.position - wanted.position:
                given = later
            else:
                wanted = origin
            report("reordered", f"frame {wanted.position} is at position {given.position}")
    if wanted:
        signed.remove(wanted)
        if not given:
            report("missing", f"frame {wanted.position}")
    if given:
        found.remove(given)
        if not wanted:
            report("added", f"the frame at position {given.position}")
    return bool(wanted or given)


def _after_common_start(log: StoredLog, stream: Stream) -> Iterator[tuple[_Item | None, ...]]:
    recorded = (_Item(frame.number, frame.sha256) for frame in log.frames())
    given = itertools.starmap(_Item, enumerate(stream.frames(log.header.frame_size, lambda: None)))
    parted = False
    with Progress("frames read") as progress:
        for pair in itertools.zip_longest(recorded, given):
            if parted := parted or pair[0] != pair[1]:
                yield pair
            progress.advance()


def compare_stream(log: StoredLog, stream: Stream, report: Report) -> None:
    log.database.executescript(_TABLES)
    sides = _Rest(log.database, "signed", 1), _Rest(log.database, "found", -1)
    for pair in _after_common_start(log, stream):
        for side, item in zip(sides, pair, strict=True):
            if item:
                side.add(item)
    with Progress("frames lined up") as progress:
        while _account_for_next(*sides, report):
            progress.advance()
    if stream.leftover:
        report("added", f"{counted(stream.leftover, 'byte', 'bytes')} after the last whole frame")
