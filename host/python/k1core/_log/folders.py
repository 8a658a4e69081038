"""A folder's files. Their names are UTF-8 on the disk, whatever the locale says."""

import collections
import contextlib
import fcntl
import hashlib
import os
import re
import signal
import stat
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .._errors import InputError
from .._files import CHUNK_BYTES, reporting
from . import segments
from .findings import shown

_MAX_DEPTH = 100
_DIGITS = re.compile(rb"0*([0-9]+)")
_TEMPORARY = re.compile(
    r"(^|/)(\.|tmp\w{6,8}(\.\w+)?$)|(~|\.(te?mp|part|partial|filepart|crdownload|swp)(\.\w+)?)$",
    re.IGNORECASE,
)


def decoded(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def encoded(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def folded(name: str) -> bytes | None:
    """What stays the same when macOS decomposes a name. None for ASCII, which it leaves alone."""
    return None if name.isascii() else encoded(unicodedata.normalize("NFC", name))


def natural_order(name: str) -> bytes:
    """A sort key by which frame2 comes before frame10. No run of digits has over 255."""
    return _DIGITS.sub(lambda run: b"0%c%b" % (len(run[1]), run[1]), encoded(name))


def is_temporary(name: str) -> bool:
    """Whether programs write under such a name, and rename the file when it is complete."""
    return _TEMPORARY.search(name) is not None


def stamp(status: os.stat_result) -> str:
    """It changes with the content, even if the time of modification is set back."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _has_writer(descriptor: int) -> bool | None:
    """The kernel grants a lease only on a file that nobody has open for writing. None if it will
    not say: to another user than the owner, or on a network's file system."""
    try:
        # A writer that comes during the lease causes a signal, and this one is ignored.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False


class Reading(NamedTuple):
    sha256: bytes
    status: os.stat_result
    has_writer: bool | None
    """Also true if the file changed while it was read."""


class Folder:
    """Without the files of the log `log_path`, if they are in it."""

    def __init__(self, path: str, log_path: str) -> None:
        self.path = path
        self.is_of_log = segments.own_files(log_path, path)
        self._root = os.fsencode(path).rstrip(b"/") + b"/"

    def place(self, name: str) -> bytes:
        return self._root + encoded(name)

    def describe(self, name: str) -> str:
        return shown(decoded(self.place(name)))

    def walk(
        self, prefix: str = "", on_folder: Callable[[str], None] = lambda prefix: None
    ) -> Iterator[str]:
        """The name of each entry but a folder. A link to a folder is not followed. `on_folder`
        hears of a folder when its parent is listed, so before the files of any as deep as it."""
        unlisted: collections.deque[str] = collections.deque()

        def meet(folder: str) -> None:
            if folder.count("/") > _MAX_DEPTH:
                raise InputError(f"{self.describe(folder)} is more than {_MAX_DEPTH} folders deep")
            with self._listing(folder):
                on_folder(folder)
                unlisted.append(folder)

        meet(prefix)
        while unlisted:
            folder = unlisted.popleft()
            with self._listing(folder), os.scandir(self.place(folder)) as entries:
                for entry in entries:
                    name = folder + decoded(entry.name)
                    if entry.is_dir(follow_symlinks=False):
                        meet(f"{name}/")
                    elif not self.is_of_log(encoded(name)):
                        yield name

    @contextlib.contextmanager
    def _listing(self, prefix: str) -> Iterator[None]:
        """A subfolder may have gone since its parent was listed."""
        gone = [FileNotFoundError] if prefix else []
        with reporting("list", self.describe(prefix)), contextlib.suppress(*gone):
            yield

    def status(self, name: str) -> os.stat_result | None:
        """None unless it is a file, or a link that leads to one."""
        try:
            status = os.stat(self.place(name))  # noqa: PTH116  # Path costs more than a small hash.
        except OSError:
            return None
        return status if stat.S_ISREG(status.st_mode) else None

    def read(self, name: str, tick: Callable[[], object], *, unless_written: bool) -> Reading:
        """Raises OSError. With `unless_written`, a file that has a writer is not hashed."""
        # If a pipe has taken the file's place, opening it must not wait.
        descriptor = os.open(self.place(name), os.O_RDONLY | os.O_NONBLOCK)
        try:
            before, digest = os.fstat(descriptor), hashlib.sha256()
            if not stat.S_ISREG(before.st_mode) or (unless_written and _has_writer(descriptor)):
                return Reading(b"", before, True)
            while chunk := os.read(descriptor, CHUNK_BYTES):
                digest.update(chunk)
                tick()
            has_writer = unless_written and _has_writer(descriptor)
            changed = stamp(os.fstat(descriptor)) != stamp(before)
            return Reading(digest.digest(), before, changed or has_writer)
        finally:
            os.close(descriptor)
