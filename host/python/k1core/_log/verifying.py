"""`k1core log verify`. It uses no device and no compiled code of the package."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import InputError
from .._files import STANDARD_STREAM
from .._libcrypto.curves import on_any_curve
from . import segments
from .compare_folder import FolderComparer
from .compare_stream import StreamComparer
from .coverage import Coverage
from .findings import Report
from .folders import Folder
from .heads import Head, HeadCheck
from .records import FILES, Header
from .scratch import scratch
from .seals import Extent, check_seals, report_unsigned
from .stored import NotALogError, StoredLog, read_stored


@dataclass(frozen=True)
class Request:
    path: str
    source: str | None
    """None to check the log alone."""
    public_key: bytes
    frame_size: int | None
    since: Head | None
    is_open: bool
    """Whether the signer may still be at work."""


@dataclass
class Outcome:
    header: Header | None = None
    """That of the last segment with a valid seal, or else of the first."""
    extent: Extent = field(default_factory=Extent)
    coverage: Coverage = field(default_factory=Coverage)


class _NoComparer:
    def __init__(self) -> None:
        self.coverage = Coverage()

    def take(self, log: StoredLog, number: int, *, is_last: bool) -> None:
        self.coverage.add_segment(log)

    def finish(self, *, rotating: bool) -> None:
        """There is no source that could have anything left."""


_Comparer = FolderComparer | StreamComparer | _NoComparer


class _Verification:
    def __init__(self, request: Request, report: Report, stack: contextlib.ExitStack) -> None:
        self._outcome = Outcome()
        self._request, self._report, self._stack = request, report, stack
        self._key = on_any_curve(request.public_key)
        self._head = request.since and HeadCheck(request.since)
        self._comparer: _Comparer | None = None

    def _comparer_for(self, header: Header) -> _Comparer:
        path, source, is_open = self._request.path, self._request.source, self._request.is_open
        if self._request.frame_size not in (None, header.frame_size):
            raise InputError(f"{path} is not the log of frames of {self._request.frame_size} bytes")
        if source is None:
            return _NoComparer()
        if source != STANDARD_STREAM and Path(source).is_dir():
            database = self._stack.enter_context(scratch())
            return FolderComparer(Folder(source, path), database, self._report, is_open=is_open)
        if header.framing == FILES:
            raise InputError(f"{path} is the log of a folder, and {source} is not one")
        return StreamComparer(source, self._stack, self._report, is_open=is_open)

    def _check_segment(self, log: StoredLog, number: int, report: Report, *, is_last: bool) -> bool:
        """False if nothing more can be said."""
        outcome = self._outcome
        self._comparer = self._comparer or self._comparer_for(log.header)
        outcome.header = outcome.header or log.header
        if log.header.public_key != self._request.public_key:
            report("forged", "the log names another key than the one given")
            return False
        if (log.header.id, log.header.framing) != (outcome.header.id, outcome.header.framing):
            report("forged", "it is a segment of another log")
            return True

        see = self._head.see if self._head else lambda extent: None
        extent = check_seals(log, self._key, report, outcome.extent, see)
        if extent is not outcome.extent:
            outcome.header, outcome.extent = log.header, extent
        elif not is_last:
            report("missing", "it has no valid seal")
        if is_last and self._request.is_open:
            log.drop_from(extent.frames)
        else:
            report_unsigned(log.frames(extent.frames), report)
            if log.torn_line:
                report("damaged", f"line {log.torn_line}: it is cut short")
        if is_last:
            self._check_end()
        self._comparer.take(log, number, is_last=is_last)
        return True

    def _check_end(self) -> None:
        extent = self._outcome.extent
        if not extent.closed and not (self._request.is_open and extent.last):
            text = "the log has no closing record, so later frames may be missing"
            self._report("unclosed", text)
        if self._head:
            self._head.finish(extent, self._report)

    def _naming(self, name: str) -> Report:
        return lambda kind, text: self._report(kind, f"{name}: {text}")

    def run(self) -> Outcome:
        numbers = segments.numbers(self._request.path) or [0]
        for number in numbers:
            name, is_last = segments.name(self._request.path, number), number == numbers[-1]
            report = self._naming(name) if len(numbers) > 1 else self._report
            try:
                with read_stored(name, report) as log:
                    if not self._check_segment(log, number, report, is_last=is_last):
                        return self._outcome
            except NotALogError as error:
                if len(numbers) == 1:
                    raise
                if not (is_last and self._request.is_open and not Path(name).stat().st_size):
                    self._report("damaged", str(error))
                if is_last:
                    self._check_end()
        if self._comparer and self._outcome.header:
            rotating = self._outcome.header.rotating and self._outcome.extent.last is not None
            self._comparer.finish(rotating=rotating)
            self._outcome.coverage = self._comparer.coverage
        return self._outcome


def verify(request: Request, report: Report) -> Outcome:
    """The log and its frames are valid if nothing is reported."""
    with contextlib.ExitStack() as stack:
        return _Verification(request, report, stack).run()
