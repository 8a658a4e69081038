"""Signs each file of a folder once it is complete, and again whenever its content is another."""

import contextlib
import itertools
import os
import time
from collections.abc import Callable, Iterator

from .._errors import InputError
from .._files import reporting
from .batcher import Batcher
from .findings import notify, shown
from .folders import Folder, Reading, is_temporary, natural_order, stamp
from .known import Known, known_files
from .progress import tracked
from .records import MAX_NAME_BYTES, is_name

# Unless the kernel has announced that a file was closed, it must have lain unchanged for this long;
# and for longer, if the kernel will not say whether anybody has it open.
_QUIET_SECONDS, _QUIET_SECONDS_UNSURE = 0.7, 5.0
RETRY_SECONDS = 0.05
_NEW_FILES = "CREATE TABLE new (scan, place, name, PRIMARY KEY (scan, place, name)) WITHOUT ROWID"


def _is_quiet(reading: Reading) -> bool:
    needed = _QUIET_SECONDS_UNSURE if reading.has_writer is None else _QUIET_SECONDS
    return abs(time.time() - reading.status.st_mtime) >= needed


class FolderSigner:
    """`following` is for a run that nobody watches, and goes on past an unfit file."""

    def __init__(self, batcher: Batcher, folder: Folder, known: Known, *, following: bool) -> None:
        self.batcher, self.folder, self.known, self._following = batcher, folder, known, following
        self.waiting: dict[str, bool] = {}
        """The files that are not complete yet, and whether each was announced to be."""
        self.unsigned = 0
        self.has_lost_one = False
        self._scan_numbers = itertools.count()
        self._ask = batcher.log.stored.database.execute
        self._ask(_NEW_FILES)

    def give_up(self, reason: str) -> None:
        if not self._following:
            raise InputError(reason)
        self.unsigned += 1
        notify(f"unsigned: {reason}")

    def is_wanted(self, name: str) -> bool:
        return not (self._following and is_temporary(name))

    def _fit_status(self, name: str) -> os.stat_result | None:
        """None if the entry is gone, or has been given up."""
        status = self.folder.status(name)
        if not status and not os.path.lexists(self.folder.place(name)):
            self.has_lost_one = True
        elif not status:
            self.give_up(f"{shown(name)} in {self.folder.path} is not a file, so it is no frame")
        elif not is_name(name):
            self.give_up(f"the name {shown(name)} is not UTF-8 of at most {MAX_NAME_BYTES} bytes")
        elif self.batcher.log.journal.is_same_file(status):
            self.give_up(f"{shown(name)} in {self.folder.path} is a link to the log")
        else:
            return status
        return None

    def _is_respelt(self, name: str, sha256: bytes) -> bool:
        others = self.known.other_spellings(name, sha256)
        return any(not os.path.lexists(self.folder.place(other)) for other in others)

    def _read(self, name: str) -> Reading | None:
        try:
            return self.folder.read(name, self.batcher.tick, unless_written=True)
        except FileNotFoundError:
            self.has_lost_one = True
        except OSError as error:
            self.give_up(f"cannot read {self.folder.describe(name)}: {error.strerror}")
        return None

    def _sign(self, name: str, reading: Reading) -> None:
        earlier, _ = self.known.look_up(name)
        is_signed = earlier == reading.sha256 if earlier else self._is_respelt(name, reading.sha256)
        if not is_signed:
            if earlier and not self._following:
                notify(f"{shown(name)} has changed, and is signed as a new frame")
            self.batcher.make_room()
            self.batcher.add(name, reading.status.st_mtime_ns // 1000, reading.sha256)
        self.known.note(name, reading.sha256, stamp(reading.status))

    def retry(self) -> None:
        """Signs those of the waiting files that have become complete."""
        for name, announced in list(self.waiting.items()):
            self.batcher.tick()
            reading = self._fit_status(name) and self._read(name)
            if reading:
                # An empty file that was closed may only have been created, as by touch.
                is_over = (announced and reading.status.st_size) or _is_quiet(reading)
                if reading.has_writer or not is_over:
                    continue
                self._sign(name, reading)
            elif announced and not os.path.lexists(self.folder.place(name)):
                self.give_up(f"{shown(name)} was gone before it could be read")
            del self.waiting[name]

    def _sign_in_its_turn(self, name: str) -> None:
        """A fresh file is given a moment, so that frames keep the order of their names."""
        self.batcher.tick()
        deadline = time.monotonic() + _QUIET_SECONDS
        while reading := self._read(name):
            if not reading.has_writer and _is_quiet(reading):
                self._sign(name, reading)
                return
            if reading.has_writer or time.monotonic() >= deadline:
                self.waiting.setdefault(name, False)
                return
            time.sleep(min(RETRY_SECONDS, self.batcher.tick()))

    def scan(
        self, prefix: str = "", on_folder: Callable[[str], None] = lambda _: None
    ) -> Iterator[None]:
        """Pauses after each file, and another scan may run in the pause. Unless following, nothing
        is signed if any entry is unfit."""
        count, scan = 0, next(self._scan_numbers)
        wanted = filter(self.is_wanted, self.folder.walk(prefix, on_folder))
        for name in tracked("files listed", wanted):
            status = self._fit_status(name)
            if status and self.known.look_up(name)[1] != stamp(status):
                row = scan, natural_order(name), name
                self._ask("INSERT OR IGNORE INTO new VALUES (?, ?, ?)", row)
                count += 1
            self.batcher.tick()
            yield
        new = self._ask("SELECT name FROM new WHERE scan = ? ORDER BY place, name", (scan,))
        for (name,) in tracked("frames signed", new, count):
            self._sign_in_its_turn(name)
            yield
        self._ask("DELETE FROM new WHERE scan = ?", (scan,))

    def forget_scans(self) -> None:
        """Once all that were under way have been dropped."""
        self._ask("DELETE FROM new")


@contextlib.contextmanager
def folder_signer(batcher: Batcher, path: str, *, following: bool) -> Iterator[FolderSigner]:
    log, rotating = batcher.log, batcher.policy.segment_bytes is not None
    with known_files(log, lasting=rotating or log.header.rotating) as known:
        batcher.after_rotation = known.save
        with reporting("read", path):
            folder = Folder(path, log.path)
        try:
            with batcher.running(path):
                yield FolderSigner(batcher, folder, known, following=following)
        finally:
            if batcher.is_sound:
                known.save()


def sign_folder(batcher: Batcher, path: str) -> None:
    with folder_signer(batcher, path, following=False) as signer:
        signer.has_lost_one = True
        while signer.has_lost_one:  # A file that has gone may now have its final name.
            signer.has_lost_one = False
            for _ in signer.scan():
                pass
            for name in signer.waiting:
                notify(f"waiting for {shown(name)}, which may still be being written")
            while signer.waiting:
                time.sleep(min(RETRY_SECONDS, batcher.tick()))
                signer.retry()
