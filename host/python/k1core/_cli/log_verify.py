"""The command `k1core log verify`, and how it words a verdict."""

import json
import tempfile
from typing import Any

import click

from .. import _files
from .._log import heads, verifying
from .._log.findings import Kind, counted, span
from .._log.verifying import Outcome
from .loading import log_public_key
from .log_sign import FRAME_SIZE
from .shared import Exit, blaming, device_option, public_key_option, say


def _verdict(outcome: Outcome) -> str:
    """For a whole log that is closed and not rotating, only the two counts."""
    coverage, first, last = outcome.coverage, outcome.coverage.first, outcome.coverage.last
    clauses = [counted(coverage.frames, "frame")]
    if not (first and first.number):
        clauses[0] += f" in {counted(outcome.extent.batches, 'batch')}"
    if first and last and outcome.header and (outcome.header.rotating or not outcome.extent.closed):
        frames = span("frame", first.number, last.number + 1)
        clauses.append(f"{frames}, from {first.time} to {last.time}")
    if first and first.number:
        clauses.append(f"deleted, and not vouched for: {span('frame', 0, first.number)}")
    if coverage.older_files:
        files = counted(coverage.older_files, "file")
        clauses.append(f"older than that, and not vouched for: {files}")
    if coverage.replaced:
        frames = counted(coverage.replaced, "frame")
        clauses.append(f"replaced by later ones of the same name: {frames}")
    if coverage.dropped:
        frames = counted(coverage.dropped, "frame")
        clauses.append(f"dropped by the signer, and not vouched for: {frames}")
    if coverage.mailbox_full:
        clauses.append(f"its mailbox was full {counted(coverage.mailbox_full, 'time')}")
    if not outcome.extent.closed:
        clauses.append("the log is open, so later frames may be missing")
    if coverage.is_ahead:
        clauses.append("newer data is not signed yet")
    return "; ".join(clauses)


def _facts(outcome: Outcome, *, valid: bool) -> dict[str, Any]:
    header, coverage, head = outcome.header, outcome.coverage, heads.head_of(outcome.extent)
    ends = {"first": coverage.first, "last": coverage.last}
    return {
        "valid": valid,
        "format": header and header.version,
        "id": header and header.id.hex(),
        "frames": coverage.frames,
        "batches": outcome.extent.batches,
        **{end: frame and frame.to_json() for end, frame in ends.items()},
        "closed": outcome.extent.closed,
        "head": head and str(head),
        "replaced": coverage.replaced,
        "dropped": coverage.dropped,
        "mailbox_full": coverage.mailbox_full,
        "older_files": coverage.older_files,
        "unsigned_newer_data": coverage.is_ahead,
    }


def _verify_as_json(request: verifying.Request) -> bool:
    """There may be a finding for every frame, so they wait in a file. A failure prints nothing."""
    with _files.reporting("write", "temporary files"), tempfile.TemporaryFile() as findings:

        def report(kind: Kind, text: str) -> None:
            separator = "," if findings.tell() else ""
            findings.write(f"{separator}\n{json.dumps({'kind': kind, 'text': text})}".encode())

        outcome = verifying.verify(request, report)
        valid = not findings.tell()
        opening = json.dumps(_facts(outcome, valid=valid) | {"findings": []}).removesuffix("]}")
        _files.write_output(_files.STANDARD_STREAM, opening.encode())
        findings.seek(0)
        while chunk := findings.read(_files.CHUNK_BYTES):
            _files.write_output(_files.STANDARD_STREAM, chunk)
    say("]}")
    return valid


def _verify_as_text(request: verifying.Request) -> bool:
    findings = 0

    def report(kind: Kind, text: str) -> None:
        nonlocal findings
        findings += 1
        say(f"{kind}: {text}")

    outcome = verifying.verify(request, report)
    if findings:
        say(f"not valid: {counted(findings, 'finding')}")
    else:
        say(f"valid: {_verdict(outcome)}{'; no frame was compared' * (request.source is None)}")
    return not findings


@click.command()
@public_key_option
@click.option(
    "--frame-size", type=FRAME_SIZE, metavar="BYTES", help="Require this of the log, which has it."
)
@click.option(
    "--since", metavar="HEAD", help="Require the log to lead to this line, or file, of `log head`."
)
@click.option("--open", "is_open", is_flag=True, help="Accept a log that is still being signed.")
@click.option("--no-frames", is_flag=True, help="Check the log alone, without a SOURCE.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.argument("log_file", metavar="LOG")
@click.argument("source", required=False)
@device_option
def verify(
    pub: str,
    frame_size: int | None,
    since: str | None,
    is_open: bool,
    no_frames: bool,
    as_json: bool,
    log_file: str,
    source: str | None,
) -> None:
    """Check LOG against the folder or the recorded stream SOURCE (- for standard input).

    Each fault gets a line. No device is used.
    """
    if no_frames == (source is not None):
        raise click.UsageError("give either SOURCE or --no-frames")
    _files.require_separate_from_stdin(source or "", pub, log_file, *filter(None, [since]))
    head = None if since is None else heads.parse_head(since)
    point = log_public_key(pub)
    request = verifying.Request(log_file, source, point, frame_size, head, is_open)
    with blaming(pub):
        valid = (_verify_as_json if as_json else _verify_as_text)(request)
    if not valid:
        raise click.exceptions.Exit(Exit.NOT_VALID)
