"""`log sign --follow`: signs a folder's files as the kernel announces them, until a signal."""

import errno
import os
import time
from collections.abc import Iterator

from inotify_simple import Event, INotify, flags

from .._errors import InputError
from .._files import reporting
from .batcher import Batcher
from .findings import counted, shown
from .folders import decoded, encoded, is_temporary
from .records import is_name
from .sign_folder import RETRY_SECONDS, FolderSigner, folder_signer

_COMPLETED = flags.CLOSE_WRITE | flags.MOVED_TO
_LEFT = flags.DELETE | flags.MOVED_FROM
_FOLDER_GONE = flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT
_WATCHED = _COMPLETED | _LEFT | _FOLDER_GONE | flags.CREATE | flags.ONLYDIR
_TURN_SECONDS = 0.1
"""How long a scan may keep announced files waiting."""


class _Follower:
    def __init__(self, signer: FolderSigner, kernel: INotify) -> None:
        self._signer, self._kernel = signer, kernel
        self._prefixes: dict[int, str] = {}
        self.scans: list[tuple[str, Iterator[None]]] = []
        """Those under way, by folder. The latest goes first, as it has the newest frames."""

    def _watch(self, prefix: str) -> None:
        """Comes before the folder is listed, so that no file falls between the two."""
        try:
            watch = self._kernel.add_watch(self._signer.folder.place(prefix), _WATCHED)
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise InputError("too many folders; raise fs.inotify.max_user_watches") from None
            raise
        self._prefixes[watch] = prefix

    def scan(self, prefix: str = "") -> None:
        self.scans.append((prefix, self._signer.scan(prefix, self._watch)))

    def _give_scans_a_turn(self) -> None:
        end = time.monotonic() + _TURN_SECONDS
        while self.scans:
            for _ in self.scans[-1][1]:
                if time.monotonic() >= end:
                    return
            self.scans.pop()

    def scan_afresh(self, prefixes: list[str]) -> None:
        """In the place of the scans under way."""
        self.scans.clear()
        self._signer.forget_scans()
        for prefix in prefixes:
            self.scan(prefix)

    def _on_folder(self, event: Event, prefix: str) -> None:
        if event.mask & _LEFT:
            kept = self._prefixes.items()
            self._prefixes = {watch: other for watch, other in kept if not other.startswith(prefix)}
        elif not is_temporary(prefix):
            self.scan(prefix)

    def _on_file(self, event: Event, name: str) -> None:
        signer = self._signer
        if event.mask & _LEFT:
            was_complete = signer.waiting.pop(name, False)
            if was_complete and event.mask & flags.DELETE:
                signer.give_up(f"{shown(name)} was gone before it could be read")
            if is_name(name):
                signer.known.forget(name)
        elif not event.mask & _COMPLETED:
            signer.waiting.setdefault(name, False)
        else:
            if signer.waiting.get(name) and event.mask & flags.MOVED_TO:
                signer.give_up(f"an earlier {shown(name)} was replaced before it could be read")
            signer.waiting[name] = True

    def _on_event(self, event: Event) -> None:
        prefix, folder = self._prefixes.get(event.wd), self._signer.folder
        if event.mask & flags.Q_OVERFLOW:
            self.scan_afresh([""])
        elif prefix == "" and event.mask & _FOLDER_GONE:
            raise InputError(f"{folder.path} was moved, removed or unmounted")
        elif prefix is not None and event.name:
            name = prefix + decoded(os.fsencode(event.name))
            if event.mask & flags.ISDIR:
                self._on_folder(event, f"{name}/")
            elif self._signer.is_wanted(name) and not folder.is_of_log(encoded(name)):
                self._on_file(event, name)

    def step(self, seconds: float) -> None:
        """Waits at most that long for the kernel."""
        for event in self._kernel.read(timeout=0 if self.scans else round(seconds * 1000)):
            self._on_event(event)
        self._signer.retry()
        self._give_scans_a_turn()


def follow(batcher: Batcher, path: str) -> None:
    """A signal is this run's good end, so it closes the log."""
    with reporting("watch", path):
        kernel = INotify()
    with kernel, folder_signer(batcher, path, following=True) as signer:
        follower = _Follower(signer, kernel)
        try:
            follower.scan()
            while True:
                seconds = batcher.tick()
                follower.step(min(seconds, RETRY_SECONDS) if signer.waiting else seconds)
        except KeyboardInterrupt:
            batcher.interrupted = False
        follower.scan_afresh([prefix for prefix, _ in follower.scans])  # It may have ended one.
        follower.step(0)
        while follower.scans:
            follower.step(0)
        for name in signer.waiting:
            signer.give_up(f"{shown(name)} is still being written")
    if signer.unsigned:
        raise InputError(f"{counted(signer.unsigned, 'file')} could not be signed")
