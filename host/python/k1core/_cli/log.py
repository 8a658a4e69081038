"""The `k1core log` commands."""

import itertools
import os

import click

from .. import _files
from .._errors import InputError
from .._files import STANDARD_STREAM
from .._log import heads, proofs, segments, showing
from .._log.findings import NotValidError, label, shown
from .._log.folders import decoded
from .._log.showing import Bound
from .isolated import drain
from .loading import log_public_key
from .log_sign import sign
from .log_verify import verify
from .shared import (
    Exit,
    blaming,
    device_option,
    fail,
    output_options,
    public_key_option,
    require_expendable,
    say,
)

_LINES_AT_ONCE = 256


@click.group()
@device_option
def log() -> None:
    """Sign frames of sensor or camera data in batches, and check them."""


log.add_command(sign)
log.add_command(drain)
log.add_command(verify)


@log.command()
@click.argument("log_file", metavar="LOG")
@device_option
def head(log_file: str) -> None:
    """Print a short checkpoint of LOG, to keep elsewhere for `log verify --since`."""
    say(str(heads.latest_head(log_file)))


@log.command()
@click.option("--from", "start", metavar="WHEN", help="The first frame's number, or a time.")
@click.option("--to", "end", metavar="WHEN", help="The last frame's number, or a time.")
@click.option("--frame", type=click.IntRange(0), metavar="NUMBER", help="Only this frame.")
@click.option(
    "--extract",
    "source",
    metavar="SOURCE",
    help="Instead of a list, give the first such frame's content, from this recording or folder.",
)
@output_options("FILE", "Write that content here instead of to standard output.")
@click.argument("log_file", metavar="LOG")
@device_option
def show(
    start: str | None,
    end: str | None,
    frame: int | None,
    source: str | None,
    output: str,
    log_file: str,
) -> None:
    """List the frames of LOG: number, time, SHA-256 and name. No signature is checked.

    A time is written as 2030-01-31T18:00:00, and is in UTC unless it has an offset.
    """
    if frame is not None:
        if start or end:
            raise InputError("give either --frame, or --from and --to")
        start = end = str(frame)
    bounds = (None if text is None else Bound.parse(text) for text in (start, end))
    frames = showing.listed(log_file, *bounds)
    if source is None:
        if output != STANDARD_STREAM:
            raise InputError("-o is for --extract")
        lines = (f"{x.number}\t{x.time}\t{x.sha256.hex()}\t{shown(x.name)}" for x in frames)
        while some := list(itertools.islice(lines, _LINES_AT_ONCE)):
            say("\n".join(some))
        return
    require_expendable(output, *segments.files(log_file), *segments.files(source))
    if not (found := next(frames, None)):
        raise InputError(f"{log_file} has no such frame")
    try:
        _files.write_output(output, showing.content_of(log_file, source, found))
    except NotValidError as error:
        fail(Exit.NOT_VALID, error)


@log.command()
@output_options("PROOF", "Write here instead of to standard output.")
@click.argument("log_file", metavar="LOG")
@click.argument("name")
@device_option
def prove(output: str, log_file: str, name: str) -> None:
    """Give the proof of the frame NAME, which `log check` takes without the log.

    NAME may also be a frame's number, from 0. Of several frames with one name, the latest counts.
    """
    require_expendable(output, *segments.files(log_file))
    try:
        with blaming(log_file):
            proof = proofs.prove(log_file, decoded(os.fsencode(name)))
    except NotValidError as error:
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
    point, proof = log_public_key(pub), proofs.read_proof(proof_file)
    with blaming(pub):
        objection = proof.objection(point, _files.sha256_of(file))
    if objection:
        say(f"not valid: {objection}")
        raise click.exceptions.Exit(Exit.NOT_VALID)
    say(f"valid: {label(proof.frame)} of log {proof.header.id.hex()}, at {proof.frame.time}")
