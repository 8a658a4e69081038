"""`k1core log show`: finds frames in a log, and one's content in its recording or folder."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from .._errors import InputError
from .._files import STANDARD_STREAM
from . import segments
from .findings import NotValidError, label
from .folders import Folder
from .records import EPOCH, FILES, MAX_FRAME_BYTES, Frame, Gap, Header, hash_of
from .stored import header_of, skim
from .streams import Stream


@dataclass(frozen=True)
class Bound:
    """A frame's number, or a time."""

    is_time: bool
    value: int

    @classmethod
    def parse(cls, text: str) -> "Bound":
        if text.isascii() and text.isdigit() and len(text) <= 16:
            return cls(False, int(text))
        try:
            moment = datetime.fromisoformat(text.removesuffix("Z") + "+00:00" * text.endswith("Z"))
        except ValueError:
            raise InputError(
                f"{text!r} is neither a frame's number nor a time such as 2030-01-31T18:00:00Z"
            ) from None
        moment = moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
        return cls(True, (moment - EPOCH) // timedelta(microseconds=1))

    def of(self, frame: Frame) -> int:
        return frame.time_us if self.is_time else frame.number


def _segments_from(path: str, number: int) -> list[int]:
    """Without those that end before that frame."""
    numbers = segments.numbers(path) or [0]
    for at in range(len(numbers) - 1, 0, -1) if number else ():
        if header_of(segments.name(path, numbers[at])).first <= number:
            return numbers[at:]
    return numbers


def listed(path: str, start: Bound | None, end: Bound | None) -> Iterator[Frame]:
    """Both bounds are included. Times need not rise, since a clock can be set back."""
    for number in _segments_from(path, start.value if start and not start.is_time else 0):
        for frame in skim(segments.name(path, number), Frame):
            if end and not end.is_time and frame.number > end.value:
                return
            if (not start or start.of(frame) >= start.value) and (
                not end or end.of(frame) <= end.value
            ):
                yield frame


def _bytes_before(name: str, header: Header, end: int) -> int:
    """Of a segment's frames, up to but without `end`."""
    frames = itertools.takewhile(lambda frame: frame.number < end, skim(name, Frame))
    return sum((Gap.of(frame, header) or frame).size or header.frame_size for frame in frames)


def _place(path: str, source: str, frame: Frame) -> tuple[str, int, int]:
    """The file that has a stream's frame, and its offset and size there."""
    number = _segments_from(path, frame.number)[0]
    header = header_of(segments.name(path, number))
    is_whole = source == STANDARD_STREAM or segments.numbers(source) in ([], [0])
    counted = [each for each in segments.numbers(path) if each < number and is_whole] + [number]
    offset = sum(_bytes_before(segments.name(path, each), header, frame.number) for each in counted)
    file = source if is_whole else segments.name(source, number)
    return file, offset, frame.size or header.frame_size


def content_of(path: str, source: str, frame: Frame) -> bytes:
    header = header_of(segments.files(path)[0])
    if Gap.of(frame, header):
        raise InputError(f"{label(frame)} only tells what the signer dropped")
    if header.framing == FILES:
        # Only a name that the folder lists is opened, so a log cannot point outside it.
        if not Path(source).is_dir():
            raise InputError(f"{path} is the log of a folder, and {source} is not one")
        folder = Folder(source, path)
        if frame.name not in folder.walk() or not (status := folder.status(frame.name)):
            raise NotValidError(f"{source} has no file for {label(frame)}")
        file, offset, size = os.fsdecode(folder.place(frame.name)), 0, status.st_size
    else:
        file, offset, size = _place(path, source, frame)
    if size > MAX_FRAME_BYTES:
        raise InputError(f"a frame of more than {MAX_FRAME_BYTES >> 20} MiB cannot be extracted")
    with contextlib.closing(Stream(file)) as stream:
        stream.pass_over(offset)
        content = stream.peek(size)
    if hash_of(content) != frame.sha256:
        raise NotValidError(f"{stream.name} has other content than that of {label(frame)}")
    return content
