"""How far a verdict reaches, whether it is on a folder or on a stream."""

from dataclasses import dataclass

from .records import PACKETS, Frame, Gap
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
    gaps: int = 0
    """Records that stand for no frame, but tell what the signer dropped."""
    dropped: int = 0
    mailbox_full: int = 0

    def add_segment(self, log: StoredLog) -> None:
        """All of the next one, with its gaps."""
        self.extend(*log.ends())
        frames = log.frames() if log.header.framing == PACKETS else ()
        for gap in filter(None, (Gap.of(frame, log.header) for frame in frames)):
            self.gaps += 1
            self.dropped += gap.frames
            self.mailbox_full += gap.full

    def extend(self, first: Frame | None, last: Frame | None) -> None:
        """By the next segment's span."""
        self.first, self.last = self.first or first, last or self.last

    @property
    def frames(self) -> int:
        span = self.last.number + 1 - self.first.number if self.first and self.last else 0
        return span - self.gaps
