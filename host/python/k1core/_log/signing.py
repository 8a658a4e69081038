"""`k1core log sign`: starts or resumes a log, and feeds it from a folder or a stream."""

import contextlib
import os
import secrets
import sqlite3
import stat
import time
from collections.abc import Iterator
from typing import NoReturn

import click

from .._core import Key
from .._errors import InputError
from .._files import reporting
from .._libcrypto import PublicKey
from .batcher import Batcher, Policy
from .findings import Kind, counted, shown
from .journal import Journal
from .progress import Progress
from .records import ID_BYTES, MAX_NAME_BYTES, Header, is_name, line_of
from .scratch import scratch
from .seals import Extent, check_seals
from .sources import Stream, hash_file, natural_order, walk
from .stored import StoredLog


def _kind_of_frames(frame_size: int) -> str:
    return f"a stream with --frame-size {frame_size}" if frame_size else "a folder"


def _resume(
    journal: Journal, database: sqlite3.Connection, fresh: Header
) -> tuple[StoredLog, Extent]:
    """Signing on would vouch for all that is there, so it must be sound."""

    def refuse(kind: Kind, text: str) -> NoReturn:
        raise InputError(f"{journal.path} cannot be resumed, and is left as it is. {kind}: {text}")

    with reporting("read", journal.path), journal.reader() as file:
        file.seek(0)
        log = StoredLog(file, journal.path, database, refuse)
    if log.header.public_key != fresh.public_key:
        raise InputError(f"{journal.path} was signed with another key; name another log")
    if log.header.frame_size != fresh.frame_size:
        raise InputError(f"{journal.path} is the log of {_kind_of_frames(log.header.frame_size)}")
    extent = check_seals(log, PublicKey(fresh.public_key), refuse)
    database.execute("DELETE FROM frames WHERE number >= ?", (extent.frames,))
    journal.keep(log.sealed_bytes)
    return log, extent


@contextlib.contextmanager
def _opened(
    path: str, key: Key, frame_size: int, policy: Policy
) -> Iterator[tuple[Batcher, StoredLog, os.stat_result]]:
    fresh = Header(secrets.token_bytes(ID_BYTES), frame_size, key.public_key)
    with contextlib.closing(Journal(path)) as journal, scratch() as database:
        if not journal.status.st_size:
            journal.append(line_of(fresh))
        log, extent = _resume(journal, database, fresh)
        if extent.frames:
            frames = counted(extent.frames, "signed frame", "signed frames")
            click.echo(f"k1core: {path} has {frames} already", err=True)
        yield Batcher(journal, key, log.header, extent, policy), log, journal.status


def _list_new_frames(log: StoredLog, folder: str, log_file: os.stat_result) -> int:
    """Fills the table `new`, and gives its length. Nothing is signed if any entry is unfit."""
    log.database.execute(
        "CREATE TABLE new (place, name, PRIMARY KEY (place, name)) WITHOUT ROWID",
    )
    count = 0
    with Progress("files listed") as progress:
        for name, is_file in walk(folder, without=log_file):
            if not is_file:
                raise InputError(f"{shown(name)} in {folder} is not a file, so it is no frame")
            if not is_name(name):
                raise InputError(
                    f"the name {shown(name)} is not UTF-8 of at most {MAX_NAME_BYTES} bytes"
                )
            if not any(log.named(name)):
                log.database.execute("INSERT INTO new VALUES (?, ?)", (natural_order(name), name))
                count += 1
            progress.advance()
    return count


def sign_folder(path: str, key: Key, folder: str, policy: Policy) -> Extent:
    with _opened(path, key, 0, policy) as (batcher, log, log_file):
        count = _list_new_frames(log, folder, log_file)
        with batcher.running(), Progress("frames signed", count) as progress:
            for (name,) in log.database.execute("SELECT name FROM new ORDER BY place, name"):
                batcher.tick()
                sha256, time_us = hash_file(folder, name, batcher.tick)
                batcher.add(name, time_us, sha256)
                progress.advance()
        return batcher.extent


def _skip_signed(log: StoredLog, frames: Iterator[bytes], source: str) -> None:
    with Progress("signed frames passed over") as progress:
        for signed in log.frames():
            if next(frames, None) != signed.sha256:
                raise InputError(
                    f"frame {signed.number} of {source} is not the one in the log; "
                    "if the input has only new frames, give --no-replay"
                )
            progress.advance()


def sign_stream(
    path: str, key: Key, stream: Stream, frame_size: int, policy: Policy, replay: bool | None
) -> Extent:
    """With `replay`, the stream starts from the log's first frame; by default, a file does."""
    with (
        _opened(path, key, frame_size, policy) as (batcher, log, _),
        batcher.running(),
    ):
        frames = stream.frames(frame_size, batcher.tick)
        if stat.S_ISREG(stream.status.st_mode) if replay is None else replay:
            _skip_signed(log, frames, stream.name)
        with Progress("frames signed") as progress:
            for sha256 in frames:
                batcher.add(str(batcher.next_number), time.time_ns() // 1000, sha256)
                progress.advance()
        if stream.leftover:
            raise InputError(
                f"{stream.name} ends {counted(stream.leftover, 'byte', 'bytes')} into frame "
                f"{batcher.next_number}; check --frame-size. "
                "The whole frames are signed, and no closing record is added"
            )
    return batcher.extent
