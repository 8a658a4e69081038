"""Signs a stream's frames, and records them."""

import contextlib
import stat
import time
from collections.abc import Iterator

from .._errors import InputError
from .batcher import Batcher
from .findings import counted, notify
from .framing import TooLargeError, cutter_for
from .journal import AppendOnly
from .progress import tracked
from .records import MAX_FRAME_BYTES, hash_of
from .streams import Stream

_REPLAY_HINT = "if the input has only new frames, give --no-replay"


class _StreamSigner:
    def __init__(self, batcher: Batcher, stream: Stream) -> None:
        self._batcher, self._log, self._stream = batcher, batcher.log, stream
        self._cutter = cutter_for(batcher.log.header)
        stream.tick = batcher.tick

    def _add(self, kind: str, time_us: int, sha256: bytes, size: int) -> None:
        self._batcher.add(f"{kind}{self._batcher.next_number}", time_us, sha256, size)

    def _pass_signed(self, stream: Stream, hint: str) -> None:
        """Takes the frames that the open segment has, which must come next."""
        for frame in tracked("signed frames passed over", self._log.stored.frames()):
            sha256, _ = stream.hash_of_next(frame.size or self._log.header.frame_size)
            if sha256 != frame.sha256:
                raise InputError(
                    f"frame {frame.number} of {stream.name} is not the one in the log; {hint}"
                )

    def _recover(self, tail: Stream, recording: AppendOnly) -> None:
        """Signs what a crash left at the end of the recording, under names that tell of it."""
        cutter, time_us = cutter_for(self._log.header), tail.status.st_mtime_ns // 1000
        before = self._batcher.next_number
        if tail.peek(1):
            self._batcher.require_open()
        try:
            for frame in tail.frames(cutter):
                self._add("recovered-", time_us, hash_of(frame), len(frame))
            if rest := tail.peek(tail.waiting):
                recording.write(padding := cutter.padding(rest))
                self._add("torn-", time_us, hash_of(rest + padding), len(rest + padding))
        except TooLargeError:  # A power cut has put other bytes in the place of a length.
            while tail.peek(1):
                self._add("torn-", time_us, *tail.hash_of_next(MAX_FRAME_BYTES))
        if count := self._batcher.next_number - before:
            notify(f"signing {counted(count, 'frame')} left in {recording.path}")

    def _new_frames(self) -> Iterator[tuple[bytes, bytes, int]]:
        """The content, its hash and its size. Content that nobody needs may be left empty."""
        stream, size = self._stream, self._log.header.frame_size
        if size > MAX_FRAME_BYTES:
            while (found := stream.hash_of_next(size))[1] == size:
                yield b"", *found
            left = found[1]
        else:
            for frame in stream.frames(self._cutter):
                yield frame, hash_of(frame), len(frame)
            rest, left = stream.peek(stream.waiting), stream.waiting
            if rest and self._cutter.may_end_stream(rest):
                if self._cutter.is_stray(rest) and not self._batcher.next_number:
                    raise InputError(f"{stream.name} holds no frame of that kind; check --frames")
                self._batcher.tick()  # If a signal has ended the writer, this is half a frame.
                yield rest, hash_of(rest), len(rest)
                return
        if left:
            raise InputError(
                f"{stream.name} ends {counted(left, 'byte')} into frame "
                f"{self._batcher.next_number}; check {'--frame-size' if size else '--frames'}. "
                "The whole frames are signed, and no closing record is added"
            )

    def _replay(self) -> None:
        """Passes over the signed frames, of the earlier segments and then of the open one."""
        for _ in zip(range(self._log.header.first), self._new_frames(), strict=False):
            pass
        self._pass_signed(self._stream, _REPLAY_HINT)

    def _resume_recording(self, recording: AppendOnly, replay: bool) -> int:
        """Gives how many of the stream's next bytes are in the recording already."""
        stream = self._stream
        with contextlib.closing(Stream(recording.path)) as tail:
            tail.tick = self._batcher.tick
            self._pass_signed(tail, "name the recording that goes with it, or another log")
            if not replay:
                self._recover(tail, recording)
                return 0
            self._replay()
            unsigned = tail.peek(tail.status.st_size)  # At most one batch.
        if stream.peek(len(unsigned)) != unsigned:
            raise InputError(f"{tail.name} does not end as {stream.name} goes on; {_REPLAY_HINT}")
        return len(unsigned)

    def run(self, replay: bool | None) -> None:
        log, stream, recorded = self._log, self._stream, 0
        is_file = stat.S_ISREG(stream.status.st_mode)
        replay = is_file if replay is None else replay
        if log.recording:
            recorded = self._resume_recording(log.recording, replay)
        elif replay:
            self._replay()
        is_silent = not (replay and log.extent.frames) and not stream.peek(1)
        if is_silent and not (is_file or stat.S_ISCHR(stream.status.st_mode)):  # As /dev/null is.
            raise InputError(f"{stream.name} ended before it gave a frame; has its writer failed?")
        for content, sha256, size in tracked("frames signed", self._new_frames()):
            if recorded:  # These bytes are in this segment's recording already.
                self._batcher.require_open()
            else:
                self._batcher.make_room(size)
            if log.recording:
                log.recording.write(content[recorded:])
                recorded = max(0, recorded - size)
            kind = "stray-" if self._cutter.is_stray(content) else ""
            self._add(kind, time.time_ns() // 1000, sha256, size)


def sign_stream(batcher: Batcher, stream: Stream, replay: bool | None) -> None:
    """With `replay`, the stream starts from the log's first frame; by default, a file does."""
    with batcher.running(stream.name):
        _StreamSigner(batcher, stream).run(replay)
