"""Gathers frames into batches, has the core sign each, and appends it to the log."""

import contextlib
import math
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .._errors import DeviceError, InputError
from .._key import Key
from .._libcrypto.curves import on_any_curve
from .chain import Chain
from .resuming import OpenLog

_POLL_SECONDS = 0.2
"""How soon a silent source notices a signal."""
ENDINGS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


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
        self.log, self._key, self.policy = log, key, policy
        self.after_rotation: Callable[[], None] = lambda: None
        self.interrupted = False
        self.is_sound = True
        """False once a batch has been dropped."""
        self._public_key = on_any_curve(log.header.public_key)
        self._chain = Chain(log.header, log.extent)
        self.next_number = log.extent.frames
        self._lines = bytearray()
        self._deadline = math.inf
        """When the open batch is due, if there is one."""

    def require_open(self) -> None:
        if self.log.extent.closed and not self.policy.append:
            raise InputError(
                f"{self.log.path} is closed, and there are new frames; "
                "give --append to go on with it, or name another log"
            )

    def make_room(self, recorded_bytes: int = 0) -> None:
        """Before each new frame. Starts a new segment if this one has a frame, and is full."""
        self.require_open()
        limit, log = self.policy.segment_bytes, self.log
        if limit is None or self.next_number == log.header.first:
            return
        if log.journal.size + len(self._lines) >= limit or (
            log.recording and log.recording.size + recorded_bytes > limit
        ):
            self._seal_any()
            log.rotate()
            self._chain = Chain(log.header, log.extent)
            self.after_rotation()

    def add(self, name: str, time_us: int, sha256: bytes, size: int = 0) -> None:
        self._lines += self._chain.add(name, time_us, sha256, size).line()
        self.next_number += 1
        count, now = self.next_number - self.log.extent.frames, time.monotonic()
        if count == 1:
            self._deadline = now + self.policy.seconds
        if count >= self.policy.frames or now >= self._deadline:
            self._seal()

    def tick(self) -> float:
        """A source's `Tick`. A signal takes effect only here, between two steps of the chain."""
        if self.interrupted:
            raise KeyboardInterrupt
        if time.monotonic() >= self._deadline:
            self._seal()
        return max(0.0, min(self._deadline - time.monotonic(), _POLL_SECONDS))

    def _seal(self) -> None:
        """A batch that fails is dropped, so that nothing is ever chained to it."""
        lines, self._lines, self._deadline = bytes(self._lines), bytearray(), math.inf
        self.is_sound = False
        seal = self._chain.seal(self._key)
        if not seal.is_signed_by(self._public_key, self.log.header):
            raise DeviceError("the core gave a wrong signature, which is withheld")
        self.log.commit(lines, seal)
        self.is_sound = True

    def _seal_any(self) -> None:
        if self._lines:
            self._seal()

    def _note_signal(self, *_: object) -> None:
        self.interrupted = True

    @contextlib.contextmanager
    def running(self, source: str) -> Iterator[None]:
        """However it ends, the open batch is signed. Only a good end closes the log."""
        with contextlib.ExitStack() as stack:
            for ending in ENDINGS:
                if signal.getsignal(ending) != signal.SIG_IGN:
                    stack.callback(signal.signal, ending, signal.signal(ending, self._note_signal))
            try:
                yield
            finally:
                self._seal_any()
            self.tick()  # Ctrl-C also ends a pipe's writer, and that is no good end.
            if not self.log.extent.frames:
                raise InputError(f"{source} gave no frame, so nothing is signed")
            if not self.log.extent.closed:
                self._seal()
