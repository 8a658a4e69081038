"""Where frames come from: the files of a folder, or a stream of frames of one size."""

import contextlib
import hashlib
import os
import re
import select
import stat
from collections.abc import Callable, Iterator

from .._errors import InputError
from .._files import CHUNK_BYTES, STANDARD_STREAM, is_ready, reporting
from .findings import shown

Tick = Callable[[], float | None]
"""Called before each read. It gives the seconds after which it wants to be called again."""

_MAX_DEPTH = 100
_DIGITS = re.compile(rb"0*([0-9]+)")


def walk(folder: str, without: os.stat_result, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Each entry's name, and whether it is a file. A link to a folder is not followed."""
    path = os.path.join(folder, prefix)  # noqa: PTH118  # Path costs more than a small hash.
    if prefix.count("/") > _MAX_DEPTH:
        raise InputError(f"{shown(path)} is more than {_MAX_DEPTH} folders deep")
    with reporting("list", shown(path)), os.scandir(path) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from walk(folder, without, f"{prefix}{entry.name}/")
            elif not (entry.is_file() and os.path.samestat(entry.stat(), without)):
                yield prefix + entry.name, entry.is_file()


def natural_order(name: str) -> bytes:
    """A sort key by which frame2 comes before frame10. No run of digits has over 255."""
    return _DIGITS.sub(lambda run: b"0%c%b" % (len(run[1]), run[1]), name.encode())


def hash_file(folder: str, name: str, tick: Tick) -> tuple[bytes, int]:
    """The content's SHA-256, and the time of its last change in microseconds."""
    path = os.path.join(folder, name)  # noqa: PTH118
    with reporting("read", shown(path)):
        # If a pipe has taken the file's place, opening it must not wait.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            before, digest = os.fstat(descriptor), hashlib.sha256()
            while stat.S_ISREG(before.st_mode) and (chunk := os.read(descriptor, CHUNK_BYTES)):
                digest.update(chunk)
                tick()
            after = os.fstat(descriptor)
        finally:
            os.close(descriptor)
    same = (before.st_size, before.st_mtime_ns) == (after.st_size, after.st_mtime_ns)
    if not (same and stat.S_ISREG(before.st_mode)):
        raise InputError(f"{shown(path)} changed while it was read; let it be written first")
    return digest.digest(), max(0, before.st_mtime_ns // 1000)


class Stream:
    """A file, a pipe or standard input."""

    def __init__(self, path: str) -> None:
        piped = path == STANDARD_STREAM
        self.name = "standard input" if piped else path
        with reporting("read", self.name):
            self._descriptor = os.dup(0) if piped else os.open(path, os.O_RDONLY)
        self.status = os.fstat(self._descriptor)
        self.leftover = 0
        """The bytes after the last whole frame, once `frames` has ended."""

    def close(self) -> None:
        os.close(self._descriptor)

    def _read(self, tick: Tick) -> bytes:
        with reporting("read", self.name):
            while True:
                if is_ready(self._descriptor, select.POLLIN, tick()):
                    with contextlib.suppress(BlockingIOError):
                        return os.read(self._descriptor, CHUNK_BYTES)

    def frames(self, size: int, tick: Tick) -> Iterator[bytes]:
        """Each whole frame's SHA-256, as soon as its last byte has come."""
        digest, missing = hashlib.sha256(), size
        while chunk := memoryview(self._read(tick)):
            while len(chunk) >= missing:
                digest.update(chunk[:missing])
                yield digest.digest()
                chunk, digest, missing = chunk[missing:], hashlib.sha256(), size
            digest.update(chunk)
            missing -= len(chunk)
        self.leftover = size - missing
