"""The commands for the isolated signer: `k1core provision` and `k1core log drain`."""

import contextlib
import math
import secrets
import signal
from collections.abc import Iterator
from pathlib import Path

import click

from .. import _abi, _catalogue, _files, _isolated, _keyfiles
from .._curves import SECP256K1
from .._errors import BadKeyError, InputError
from .._files import STANDARD_STREAM
from .._handles import Handle
from .._isolated import Batching
from .._log import draining
from .._log.batcher import ENDINGS
from .._log.findings import counted
from .._log.records import MAX_NUMBER
from .._secrets import SecretOfFile, wiping
from . import loading
from .shared import (
    blaming,
    device_option,
    given,
    key_files,
    optional_key_options,
    output_options,
    require_expendable,
    say,
)


@contextlib.contextmanager
def _secret(key_file: str | None) -> Iterator[bytearray]:
    if key_file is None:
        with wiping(bytearray(secrets.token_bytes(_abi.NUMBER_BYTES))) as fresh:
            yield fresh
        return
    with loading.private_key(key_file, SecretOfFile) as secret, blaming(key_file):
        if _catalogue.find(secret.curve) is not SECP256K1 or isinstance(secret, Handle):
            raise BadKeyError(f"the isolated signer takes a plain key on {SECP256K1.name}")
        yield secret


def _write_public_key(output: str, point: bytes) -> None:
    """An earlier one may be all that is left to verify an earlier log with."""
    pem = _keyfiles.encoded_public_key(point, SECP256K1, "pem", compressed=False)
    is_there = output != STANDARD_STREAM and Path(output).is_file()
    if is_there and not given("force") and _files.start_of(output, len(pem) + 1) not in (b"", pem):
        raise InputError(f"{output} holds something else; name another file, or give --force")
    _files.write_output(output, pem)


@click.command()
@optional_key_options("The key to sign with.  [default: a new one, which is stored nowhere]")
@output_options("PUB", "Write the public key here instead of to standard output.")
@click.option(
    "--batch-frames",
    type=click.IntRange(1, _abi.ISOLATED_MAX_BATCH_FRAMES),
    default=Batching.frames,
    show_default=True,
    metavar="COUNT",
    help="Close a batch when it has this many frames.",
)
@click.option(
    "--batch-age",
    type=click.FloatRange(0, _abi.ISOLATED_MAX_BATCH_AGE_US / 1e6),
    default=Batching.seconds,
    show_default=True,
    metavar="SECONDS",
    help="Close a batch when its first frame has waited this long.",
)
@click.option(
    "--rotate-frames",
    type=click.IntRange(1, MAX_NUMBER),
    metavar="COUNT",
    help="Start a new segment of the log when one has this many frames.",
)
@device_option
def provision(
    key_file: str | None,
    output: str,
    batch_frames: int,
    batch_age: float,
    rotate_frames: int | None,
) -> None:
    """Give the isolated signer its key, a seed and the time, and lock it.

    That is possible once after each `k1core deploy`.
    """
    if math.isnan(batch_age):
        raise InputError("--batch-age must be a number")
    require_expendable(output, *(key_files(key_file) if key_file else []))
    with _isolated.opened(given("device")) as mailbox, _secret(key_file) as secret:
        # A public key that cannot be written must not cost the one chance to provision.
        _write_public_key(output, mailbox.require_provisionable(secret))
        mailbox.provision(secret, Batching(batch_frames, batch_age, rotate_frames or 0))


@click.command()
@click.option("-o", "--output", required=True, metavar="LOG", help="The log to start or resume.")
@click.option("--follow", "following", is_flag=True, help="Go on until a signal comes.")
@device_option
def drain(output: str, following: bool) -> None:
    """Move the isolated signer's records from its mailbox into a log.

    After an interruption, the same command resumes the log.
    """
    if output == STANDARD_STREAM:
        raise InputError("a log is written only to a file, where it can be made durable")
    signals: list[int] = []
    for ending in ENDINGS if following else ():
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: signals.append(number))
    with _isolated.opened(given("device")) as mailbox:
        added = draining.drain(mailbox, output, (lambda: not signals) if following else None)
    say(f"drained: {counted(added, 'frame')}")
