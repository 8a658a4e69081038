"""A log's lines, read into the scratch database. Nothing here checks a signature."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import BinaryIO, TypeVar

from .._errors import InputError
from .._files import reporting
from .findings import Report, label
from .progress import tracked
from .records import Frame, Header, MalformedError, Seal, parse_header, parse_json, parse_record
from .scratch import scratch

LINE_LIMIT = 32 * 1024
"""The longest name still fits with every byte escaped."""

SEAL_MARK = b'"previous":'
"""In every seal's line as it is written, and in no other."""

FRAME_COLUMNS = "number, name, time_us, sha256, size"
_TABLES = """
CREATE TABLE frames (line INTEGER PRIMARY KEY, number, name, time_us, sha256, size);
CREATE INDEX frames_by_number ON frames (number);
CREATE TABLE seals (line INTEGER PRIMARY KEY, number, first, count, root, previous, signature);
"""
_Record = TypeVar("_Record", Frame, Seal)


class NotALogError(InputError):
    """The file has no header."""


def _place(record: Frame | Seal) -> tuple[int, int, int]:
    """Lines stand in this order: a seal after its frames, and before the next frame."""
    return (record.number, 1, 0) if isinstance(record, Frame) else (record.end, 0, record.number)


def read_header(file: BinaryIO, name: str) -> tuple[Header, int]:
    """Gives the header and the length of its line, with any blank ones before it."""
    start = b""
    while not start.strip() and (line := file.readline(LINE_LIMIT - len(start))):
        start += line
    try:
        if not start.strip():
            raise MalformedError("it is empty")
        if b"}\r{" in start:
            raise MalformedError("it ends in CR alone; convert the line ends to LF")
        return parse_header(parse_json(start)), len(start)
    except MalformedError as error:
        if b'"k1core_proof"' in start + file.readline(LINE_LIMIT):
            raise NotALogError(
                f"{name} is a frame's proof, which `k1core log check` takes"
            ) from None
        raise NotALogError(f"{name} is not a log that can be read: on line 1, {error}") from None


class StoredLog:
    """One segment, or its first `length` bytes. Reports lines that are damaged or out of order,
    but for a last one that was cut short."""

    def __init__(
        self,
        file: BinaryIO,
        name: str,
        database: sqlite3.Connection,
        report: Report,
        length: int | None = None,
    ) -> None:
        self.database, self._length = database, length
        self.header, self.sealed_bytes = read_header(file, name)
        """Up to the end of the last seal's line."""
        self.torn_line: int | None = None
        database.executescript(_TABLES)
        before = None
        for line, end, record in tracked("lines read", self._records(file, report)):
            if before and _place(record) < _place(before):
                report("reordered", f"{label(before)} stands before {label(record)} in the log")
            if isinstance(record, Frame):
                database.execute("INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?)", (line, *record))
            else:
                row = line, *astuple(record)
                database.execute("INSERT INTO seals VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                self.sealed_bytes = end
            before = record

    def _records(self, file: BinaryIO, report: Report) -> Iterator[tuple[int, int, Frame | Seal]]:
        line, end = 1, self.sealed_bytes
        while end != self._length and (text := file.readline(LINE_LIMIT)):
            line, start, end = line + 1, end, end + len(text)
            while not text.endswith(b"\n") and (rest := file.readline(LINE_LIMIT)):
                text, end = rest, end + len(rest)
            try:
                if end - start > LINE_LIMIT:
                    raise MalformedError(f"it is longer than {LINE_LIMIT // 1024} KiB")
                if text.strip():
                    yield line, end, parse_record(parse_json(text), self.header)
            except MalformedError as error:
                if text.endswith(b"\n"):
                    report("damaged", f"line {line}: {error}")
                else:
                    self.torn_line = line

    @property
    def count(self) -> int:
        """Of the frames' records."""
        return int(self.database.execute("SELECT count(*) FROM frames").fetchone()[0])

    def ends(self) -> tuple[Frame | None, ...]:
        """The first frame and the last."""
        query = f"SELECT {FRAME_COLUMNS} FROM frames ORDER BY number %s LIMIT 1"
        rows = (self.database.execute(query % order).fetchone() for order in ("ASC", "DESC"))
        return tuple(row and Frame(*row) for row in rows)

    def drop_from(self, number: int) -> None:
        """Forgets the frames from there on."""
        self.database.execute("DELETE FROM frames WHERE number >= ?", (number,))

    def seals(self) -> Iterator[Seal]:
        rows = self.database.execute("SELECT * FROM seals ORDER BY number, line")
        return (Seal(*row[1:]) for row in rows)

    def frames(self, start: int = 0, end: int = 2**62) -> Iterator[Frame]:
        """Those numbered from `start` up to, but without, `end`."""
        query = f"SELECT {FRAME_COLUMNS} FROM frames WHERE number >= ? AND number < ?"
        rows = self.database.execute(f"{query} ORDER BY number, line", (start, end))
        return (Frame(*row) for row in rows)


@contextlib.contextmanager
def read_stored(path: str, report: Report) -> Iterator[StoredLog]:
    with scratch() as database:
        with reporting("read", path), Path(path).open("rb") as file:
            log = StoredLog(file, path, database, report)
        yield log


def header_of(path: str) -> Header:
    with reporting("read", path), Path(path).open("rb") as file:
        return read_header(file, path)[0]


def skim(path: str, kind: type[_Record]) -> Iterator[_Record]:
    """A segment's frames or seals as they stand, with no index made. Damaged lines are passed
    over, and a search for seals does not parse the frames."""
    mark = b'"previous"' if kind is Seal else b""
    with reporting("read", path), Path(path).open("rb") as file:
        header, _ = read_header(file, path)
        while text := file.readline(LINE_LIMIT):
            try:
                record = parse_record(parse_json(text), header) if mark in text else None
            except MalformedError:
                continue
            if isinstance(record, kind):
                yield record
