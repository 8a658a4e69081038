"""Opens a log for signing: starts it, or checks its last segment and mends what a crash left."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NoReturn

from .._errors import InputError
from .._files import CHUNK_BYTES, reporting
from .._libcrypto.curves import on_any_curve
from . import segments
from .findings import Kind, Report
from .journal import AppendOnly, Journal
from .records import FILES, FIXED, PACKETS, Header, Seal, line_of
from .scratch import scratch
from .seals import Extent, check_seals
from .stored import LINE_LIMIT, SEAL_MARK, StoredLog, read_stored

_HEADER_START = b'{"k1core_log":'


class OpenLog:
    """The segment that is being written, and its recording if the signer keeps one."""

    header: Header
    extent: Extent
    stored: StoredLog
    """What the segment held when it was opened."""

    def __init__(self, path: str, record: str | None, journal: Journal) -> None:
        self.path, self.record, self.journal = path, record, journal
        self.recording: AppendOnly | None = None

    def close(self) -> None:
        self.journal.close()
        if self.recording:
            self.recording.close()

    def require_no_recording(self, number: int) -> None:
        """Bytes that are older than their segment would be signed as if a crash had left them."""
        if self.record and number in segments.numbers(self.record):
            name = segments.name(self.record, number)
            with reporting("read", name):
                if Path(name).stat().st_size:
                    raise InputError(f"{name} is not the recording of {self.path}; name another")

    def open_recording(self) -> None:
        if self.record:
            earlier = self.recording
            self.recording = AppendOnly(segments.name(self.record, self.header.segment))
            if earlier:
                earlier.close()

    def commit(self, frame_lines: bytes, seal: Seal) -> None:
        """The frames reach the disk first, so that no crash leaves a signed one unrecorded."""
        if self.recording:
            self.recording.flush()
        self.journal.append(frame_lines + line_of(seal))
        self.extent = self.extent.after(seal, self.header)
        self.journal.require_undisturbed(line_of(self.header))
        if self.recording:
            self.recording.require_undisturbed()

    def rotate(self) -> None:
        """The new segment is locked before the old one is let go."""
        self.header = self.header.following(self.extent.frames)
        self.require_no_recording(self.header.segment)
        earlier, self.journal = self.journal, Journal(segments.name(self.path, self.header.segment))
        earlier.close()
        if self.journal.size:
            raise InputError(f"{self.journal.path} is in the way of the next segment")
        self.journal.append(line_of(self.header))
        self.open_recording()


def _refusing(path: str) -> Report:
    """Signing on would vouch for all that is there, so it must be sound."""

    def refuse(kind: Kind, text: str) -> NoReturn:
        raise InputError(f"{path} cannot be resumed, and is left as it is. {kind}: {text}")

    return refuse


def _lacks_header(file: BinaryIO) -> bool:
    """Whether it holds only what a crash leaves of one: its start, or zeros, or nothing."""
    content = file.read(LINE_LIMIT)
    start = content.partition(b"\0")[0]
    if len(content) == LINE_LIMIT or b"\n" in content[:-1] or start.rstrip().endswith(b"}"):
        return False
    if not start:
        return not any(content)
    return start.startswith(_HEADER_START) or _HEADER_START.startswith(start)


def _flushed_length(file: BinaryIO) -> int | None:
    """A power cut can leave zeros anywhere in the one batch that was being written, even before
    its seal. If there are zeros, and only there, this gives the start of their first line."""
    if not any(b"\0" in chunk for chunk in iter(lambda: file.read(CHUNK_BYTES), b"")):
        return None
    file.seek(0)
    length = 0
    while (line := file.readline(LINE_LIMIT)) and b"\0" not in line:
        length += len(line)
    while line and SEAL_MARK not in line:
        line = file.readline(LINE_LIMIT)
    return None if file.read(LINE_LIMIT).strip(b"\0") else length


def _earlier_segment(path: str, number: int) -> tuple[Header, Extent]:
    """For a segment that has no seal of its own yet."""
    name = segments.name(path, number)
    with read_stored(name, _refusing(name)) as log:
        key = on_any_curve(log.header.public_key)
        return log.header, check_seals(log, key, _refusing(name), Extent())


def _kind_of_frames(header: Header) -> str:
    if header.framing == FILES:
        return "a folder"
    if header.framing == FIXED:
        return f"a stream with --frame-size {header.frame_size}"
    if header.framing == PACKETS:
        return "the isolated signer"
    return f"a stream with --frames {header.framing}"


def _require_alike(path: str, found: Header, wanted: Header) -> None:
    if found.public_key != wanted.public_key:
        raise InputError(f"{path} was signed with another key; name another log")
    if (found.framing, found.frame_size) != (wanted.framing, wanted.frame_size):
        raise InputError(f"{path} is the log of {_kind_of_frames(found)}")
    if wanted.rotating and found.version == 1:
        raise InputError(f"{path} has format 1, which has no segments; start a new log to rotate")


def _write_header(log: OpenLog, number: int, fresh: Header) -> None:
    header = fresh
    if number:
        earlier, extent = _earlier_segment(log.path, number - 1)
        _require_alike(log.path, earlier, fresh)
        header = earlier.following(extent.frames)
    for recorded in segments.numbers(log.record) if log.record else []:
        if recorded >= number:
            log.require_no_recording(recorded)
    log.journal.cut(0)
    log.journal.append(line_of(header))


def _resume(log: OpenLog, number: int, database: sqlite3.Connection, fresh: Header) -> None:
    journal, refuse = log.journal, _refusing(log.journal.path)
    with reporting("read", journal.path):
        with journal.reader() as file:
            if _lacks_header(file):
                _write_header(log, number, fresh)
        with journal.reader() as file:
            length = _flushed_length(file)
        with journal.reader() as file:
            log.stored = StoredLog(file, journal.path, database, refuse, length)
    log.header = log.stored.header
    _require_alike(journal.path, log.header, fresh)
    if log.header.segment != number:
        raise InputError(
            f"{journal.path} is segment {log.header.segment} of a log; give the log's first name"
        )
    log.extent = check_seals(log.stored, on_any_curve(fresh.public_key), refuse, Extent())
    if number and not log.extent.last:
        earlier, log.extent = _earlier_segment(log.path, number - 1)
        if earlier.following(log.extent.frames) != log.header:
            refuse("changed", "it does not follow the segment before it")
    log.stored.drop_from(log.extent.frames)
    journal.cut(log.stored.sealed_bytes)
    log.open_recording()


@contextlib.contextmanager
def opened(path: str, record: str | None, fresh: Header) -> Iterator[OpenLog]:
    """`fresh` is the header if the log is new. Only the last segment is read."""
    number = max(segments.numbers(path), default=0)
    log = OpenLog(path, record, Journal(segments.name(path, number)))
    with contextlib.closing(log), scratch() as database:
        if number != max(segments.numbers(path), default=0):
            raise InputError(f"another k1core is signing into {path}")
        _resume(log, number, database, fresh)
        yield log
