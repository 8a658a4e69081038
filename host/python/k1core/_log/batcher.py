"""Gathers frames into batches, has the core sign each, and appends it to the log."""

import contextlib
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass

from .._core import Key
from .._errors import DeviceError, InputError
from .._libcrypto import PublicKey
from .chain import Chain
from .journal import Journal
from .records import Header, line_of
from .seals import Extent

_POLL_SECONDS = 0.2
"""How soon a silent stream notices a signal."""


@dataclass(frozen=True)
class Policy:
    frames: int
    """A batch closes with this many, or when its first has waited for `seconds`."""
    seconds: float
    append: bool
    """Whether a log may go on after its closing record."""


class Batcher:
    def __init__(
        self, journal: Journal, key: Key, header: Header, extent: Extent, policy: Policy
    ) -> None:
        self.extent = extent
        self._journal, self._key, self._header, self._policy = journal, key, header, policy
        self._public_key = PublicKey(header.public_key)
        self._chain = Chain(header, extent.last)
        self._lines: list[bytes] = []
        self._deadline = 0.0
        self._interrupted = False

    @property
    def next_number(self) -> int:
        return self.extent.frames + len(self._lines)

    def add(self, name: str, time_us: int, sha256: bytes) -> None:
        if self.extent.closed and not self._policy.append:
            raise InputError(
                f"{self._journal.path} is closed, and there are new frames; "
                "give --append to go on with it, or name another log"
            )
        if not self._lines:
            self._deadline = time.monotonic() + self._policy.seconds
        self._lines.append(line_of(self._chain.add(name, time_us, sha256)))
        if len(self._lines) >= self._policy.frames:
            self._seal()
        self._close_if_old()

    def _close_if_old(self) -> None:
        if self._lines and time.monotonic() >= self._deadline:
            self._seal()

    def tick(self) -> float:
        """A source's `Tick`. A signal takes effect only here, between two steps of the chain."""
        if self._interrupted:
            raise KeyboardInterrupt
        self._close_if_old()
        left = self._deadline - time.monotonic() if self._lines else _POLL_SECONDS
        return max(0.0, min(left, _POLL_SECONDS))

    def _seal(self) -> None:
        """A batch that fails is dropped, so that nothing is ever chained to it."""
        lines, self._lines = self._lines, []
        seal = self._chain.seal(self._key)
        if not seal.is_signed_by(self._public_key, self._header):
            raise DeviceError("the core gave a wrong signature, which is withheld")
        self._journal.append(b"".join([*lines, line_of(seal)]))
        self.extent = Extent(seal, self.extent.batches + bool(seal.count))

    def _note_signal(self, *_: object) -> None:
        self._interrupted = True

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """However it ends, the open batch is signed. Only a good end closes the log."""
        endings = (signal.SIGINT, signal.SIGTERM)
        handlers = {ending: signal.signal(ending, self._note_signal) for ending in endings}
        try:
            try:
                yield
            finally:
                if self._lines:
                    self._seal()
            self.tick()  # Ctrl-C also ends a pipe's writer, and that is no good end.
            if not self.extent.closed:
                self._seal()
        finally:
            for ending, handler in handlers.items():
                signal.signal(ending, handler)
