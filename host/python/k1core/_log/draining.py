"""Moves the isolated signer's messages into a log. Each is acknowledged once it is on the disk,
so after a kill the oldest is either the next that the log needs, or the last that it has."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import _abi
from .._errors import DeviceError, InputError
from .._isolated import Mailbox
from .._libcrypto.curves import on_any_curve
from . import resuming, segments, tree
from .findings import counted, label, notify
from .records import EMPTY_ROOT, PACKETS, VERSION, Frame, Gap, Header, Seal
from .resuming import OpenLog

_START_AGAIN = "give the log that has the earlier ones, or deploy and provision again"


@dataclass(frozen=True)
class Message:
    header: Header
    frames: list[Frame]
    seal: Seal | None
    """The first message has none."""


def _record(number: int, entry: _abi.IsolatedEntry) -> Frame:
    if entry.size:
        return Frame(number, str(number), entry.time_us, bytes(entry.sha256), entry.size)
    gap = _abi.IsolatedGap.from_buffer_copy(entry)
    return Gap(gap.frames, gap.bytes, gap.full).record(number, gap.time_us)


def decoded(message: _abi.IsolatedMessage) -> Message:
    """Refuses one that its own signature does not cover."""
    head, given = message.head, message.head.seal
    place = bool(head.is_rotating), head.segment, head.segment_first
    header = Header(VERSION, bytes(head.id), PACKETS, 0, bytes(head.public_key), *place)
    if not head.is_sealed:
        return Message(header, [], None)
    frames = [_record(*x) for x in enumerate(message.entries[: given.count], given.first)]
    hashes = bytes(given.root), bytes(given.previous), bytes(head.signature)
    seal = Seal(given.number, given.first, given.count, *hashes)
    root = tree.root([frame.leaf(header) for frame in frames]) if frames else EMPTY_ROOT
    if root != seal.root or not seal.is_signed_by(on_any_curve(header.public_key), header):
        raise DeviceError(f"{label(seal)} in the mailbox is not valid, and is left there")
    return Message(header, frames, seal)


def _store(log: OpenLog, message: Message) -> None:
    seal, last = message.seal, log.extent.last
    if message.header.id != log.header.id:
        raise InputError(f"{log.path} is from before the signer was provisioned; name another log")
    if not seal or seal == last:
        return
    if seal.previous != log.extent.digest:
        raise InputError(f"{label(seal)} does not follow the end of {log.path}; {_START_AGAIN}")
    if message.header != log.header:
        log.rotate()
    log.commit(b"".join(frame.line() for frame in message.frames), seal)
    for gap in filter(None, (Gap.of(frame, log.header) for frame in message.frames)):
        cause = "found the mailbox full, and " * bool(gap.full)
        notify(f"the signer {cause}dropped {counted(gap.frames, 'frame')}")


def _require_start(path: str, message: Message) -> None:
    """Before any file is made."""
    has_log = any(
        Path(name).is_file() and Path(name).stat().st_size for name in segments.files(path)
    )
    if message.seal and message.seal.number and not has_log:
        raise InputError(f"the mailbox begins with {label(message.seal)}; {_START_AGAIN}")


def _messages(mailbox: Mailbox, goes_on: Callable[[], bool] | None) -> Iterator[Message]:
    """Asking for the next acknowledges the last. A signer that has stopped is drained first."""
    left = mailbox.state().waiting
    while goes_on() if goes_on else left:
        if oldest := mailbox.oldest():
            yield decoded(oldest[1])
            mailbox.acknowledge(oldest[0])
        else:
            mailbox.require_working()
            mailbox.pause()
        left -= 1
    if not mailbox.state().waiting:
        mailbox.require_working()


def drain(mailbox: Mailbox, path: str, goes_on: Callable[[], bool] | None = None) -> int:
    """Takes what waits now, or with `goes_on` all that comes until that is false. Gives the number
    of frames that were added."""
    if not mailbox.state().locked:
        raise InputError("the isolated signer has no key yet; run `k1core provision`")
    log, added = None, 0
    with contextlib.ExitStack() as stack:
        for message in _messages(mailbox, goes_on):
            if not log:
                _require_start(path, message)
                log = stack.enter_context(resuming.opened(path, None, message.header))
            before = log.extent.frames
            _store(log, message)
            new = message.frames[: log.extent.frames - before]
            added += sum(not Gap.of(frame, log.header) for frame in new)
    return added
