"""What the two ways of holding frames against a log have in common."""

from dataclasses import dataclass
from typing import Protocol

from .records import Frame
from .stored import StoredLog


@dataclass
class Coverage:
    """The span that was compared, and what lies outside a verdict on it."""

    first: Frame | None = None
    last: Frame | None = None
    replaced: int = 0
    """Frames whose names were signed again, so that only their records are left."""
    older_files: int = 0
    """Files of frames from before the span."""
    is_ahead: bool = False
    """Whether an open log's source has data that is not sealed yet."""


class Comparer(Protocol):
    coverage: Coverage

    def take(self, log: StoredLog, number: int, *, is_last: bool) -> None:
        """Each segment in turn, with the number in its file's name."""

    def finish(self, *, rotating: bool) -> None: ...
