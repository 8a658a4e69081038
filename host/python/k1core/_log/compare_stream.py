"""Holds a recorded stream against a log's records.

A stream's frames have no names, so the two sequences are lined up by content. One frame that is
lost or slipped in is then one finding, and not a change of all that follow.
"""

import contextlib
import itertools
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from .._files import STANDARD_STREAM
from . import segments
from .coverage import Coverage
from .findings import Report, counted, span
from .framing import TooLargeError, cutter_for
from .progress import tracked
from .records import MAX_FRAME_BYTES, PACKETS, Frame, Gap, hash_of
from .stored import StoredLog
from .streams import Stream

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
        if self._ask(f"INSERT OR IGNORE INTO {self._table} VALUES (?, ?)", item).rowcount:
            self._ask(_ADD_SURPLUS, (item.sha256, self._weight))

    def remove(self, item: _Item) -> None:
        self._ask(f"DELETE FROM {self._table} WHERE position = ?", (item.position,))
        self._ask(_ADD_SURPLUS, (item.sha256, -self._weight))

    def first(self, sha256: bytes | None = None) -> _Item | None:
        """The earliest frame; with `sha256`, the earliest with that content."""
        condition, values = ("WHERE sha256 = ?", (sha256,)) if sha256 else ("", ())
        query = f"SELECT * FROM {self._table} {condition} ORDER BY position LIMIT 1"
        row = self._ask(query, values).fetchone()
        return _Item(*row) if row else None

    def has_spare(self, item: _Item) -> bool:
        """Whether more of this content is left here than on the other side."""
        row = self._ask("SELECT surplus FROM balance WHERE sha256 = ?", (item.sha256,)).fetchone()
        return bool(row[0] * self._weight > 0)


def _account_for_all(signed: _Rest, found: _Rest, report: Report) -> None:
    """Each step removes a frame from one side, or one from each, until both are empty."""
    firsts = iter(lambda: (signed.first(), found.first()), (None, None))
    for wanted, given in tracked("frames lined up", firsts):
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


class _Source:
    """A stream's frames, as their hashes. `leftover` counts the bytes after the last whole one."""

    def __init__(self, stream: Stream, log: StoredLog) -> None:
        self._stream, self._log = stream, log
        self.leftover = 0

    def _by_signed_sizes(self) -> Iterator[bytes]:
        """For as long as those fit: this frame has its hash, or else the next one has."""
        stream = self._stream
        for frame, following in itertools.pairwise(itertools.chain(self._log.frames(), [None])):
            assert frame
            sha256 = hash_of(stream.peek(frame.size))
            if sha256 != frame.sha256 and not (
                following
                and following.sha256
                == hash_of(stream.peek(frame.size + following.size)[frame.size :])
            ):
                return
            stream.skip(frame.size)
            yield sha256

    def _packets(self) -> Iterator[bytes]:
        """The recording has the dropped frames too. Those are passed over."""
        for frame in self._log.frames():
            gap = Gap.of(frame, self._log.header)
            sha256, length = self._stream.hash_of_next(size := gap.size if gap else frame.size)
            if length < size:
                return
            yield frame.sha256 if gap else sha256

    def hashes(self) -> Iterator[bytes]:
        if size := self._log.header.frame_size:
            while (found := self._stream.hash_of_next(size))[1] == size:
                yield found[0]
            self.leftover = found[1]
            return
        if self._log.header.framing == PACKETS:
            yield from self._packets()
        else:
            yield from self._by_signed_sizes()
            with contextlib.suppress(TooLargeError):
                yield from map(hash_of, self._stream.frames(cutter_for(self._log.header)))
        self.leftover = self._stream.hash_of_next(2**63)[1]


def _line_up(log: StoredLog, found: Iterator[bytes], report: Report) -> None:
    log.database.executescript(_TABLES)
    sides = _Rest(log.database, "signed", 1), _Rest(log.database, "found", -1)
    recorded = (_Item(frame.number, frame.sha256) for frame in log.frames())
    given = itertools.starmap(_Item, enumerate(found, log.header.first))
    pairs = itertools.zip_longest(recorded, given)
    for pair in itertools.dropwhile(lambda pair: pair[0] == pair[1], tracked("frames read", pairs)):
        for side, item in zip(sides, pair, strict=True):
            if item:
                side.add(item)
    _account_for_all(*sides, report)


class StreamComparer:
    """The source has a file for each segment, as from --record, or is one stream for them all.
    With `is_open`, it may go on after the log's last frame."""

    def __init__(
        self, source: str, stack: contextlib.ExitStack, report: Report, *, is_open: bool
    ) -> None:
        self.coverage = Coverage()
        self._source, self._report, self._is_open = source, report, is_open
        self._recorded = [] if source == STANDARD_STREAM else segments.numbers(source)
        self._whole: Stream | None = None
        if self._recorded in ([], [0]):
            self._whole = stack.enter_context(contextlib.closing(Stream(source)))
        self._last_number = 0

    def _compare(self, log: StoredLog, stream: Stream, *, to_its_end: bool, is_last: bool) -> None:
        source = _Source(stream, log)
        if to_its_end and not (is_last and self._is_open):
            _line_up(log, source.hashes(), self._report)
        else:
            _line_up(log, itertools.islice(source.hashes(), log.count), self._report)
            self.coverage.is_ahead = is_last and bool(stream.peek(1))
        if source.leftover:
            self._report("added", f"{counted(source.leftover, 'byte')} after the last whole frame")

    def _reach(self, first: Frame, log: StoredLog, stream: Stream) -> None:
        """One stream may still begin with the frames of segments that were deleted."""
        size = log.header.frame_size
        if hash_of(stream.peek(min(first.size or size, MAX_FRAME_BYTES))) == first.sha256:
            return
        if size:
            stream.hash_of_next(size * log.header.first)
        elif log.header.framing != PACKETS:  # Only the deleted segments had their sizes.
            frames = stream.frames(cutter_for(log.header))
            with contextlib.suppress(TooLargeError):
                for _ in zip(range(log.header.first), frames, strict=False):
                    pass

    def take(self, log: StoredLog, number: int, *, is_last: bool) -> None:
        first, last = log.ends()
        self._last_number = number
        if self._whole:
            if first and log.header.first and not self.coverage.first:
                self._reach(first, log, self._whole)
            self._compare(log, self._whole, to_its_end=is_last, is_last=is_last)
        elif number in self._recorded:
            with contextlib.closing(Stream(segments.name(self._source, number))) as stream:
                self._compare(log, stream, to_its_end=True, is_last=is_last)
        elif number < self._recorded[0] and not is_last:
            return  # The oldest recordings were deleted.
        elif first and last:
            frames = span("frame", first.number, last.number + 1)
            self._report("missing", f"{segments.name(self._source, number)}, with {frames}")
        self.coverage.add_segment(log)

    def finish(self, *, rotating: bool) -> None:
        for number in self._recorded:
            if number > self._last_number and not self._is_open:
                name = segments.name(self._source, number)
                self._report("added", f"{name} has no segment in the log")
