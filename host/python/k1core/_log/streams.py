"""Reading frames from a file, a pipe or standard input."""

import contextlib
import hashlib
import os
import select
from collections.abc import Callable, Iterator

from .._files import CHUNK_BYTES, STANDARD_STREAM, is_ready, reporting
from .framing import Cutter, TooLargeError
from .records import MAX_FRAME_BYTES

Tick = Callable[[], float | None]
"""Called before each read. It gives the seconds after which it wants to be called again."""


class Stream:
    def __init__(self, path: str) -> None:
        piped = path == STANDARD_STREAM
        self.name = "standard input" if piped else path
        with reporting("read", self.name):
            self._descriptor = os.dup(0) if piped else os.open(path, os.O_RDONLY)
        self.status = os.fstat(self._descriptor)
        self.tick: Tick = lambda: None
        self._buffer, self._start = bytearray(), 0

    def close(self) -> None:
        os.close(self._descriptor)

    @property
    def waiting(self) -> int:
        """How many bytes have been read, and not yet taken."""
        return len(self._buffer) - self._start

    def _read_more(self) -> bool:
        del self._buffer[: self._start]
        self._start = 0
        with reporting("read", self.name):
            while True:
                if is_ready(self._descriptor, select.POLLIN, self.tick()):
                    with contextlib.suppress(BlockingIOError):
                        self._buffer += (chunk := os.read(self._descriptor, CHUNK_BYTES))
                        return bool(chunk)

    def peek(self, size: int) -> bytes:
        """Fewer bytes only at the end."""
        while self.waiting < size and self._read_more():
            pass
        return bytes(self._buffer[self._start : self._start + size])

    def skip(self, size: int) -> None:
        """Of bytes that are waiting."""
        self._start += size

    def pass_over(self, size: int) -> None:
        """Before anything is read."""
        try:
            os.lseek(self._descriptor, size, os.SEEK_CUR)
        except OSError:  # A pipe
            self.hash_of_next(size)

    def hash_of_next(self, size: int) -> tuple[bytes, int]:
        """Takes that many bytes, or as many as there are, in constant memory. Gives their SHA-256
        and their length."""
        digest, length = hashlib.sha256(), 0
        while length < size and (self.waiting or self._read_more()):
            part = self.peek(min(size - length, self.waiting))
            self.skip(len(part))
            digest.update(part)
            length += len(part)
        return digest.digest(), length

    def frames(self, cutter: Cutter) -> Iterator[bytes]:
        """Each whole frame, as soon as its last byte has come. The rest is left waiting."""
        while True:
            while self.waiting and (end := cutter.end(self._buffer, self._start)):
                if end - self._start > MAX_FRAME_BYTES:
                    raise TooLargeError
                frame, self._start = bytes(self._buffer[self._start : end]), end
                yield frame
            if self.waiting > MAX_FRAME_BYTES:
                raise TooLargeError
            if not self._read_more():
                return
