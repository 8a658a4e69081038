"""The command `k1core log sign`."""

import contextlib
import math
import os
import re
import secrets
from pathlib import Path

import click

from .. import _files
from .._errors import InputError
from .._files import STANDARD_STREAM
from .._log import records, resuming
from .._log.batcher import Batcher, Policy
from .._log.findings import counted, notify
from .._log.following import follow
from .._log.records import DELIMITED, FILES, FIXED, MAX_BATCH_FRAMES, MAX_FRAME_BYTES, MAX_NUMBER
from .._log.sign_folder import sign_folder
from .._log.sign_stream import sign_stream
from .._log.streams import Stream
from .loading import log_key
from .shared import checked_option, device_option, key_files, key_options, say

FRAME_SIZE = click.IntRange(1, MAX_NUMBER)
_SIZE = re.compile(r"([1-9]\d{0,14}) ?(?:([KMGT])i?)?B?", re.IGNORECASE)


def _parse_size(text: str) -> int:
    if not (match := _SIZE.fullmatch(text)):
        raise click.BadParameter("give a whole number of bytes, or one with K, M, G or T")
    return int(match[1]) << 10 * " KMGT".index((match[2] or " ").upper())


def _require_folder(source: str, key_file: str) -> None:
    if source == STANDARD_STREAM or not Path(source).is_dir():
        with _files.reporting("read", source):
            if source != STANDARD_STREAM:
                Path(source).stat()
        raise InputError("name a folder of frames, or give --frame-size or --frames for a stream")
    for secret in key_files(key_file):
        if Path(os.path.realpath(secret)).is_relative_to(os.path.realpath(source)):
            what = "the private key" if secret == key_file else "the passphrase's file"
            raise InputError(f"{what} is inside {source}, and would be signed as a frame")


def _require_recordable(record: str, output: str, frame_size: int | None, *inputs: str) -> None:
    if record == STANDARD_STREAM or os.path.realpath(record) == os.path.realpath(output):
        raise InputError("a recording needs a file of its own")
    if (frame_size or 0) > MAX_FRAME_BYTES:
        raise InputError(f"a frame that is recorded has at most {MAX_FRAME_BYTES >> 20} MiB")
    _files.require_harmless(record, output, *inputs)


@click.command()
@key_options
@click.option("-o", "--output", required=True, metavar="LOG", help="The log to start or resume.")
@click.option("--follow", "following", is_flag=True, help="Watch the folder until a signal comes.")
@click.option(
    "--frame-size", type=FRAME_SIZE, metavar="BYTES", help="SOURCE is a stream of such frames."
)
@click.option(
    "--frames",
    "framing",
    type=click.Choice(DELIMITED),
    help="SOURCE is a stream of JPEG images, of lines, or of frames that follow a length of four "
    "bytes, big-endian.",
)
@click.option("--record", metavar="FILE", help="Append the stream's frames to this file.")
@click.option(
    "--rotate",
    metavar="SIZE",
    type=_parse_size,
    help="Start a new segment when the log or the recording has this size, such as 100M.",
)
@click.option(
    "--batch-frames",
    type=click.IntRange(1, MAX_BATCH_FRAMES),
    default=256,
    show_default=True,
    metavar="COUNT",
    help="Close a batch when it has this many frames.",
)
@click.option(
    "--batch-age",
    type=click.FloatRange(min=0),
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="Close a batch when its first frame has waited this long.",
)
@click.option("--append", is_flag=True, help="Go on with a log that has its closing record.")
@click.option(
    "--replay/--no-replay",
    default=None,
    help="Whether a resumed stream starts again from its first frame. By default a file does, and "
    "a pipe does not.",
)
@checked_option
@click.argument("source", default=STANDARD_STREAM)
@device_option
def sign(
    key_file: str,
    output: str,
    following: bool,
    frame_size: int | None,
    framing: str | None,
    record: str | None,
    rotate: int | None,
    batch_frames: int,
    batch_age: float,
    append: bool,
    replay: bool | None,
    checked: bool,
    source: str,
) -> None:
    """Sign the files of the folder SOURCE, or the frames of a stream (by default, stdin).

    After an interruption, the same command resumes the log.
    """
    if math.isnan(batch_age):
        raise InputError("--batch-age must be a number")
    if output == STANDARD_STREAM:
        raise InputError("a log is written only to a file, where it can be made durable")
    if frame_size and framing:
        raise InputError("give either --frame-size or --frames")
    framing = framing or (FIXED if frame_size else FILES)
    inputs = *key_files(key_file), source
    _files.require_harmless(output, *inputs)
    if framing == FILES:
        _require_folder(source, key_file)
        if record is not None:
            raise InputError("--record is for a stream; a folder's frames are files already")
    elif following or (source != STANDARD_STREAM and Path(source).is_dir()):
        subject = "--follow is for" if following else f"{source} is"
        raise InputError(f"{subject} a folder, and --frame-size and --frames are for a stream")
    else:
        _files.require_separate_from_stdin(source, *key_files(key_file))
    if record is not None:
        _require_recordable(record, output, frame_size, *inputs)

    with contextlib.ExitStack() as stack:
        stream = framing != FILES and stack.enter_context(contextlib.closing(Stream(source)))
        key = stack.enter_context(log_key(key_file, checked=checked))
        identity, rotating = secrets.token_bytes(records.ID_BYTES), rotate is not None
        fresh = records.Header(
            records.VERSION, identity, framing, frame_size or 0, key.public_key, rotating
        )
        log = stack.enter_context(resuming.opened(output, record, fresh))
        if log.extent.frames:
            notify(f"{output} has {counted(log.extent.frames, 'signed frame')} already")
        batcher = Batcher(log, key, Policy(batch_frames, batch_age, append or following, rotate))
        if stream:
            sign_stream(batcher, stream, replay)
        else:
            (follow if following else sign_folder)(batcher, source)
    if log.header.segment:
        parts = counted(log.header.segment + 1, "segment")
    else:
        parts = counted(log.extent.batches, "batch")
    say(f"signed: {counted(log.extent.frames, 'frame')} in {parts}")
