"""How far a verdict reaches, whether it is on a folder or on a stream."""

from dataclasses import dataclass

from .records import Frame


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

    def extend(self, first: Frame | None, last: Frame | None) -> None:
        """By the next segment's span."""
        self.first, self.last = self.first or first, last or self.last

    @property
    def frames(self) -> int:
        return self.last.number + 1 - self.first.number if self.first and self.last else 0
