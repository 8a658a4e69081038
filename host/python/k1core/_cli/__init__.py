"""The `k1core` command."""

import json
import math
import os
import secrets
import shlex
from pathlib import Path

import click

from .. import __version__, _bench, _bench_report, _files, _keyfiles, _provider
from .._abi import NUMBER_BYTES
from .._deploy import loaders, steps
from .._errors import BadKeyError, DeviceError, InputError
from .._files import STANDARD_STREAM
from .._log.records import is_seal_of_format_1
from .._machine import chosen_device
from .._secrets import wiping
from .log import log
from .outermost import Commands
from .shared import (
    Exit,
    blaming,
    checked_option,
    device_option,
    fail,
    force_option,
    given,
    key_files,
    key_options,
    loaded_key,
    open_core,
    output_options,
    public_key_option,
    require_expendable,
    say,
)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="k1core", message="%(prog)s %(version)s")
@device_option
def main() -> None:
    """secp256k1 ECDSA and ECDH on the k1core accelerator.

    Exit status: 0 good, 1 not valid, 2 bad usage or input, 3 device fault, 4 anything else.
    """


@main.command()
@click.option("-o", "--output", required=True, metavar="KEY", help="The file to create.")
@force_option
@device_option
def keygen(output: str) -> None:
    """Make a private key.

    It is written as PKCS#8 PEM with mode 0600, and over an existing file only with --force.
    """
    if output == STANDARD_STREAM:
        raise InputError("a private key is written only to a file, not to standard output")
    with open_core() as core, wiping(bytearray(secrets.token_bytes(NUMBER_BYTES))) as secret:
        try:
            key = core.load_key(secret, may_sign=False, may_exchange=False)
        except BadKeyError:  # One draw in 2^128 is out of range, so the draw is not to blame.
            raise DeviceError("the core refused a random key") from None
        pem = _keyfiles.private_key_pem(secret, key.public_key)
    if given("force") and Path(output).is_file():
        _files.write_output(output, pem, secret=True)
    else:
        _files.create_secret(output, pem)


@main.command()
@key_options
@output_options("PUB", "Write here instead of to standard output.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["pem", "der", "hex"], case_sensitive=False),
    default="pem",
    show_default=True,
    help="SubjectPublicKeyInfo as OpenSSL reads it, or the 65-byte point in hex.",
)
@device_option
def pubkey(key_file: str, output: str, form: str) -> None:
    """Derive the public key of a private key."""
    require_expendable(output, *key_files(key_file))
    with loaded_key(key_file) as key:
        point = key.public_key
    if form == "hex":
        encoded = f"{point.hex()}\n".encode()
    else:
        encoded = _keyfiles.public_key_info(point, as_pem=form == "pem")
    _files.write_output(output, encoded)


@main.command()
@key_options
@output_options("SIG", "Write here instead of to standard output.")
@checked_option
@click.argument("file")
@device_option
def sign(key_file: str, output: str, checked: bool, file: str) -> None:
    """Sign the SHA-256 of FILE (- for standard input).

    The signature is DER, as from `openssl dgst -sign`. A terminal gets it in hex.
    """
    require_expendable(output, *key_files(key_file), file)
    _files.require_separate_from_stdin(file, *key_files(key_file))
    with loaded_key(key_file, may_sign=True, checked=checked) as key:
        digest, start = _files.sha256_and_start(file)
        if is_seal_of_format_1(start):
            raise InputError(f"the signature of {file} would forge a seal of a log of format 1")
        der = key.sign(digest).to_der()
    if output == STANDARD_STREAM and os.isatty(1):
        say(der.hex())
    else:
        _files.write_output(output, der)


@main.command()
@public_key_option
@click.option("--signature", required=True, metavar="SIG", help="Signature file: DER, or its hex.")
@click.option("--strict", is_flag=True, help="Also require a low S.")
@click.argument("file")
@device_option
def verify(pub: str, signature: str, strict: bool, file: str) -> None:
    """Check a signature of FILE (- for standard input)."""
    _files.require_separate_from_stdin(file, pub, signature)
    point = _keyfiles.read_public_key(pub)
    encoded = _files.read_small(signature)
    with open_core() as core:
        digest = _files.sha256_of(file)
        try:
            parsed = _keyfiles.parse_signature(encoded)
        except InputError as error:  # Damage to a signature has one status, wherever it falls.
            say("not valid")
            fail(Exit.NOT_VALID, f"{signature}: {error}")
        with blaming(pub):
            valid = core.verify(point, digest, parsed, strict=strict)
    say("valid" if valid else "not valid")
    if not valid:
        raise click.exceptions.Exit(Exit.NOT_VALID)


@main.command()
@key_options
@click.option("--peer", required=True, metavar="PUB", help="The other side's public key file.")
@output_options("SECRET", "Write the 32 raw bytes to this file, with mode 0600.")
@device_option
def ecdh(key_file: str, peer: str, output: str) -> None:
    """Print a shared secret in hex.

    It is the x coordinate of the shared point, as from `openssl pkeyutl -derive`.
    """
    require_expendable(output, *key_files(key_file), peer, raw_key_is_output=True)
    point = _keyfiles.read_public_key(peer)
    with loaded_key(key_file, may_exchange=True) as key, blaming(peer):
        shared = key.exchange(point)
    if output == STANDARD_STREAM:
        say(shared.hex())
    else:
        _files.write_output(output, shared, secret=True)


@main.command()
@device_option
def selftest() -> None:
    """Run every operation on known answers."""
    with open_core() as core:
        core.self_test()
    say("self test passed")


@main.command()
@device_option
def info() -> None:
    """Describe the device."""
    with open_core() as core:
        found = core.info()
    say(f"device: {found.device}")
    say(f"interface version: {found.version[0]}.{found.version[1]}")
    say(f"key slots: {found.slots}")
    say(f"free slots: {found.free_slots}")


@main.command()
@click.option(
    "--seconds",
    type=click.FloatRange(min=0),
    default=_bench.SECONDS,
    show_default=True,
    help="How long to repeat each operation.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@click.option("-o", "--output", metavar="FILE", help="Also save the JSON here.")
@force_option
@device_option
def bench(seconds: float, as_json: bool, output: str | None) -> None:
    """Measure cycles per operation and operations a second, and compare them with the ARM's."""
    if not math.isfinite(seconds):
        raise InputError("--seconds must be a finite number")
    require_expendable(output or STANDARD_STREAM)
    with open_core() as core:
        found = _bench_report.report(core, seconds)
    text = json.dumps(found, indent=2)
    if as_json or output == STANDARD_STREAM:
        say(text)
    else:
        say("\n".join(_bench_report.table(found)))
        click.echo("\n".join(_bench_report.notes(found)), err=True)
    if output is not None and output != STANDARD_STREAM:
        _files.write_output(output, f"{text}\n".encode())


@main.command()
@click.argument("manifest", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Make the checks, print the plan, change nothing.")
@click.option(
    "--loader",
    type=click.Choice(list(loaders.LOADERS)),
    help="How to load the design.  [default: the first of these that the board has]",
)
def deploy(manifest: Path, dry_run: bool, loader: str | None) -> None:
    """Load the design that MANIFEST describes into this board's FPGA, and test it."""
    steps.deploy(manifest, loader, dry_run=dry_run, say=say)


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
@device_option
def provider(folder: Path) -> None:
    """Install the OpenSSL 3 provider in FOLDER, and print the line that has OpenSSL use it."""
    configuration = _provider.install(folder, chosen_device(given("device")))
    line = f"export OPENSSL_CONF={shlex.quote(str(configuration))}\n"
    _files.write_output(STANDARD_STREAM, os.fsencode(line))


main.add_command(log)
