"""Gathers frames into batches, has the core sign each, and appends it to the log."""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .._core import Key
from .._errors import DeviceError, InputError
from .._libcrypto import PublicKey
from .chain import Chain
from .resuming import OpenLog

_POLL_SECONDS = 0.2
"""How soon a silent source notices a signal."""
_ENDINGS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True)
class Policy:
    frames: int
    """A batch closes with this many, or when its first has waited for `seconds`."""
    seconds: float
    append: bool
    """Whether a log may go on after its closing record."""
    segment_bytes: int | None


class Batcher:
    def __init__(self, log: OpenLog, key: Key, policy: Policy) -> None:
        self.log, self._key, self._policy = log, key, policy
        self.after_rotation: Callable[[], None] = lambda: None
        self.interrupted = False
        self.is_sound = True
        """False once a batch has been dropped."""
        self._public_key = PublicKey(log.header.public_key)
        self._chain = Chain(log.header, log.extent)
        self._lines: list[bytes] = []
        self._line_bytes = 0
        self._deadline = 0.0

    @property
    def next_number(self) -> int:
        return self.log.extent.frames + len(self._lines)

    def require_open(self) -> None:
        if self.log.extent.closed and not self._policy.append:
            raise InputError(
                f"{self.log.path} is closed, and there are new frames; "
                "give --append to go on with it, or name another log"
            )

    def make_room(self, recorded_bytes: int = 0) -> None:
        """Before each new frame. Starts a new segment if this one has a frame, and is full."""
        self.require_open()
        limit, log = self._policy.segment_bytes, self.log
        if limit is None or self.next_number == log.header.first:
            return
        if log.journal.size + self._line_bytes >= limit or (
            log.recording and log.recording.size + recorded_bytes > limit
        ):
            self._seal_any()
            log.rotate()
            self._chain = Chain(log.header, log.extent)
            self.after_rotation()

    def add(self, name: str, time_us: int, sha256: bytes, size: int = 0) -> None:
        if not self._lines:
            self._deadline = time.monotonic() + self._policy.seconds
        self._lines.append(self._chain.add(name, time_us, sha256, size).line())
        self._line_bytes += len(self._lines[-1])
        if len(self._lines) >= self._policy.frames or time.monotonic() >= self._deadline:
            self._seal()

    def tick(self) -> float:
        """A source's `Tick`. A signal takes effect only here, between two steps of the chain."""
        if self.interrupted:
            raise KeyboardInterrupt
        if time.monotonic() >= self._deadline:
            self._seal_any()
        left = self._deadline - time.monotonic() if self._lines else _POLL_SECONDS
        return max(0.0, min(left, _POLL_SECONDS))

    def _seal(self) -> None:
        """A batch that fails is dropped, so that nothing is ever chained to it."""
        lines, self._lines, self._line_bytes = self._lines, [], 0
        self.is_sound = False
        seal = self._chain.seal(self._key)
        if not seal.is_signed_by(self._public_key, self.log.header):
            raise DeviceError("the core gave a wrong signature, which is withheld")
        self.log.commit(b"".join(lines), seal)
        self.is_sound = True

    def _seal_any(self) -> None:
        if self._lines:
            self._seal()

    def _note_signal(self, *_: object) -> None:
        self.interrupted = True

    @contextlib.contextmanager
    def running(self, source: str) -> Iterator[None]:
        """However it ends, the open batch is signed. Only a good end closes the log."""
        heeded = [ending for ending in _ENDINGS if signal.getsignal(ending) != signal.SIG_IGN]
        handlers = {ending: signal.signal(ending, self._note_signal) for ending in heeded}
        try:
            try:
                yield
            finally:
                self._seal_any()
            self.tick()  # Ctrl-C also ends a pipe's writer, and that is no good end.
            if not self.log.extent.frames:
                raise InputError(f"{source} gave no frame, so nothing is signed")
            if not self.log.extent.closed:
                self._seal()
        finally:
            for ending, handler in handlers.items():
                signal.signal(ending, handler)
