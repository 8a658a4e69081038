"""The files that a signer writes. They only grow, and nobody else may change them meanwhile."""

import contextlib
import fcntl
import os
import shutil
import stat
import tempfile
from pathlib import Path
from typing import BinaryIO

from .._errors import InputError
from .._files import reporting, write_all


class AppendOnly:
    """Creates the file if need be, and keeps other signers out of it."""

    def __init__(self, path: str) -> None:
        self.path = path
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK
        with reporting("write", path):
            self._descriptor = os.open(path, flags, 0o666)
            try:
                self._claim()
            except BaseException:
                self.close()
                raise

    def _claim(self) -> None:
        if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
            raise InputError(f"{self.path} is not a file, and a log or a recording must be one")
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another k1core is signing into {self.path}") from None
        self._identity = os.fstat(self._descriptor)
        self.size = self._identity.st_size
        folder = os.open(Path(self.path).resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)  # The file's name must outlast a power cut too.
        finally:
            os.close(folder)

    def close(self) -> None:
        os.close(self._descriptor)

    def is_same_file(self, status: os.stat_result) -> bool:
        return os.path.samestat(status, self._identity)

    def reader(self) -> BinaryIO:
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        return open(self._descriptor, "rb", closefd=False)

    def _cannot_write(self, error: OSError) -> InputError:
        return InputError(
            f"cannot write {self.path}: {error.strerror}; "
            "its closed batches are safe, and the same command resumes it"
        )

    def write(self, data: bytes) -> None:
        try:
            write_all(self._descriptor, data)
        except OSError as error:
            self.size = os.fstat(self._descriptor).st_size
            raise self._cannot_write(error) from None
        self.size += len(data)

    def flush(self) -> None:
        try:
            os.fsync(self._descriptor)
        except OSError as error:
            raise self._cannot_write(error) from None

    def _is_in_place(self) -> bool:
        try:
            return self.is_same_file(Path(self.path).stat())
        except OSError:
            return False

    def _rescue(self, start: bytes) -> str:
        """Copies `start` and then the file, whose bytes may have no other name any more."""
        path = Path(self.path)
        with (
            reporting("rescue", path),
            tempfile.NamedTemporaryFile(
                prefix=f"{path.name}.rescued-", dir=path.parent, delete=False
            ) as rescued,
            self.reader() as file,
        ):
            rescued.write(start)
            shutil.copyfileobj(file, rescued)
            rescued.flush()
            os.fsync(rescued.fileno())
        return f"; what the signer still had of it is in {rescued.name}"

    def require_undisturbed(self, header: bytes = b"") -> None:
        """`header` is for the rescue of a file that has lost its own."""
        status = os.fstat(self._descriptor)
        if status.st_size != self.size:
            what = "truncated or written to"
            has_header = os.pread(self._descriptor, len(header), 0) == header
            rescue = "" if has_header else self._rescue(header)
        elif not self._is_in_place():
            what = "moved, replaced or removed"
            rescue = "" if status.st_nlink else self._rescue(b"")
        else:
            return
        raise InputError(
            f"{self.path} was {what} while it was being signed{rescue}. "
            "To keep files small, use --rotate"
        )


class Journal(AppendOnly):
    """A segment of a log. What `append` has returned from is on the disk."""

    def cut(self, length: int) -> None:
        """Drops what follows the first `length` bytes, which was never sealed."""
        if length < self.size:
            with reporting("write", self.path):
                os.ftruncate(self._descriptor, length)
            self.size = length
            self.flush()

    def append(self, lines: bytes) -> None:
        start = self.size
        with reporting("read", self.path):
            if start and os.pread(self._descriptor, 1, start - 1) not in (b"\n", b""):
                lines = b"\n" + lines
        try:
            self.write(lines)
            self.flush()
        except InputError:
            with contextlib.suppress(InputError):  # A torn end does no harm; resuming drops it.
                self.cut(start)
            raise
