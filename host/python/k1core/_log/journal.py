"""The file of a log that is being signed. What `append` has returned from is on the disk."""

import contextlib
import fcntl
import os
import stat
from pathlib import Path
from typing import BinaryIO

from .._errors import InputError
from .._files import reporting, write_all


class Journal:
    """Creates the file if need be, and keeps other signers out of it."""

    def __init__(self, path: str) -> None:
        self.path = path
        with reporting("write", path):
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NONBLOCK, 0o666)
            try:
                self._claim()
            except BaseException:
                self.close()
                raise

    def _claim(self) -> None:
        if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
            raise InputError(f"{self.path} is not a file, and a log must be one")
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another k1core is signing into {self.path}") from None
        self.status = os.fstat(self._descriptor)
        self._end = self.status.st_size
        folder = os.open(Path(self.path).resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)  # The file's name must outlast a power cut too.
        finally:
            os.close(folder)

    def close(self) -> None:
        os.close(self._descriptor)

    def reader(self) -> BinaryIO:
        return open(self._descriptor, "rb", closefd=False)

    def keep(self, length: int) -> None:
        """The next `append` replaces whatever follows the first `length` bytes."""
        self._end = length

    def append(self, lines: bytes) -> None:
        try:
            if self._end and os.pread(self._descriptor, 1, self._end - 1) != b"\n":
                lines = b"\n" + lines
            os.ftruncate(self._descriptor, self._end)
            os.lseek(self._descriptor, self._end, os.SEEK_SET)
            write_all(self._descriptor, lines)
            os.fsync(self._descriptor)
        except OSError as error:
            with contextlib.suppress(OSError):  # A torn end does no harm; resuming drops it.
                os.ftruncate(self._descriptor, self._end)
            raise InputError(
                f"cannot write {self.path}: {error.strerror}; "
                "its closed batches are safe, and the same command resumes it"
            ) from None
        self._end += len(lines)
