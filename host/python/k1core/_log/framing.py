"""Where the frames of a stream end. Every byte belongs to one frame."""

import re
from typing import ClassVar

from .._errors import InputError
from .records import FIXED, MAX_FRAME_BYTES, Header

_PREFIX_BYTES = 4


class TooLargeError(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"a frame would have more than {MAX_FRAME_BYTES >> 20} MiB; check --frames"
        )


class Cutter:
    """It remembers how far it has looked into a frame that is not whole yet."""

    _seen = 0

    def end(self, data: bytearray, start: int) -> int | None:
        """Of the frame that begins at `start`, or None if that needs more data."""
        raise NotImplementedError

    def is_stray(self, frame: bytes) -> bool:
        """Whether it is only what stood between two real frames."""
        return False

    def may_end_stream(self, rest: bytes) -> bool:
        """Whether bytes that are left at the end of the input are a frame, and not part of one."""
        return self.is_stray(rest)

    def padding(self, rest: bytes) -> bytes:
        """What makes part of a frame whole, so that a player still finds those after it."""
        return b""


class Fixed(Cutter):
    def __init__(self, size: int) -> None:
        self._size = size

    def end(self, data: bytearray, start: int) -> int | None:
        return start + self._size if start + self._size <= len(data) else None

    def padding(self, rest: bytes) -> bytes:
        return bytes(self._size - len(rest))


class Lines(Cutter):
    def end(self, data: bytearray, start: int) -> int | None:
        end = data.find(b"\n", start + self._seen) + 1
        self._seen = 0 if end else len(data) - start
        return end or None

    def may_end_stream(self, rest: bytes) -> bool:
        return True

    def padding(self, rest: bytes) -> bytes:
        return b"\n"


class Prefixed(Cutter):
    """Four bytes, big-endian, give the length of what follows them."""

    def _size(self, frame: bytes | bytearray) -> int:
        return _PREFIX_BYTES + int.from_bytes(frame[:_PREFIX_BYTES].ljust(4, b"\0"), "big")

    def end(self, data: bytearray, start: int) -> int | None:
        if (size := self._size(data[start : start + _PREFIX_BYTES])) > MAX_FRAME_BYTES:
            raise TooLargeError
        return start + size if start + size <= len(data) else None

    def padding(self, rest: bytes) -> bytes:
        return bytes(self._size(rest) - len(rest))


class Mjpeg(Cutter):
    """JPEG images (ITU-T T.81, annex B). A segment is skipped by its length, so the markers of a
    thumbnail inside it do not count. Compressed data has only those that `_MARKER` omits."""

    _START = b"\xff\xd8\xff"
    _END_OF_IMAGE, _START_OF_IMAGE = b"\xd9", b"\xd8"
    # All but a stuffed zero, the markers that have no length, and fill bytes.
    _MARKER: ClassVar = re.compile(rb"\xff([^\x00\x01\xd0-\xd7\xff])")

    def end(self, data: bytearray, start: int) -> int | None:
        if data.startswith(self._START, start):
            end = self._end_of_image(data, start)
        else:
            found = data.find(self._START, start + self._seen)
            end, self._seen = found if found > 0 else None, max(0, len(data) - start - 2)
        if end:
            self._seen = 0
        return end

    def _end_of_image(self, data: bytearray, start: int) -> int | None:
        at = start + max(self._seen, 2)
        while marker := self._MARKER.search(data, at):
            if marker[1] == self._END_OF_IMAGE:
                return marker.end()
            if marker[1] == self._START_OF_IMAGE:  # This image was cut short.
                return marker.start()
            if marker.end() + 2 > len(data):
                self._seen = marker.start() - start
                return None
            at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2], "big")
        self._seen = max(at, len(data) - 1) - start
        return None

    def is_stray(self, frame: bytes) -> bool:
        return not frame.startswith(self._START)


def cutter_for(header: Header) -> Cutter:
    if header.framing == FIXED:
        return Fixed(header.frame_size)
    return {"mjpeg": Mjpeg, "lines": Lines, "prefixed": Prefixed}[header.framing]()
