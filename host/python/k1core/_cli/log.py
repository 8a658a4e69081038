"""The `k1core log` commands."""

import contextlib
import math
import os
from datetime import datetime, timedelta, timezone
from pathlib import Path

import click

from .. import _files, _keyfiles
from .._errors import InputError
from .._files import STANDARD_STREAM
from .._log import proofs, signing, verifying
from .._log.batcher import Policy
from .._log.findings import Kind, counted, label
from .._log.records import MAX_BATCH_FRAMES, MAX_NUMBER
from .._log.seals import Extent
from .._log.sources import Stream
from .shared import (
    Exit,
    blaming,
    checked_option,
    device_option,
    fail,
    key_files,
    key_options,
    loaded_key,
    output_options,
    public_key_option,
    require_expendable,
    say,
)

_FRAME_SIZE = click.IntRange(1, MAX_NUMBER)
_EPOCH = datetime.fromtimestamp(0, timezone.utc)


def _summary(extent: Extent) -> str:
    frames = counted(extent.frames, "frame", "frames")
    return f"{frames} in {counted(extent.batches, 'batch', 'batches')}"


def _require_folder(source: str, key_file: str) -> None:
    if source == STANDARD_STREAM or not Path(source).is_dir():
        with _files.reporting("read", source):
            if source != STANDARD_STREAM:
                Path(source).stat()
        raise InputError("name a folder of frames, or give --frame-size for a stream of them")
    if Path(os.path.realpath(key_file)).is_relative_to(os.path.realpath(source)):
        raise InputError(f"the private key is inside {source}, and would be signed as a frame")


@click.group()
@device_option
def log() -> None:
    """Sign frames of sensor or camera data in batches, and check them."""


@log.command()
@key_options
@click.option("-o", "--output", required=True, metavar="LOG", help="The log to start or resume.")
@click.option(
    "--frame-size", type=_FRAME_SIZE, metavar="BYTES", help="SOURCE is a stream of such frames."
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
    frame_size: int | None,
    batch_frames: int,
    batch_age: float,
    append: bool,
    replay: bool | None,
    checked: bool,
    source: str,
) -> None:
    """Sign the files of the folder SOURCE, or with --frame-size a stream (by default, stdin).

    After an interruption, the same command resumes the log.
    """
    if math.isnan(batch_age):
        raise InputError("--batch-age must be a number")
    if output == STANDARD_STREAM:
        raise InputError("a log is written only to a file, where it can be made durable")
    policy = Policy(batch_frames, batch_age, append)
    _files.require_harmless(output, *key_files(key_file), source)
    if frame_size is None:
        _require_folder(source, key_file)
        with loaded_key(key_file, may_sign=True, checked=checked) as key:
            extent = signing.sign_folder(output, key, source, policy)
    else:
        if source != STANDARD_STREAM and Path(source).is_dir():
            raise InputError(f"{source} is a folder, and --frame-size is for a stream")
        _files.require_separate_from_stdin(source, *key_files(key_file))
        with (
            contextlib.closing(Stream(source)) as stream,
            loaded_key(key_file, may_sign=True, checked=checked) as key,
        ):
            extent = signing.sign_stream(output, key, stream, frame_size, policy, replay)
    say(f"signed: {_summary(extent)}")


@log.command()
@public_key_option
@click.option(
    "--frame-size", type=_FRAME_SIZE, metavar="BYTES", help="Require this of the log, which has it."
)
@click.argument("log_file", metavar="LOG")
@click.argument("source")
@device_option
def verify(pub: str, frame_size: int | None, log_file: str, source: str) -> None:
    """Check LOG against the folder or the recorded stream SOURCE (- for standard input).

    Each fault gets a line. No device is used.
    """
    findings = 0

    def report(kind: Kind, text: str) -> None:
        nonlocal findings
        findings += 1
        say(f"{kind}: {text}")

    _files.require_separate_from_stdin(source, pub, log_file)
    point = _keyfiles.read_public_key(pub)
    with blaming(pub):
        extent = verifying.verify(log_file, point, source, frame_size, report)
    if findings:
        say(f"not valid: {counted(findings, 'finding', 'findings')}")
        raise click.exceptions.Exit(Exit.NOT_VALID)
    say(f"valid: {_summary(extent)}")


@log.command()
@output_options("PROOF", "Write here instead of to standard output.")
@click.argument("log_file", metavar="LOG")
@click.argument("name")
@device_option
def prove(output: str, log_file: str, name: str) -> None:
    """Give the proof of the frame NAME, which `log check` takes without the log.

    A stream's frames are named by their numbers, from 0.
    """
    require_expendable(output, log_file)
    try:
        with blaming(log_file):
            proof = proofs.prove(log_file, name)
    except proofs.NotProvableError as error:
        fail(Exit.NOT_VALID, f"{log_file} does not prove that frame. {error}")
    _files.write_output(output, proof.to_text())


@log.command()
@public_key_option
@click.argument("proof_file", metavar="PROOF")
@click.argument("file")
@device_option
def check(pub: str, proof_file: str, file: str) -> None:
    """Check that FILE (- for standard input) is the frame of PROOF. No device is used."""
    _files.require_separate_from_stdin(file, pub, proof_file)
    point, proof = _keyfiles.read_public_key(pub), proofs.read_proof(proof_file)
    with blaming(pub):
        objection = proof.objection(point, _files.sha256_of(file))
    if objection:
        say(f"not valid: {objection}")
        raise click.exceptions.Exit(Exit.NOT_VALID)
    time = _EPOCH + timedelta(microseconds=proof.frame.time_us)
    say(f"valid: {label(proof.frame)} of log {proof.header.id.hex()}, at {time.isoformat()}")
