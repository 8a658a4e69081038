"""The `k1core` command."""

import contextlib
import enum
import json
import math
import os
import secrets
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click
from cryptography.hazmat.primitives.serialization import Encoding

from . import __version__, _bench, _bench_report, _core, _deploy, _files, _keyfiles
from ._driver import NUMBER_BYTES
from ._errors import BadKeyError, DeviceError, Error, InputError, UnsupportedError
from ._files import STANDARD_STREAM
from ._secrets import wiping

_Command = TypeVar("_Command", bound=Callable[..., None])

_DEVICE = "k1core.device"


class _Exit(enum.IntEnum):
    NOT_VALID = 1
    BAD_INPUT = 2
    DEVICE_FAULT = 3
    INTERRUPTED = 130  # As shells report SIGINT. Click's choice, 1, would mean "not valid".


def _fail(status: _Exit, message: object) -> NoReturn:
    click.echo(f"k1core: {message}", err=True)
    raise click.exceptions.Exit(status)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            _fail(_Exit.BAD_INPUT, error)
        except Error as error:
            _fail(_Exit.DEVICE_FAULT, error)
        except KeyboardInterrupt:
            _fail(_Exit.INTERRUPTED, "interrupted")


def _remember_device(context: click.Context, _: click.Parameter, device: str | None) -> None:
    if device is not None:
        context.meta[_DEVICE] = device


def _device_option(command: _Command) -> _Command:
    """Allowed both before and after the subcommand's name."""
    return click.option(
        "--device",
        metavar="DEVICE",
        expose_value=False,
        callback=_remember_device,
        help="The core to use.  [default: $K1CORE_DEVICE, or sim]",
    )(command)


_key_option = click.option(
    "--key", "key_file", required=True, metavar="KEY", help="Private key file: PEM, DER or hex."
)


def _output_option(metavar: str, text: str) -> Callable[[_Command], _Command]:
    return click.option("-o", "--output", metavar=metavar, default=STANDARD_STREAM, help=text)


def _open_core() -> _core.Core:
    return _core.open(click.get_current_context().meta.get(_DEVICE))


def _say(line: str) -> None:
    _files.write_output(STANDARD_STREAM, os.fsencode(line + "\n"))


@contextlib.contextmanager
def _blaming(key_file: str) -> Iterator[None]:
    """Names the file whose key the core refuses."""
    try:
        yield
    except BadKeyError as error:
        raise BadKeyError(f"{key_file}: {error}") from None


@contextlib.contextmanager
def _loaded_key(
    key_file: str,
    *,
    may_sign: bool = False,
    may_exchange: bool = False,
    checked: bool | None = False,
) -> Iterator[_core.Key]:
    """With `checked` None, the key is checked if the core can do that."""
    with contextlib.ExitStack() as stack:
        with wiping(_keyfiles.read_private_key(key_file)) as secret, _blaming(key_file):
            core = stack.enter_context(_open_core())
            load = partial(core.load_key, secret, may_sign=may_sign, may_exchange=may_exchange)
            try:
                key = load(checked=checked is not False)
            except UnsupportedError as error:
                if checked:
                    raise
                click.echo(f"k1core: {error}; signing unchecked", err=True)
                key = load()
        yield key


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="k1core", message="%(prog)s %(version)s")
@_device_option
def main() -> None:
    """secp256k1 ECDSA and ECDH on the k1core accelerator.

    Exit status: 0 good, 1 not valid, 2 bad usage or input, 3 device fault.
    """


@main.command()
@click.option("-o", "--output", required=True, metavar="KEY", help="The file to create.")
@_device_option
def keygen(output: str) -> None:
    """Make a private key.

    It is written as PKCS#8 PEM with mode 0600, and never over an existing file.
    """
    if output == STANDARD_STREAM:
        raise InputError("a private key is written only to a file, not to standard output")
    with _open_core() as core, wiping(bytearray(secrets.token_bytes(NUMBER_BYTES))) as secret:
        try:
            key = core.load_key(secret, may_sign=False, may_exchange=False)
        except BadKeyError:  # One draw in 2^128 is out of range, so the draw is not to blame.
            raise DeviceError("the core refused a random key") from None
        pem = _keyfiles.private_key_pem(secret, key.public_key)
    _files.create_secret(output, pem)


@main.command()
@_key_option
@_output_option("PUB", "Write here instead of to standard output.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["pem", "der", "hex"], case_sensitive=False),
    default="pem",
    show_default=True,
    help="SubjectPublicKeyInfo as OpenSSL reads it, or the 65-byte point in hex.",
)
@_device_option
def pubkey(key_file: str, output: str, form: str) -> None:
    """Derive the public key of a private key."""
    _files.require_harmless(output, key_file)
    with _loaded_key(key_file) as key:
        point = key.public_key
    if form == "hex":
        encoded = f"{point.hex()}\n".encode()
    else:
        encoded = _keyfiles.public_key_info(point, Encoding.PEM if form == "pem" else Encoding.DER)
    _files.write_output(output, encoded)


@main.command()
@_key_option
@_output_option("SIG", "Write here instead of to standard output.")
@click.option(
    "--checked/--unchecked",
    default=None,
    help="Whether the core signs twice and compares, as a defence against faults. By default it "
    "does, and a core too old for that gets a warning.",
)
@click.argument("file")
@_device_option
def sign(key_file: str, output: str, checked: bool | None, file: str) -> None:
    """Sign the SHA-256 of FILE (- for standard input).

    The signature is DER, as from `openssl dgst -sign`. A terminal gets it in hex.
    """
    _files.require_harmless(output, key_file, file)
    _files.require_separate_from_stdin(file, key_file)
    with _loaded_key(key_file, may_sign=True, checked=checked) as key:
        der = key.sign(_files.sha256_of(file)).to_der()
    if output == STANDARD_STREAM and os.isatty(1):
        _say(der.hex())
    else:
        _files.write_output(output, der)


@main.command()
@click.option("--pub", required=True, metavar="PUB", help="Public key file: PEM, DER or hex.")
@click.option("--signature", required=True, metavar="SIG", help="Signature file: DER, or its hex.")
@click.option("--strict", is_flag=True, help="Also require a low S.")
@click.argument("file")
@_device_option
def verify(pub: str, signature: str, strict: bool, file: str) -> None:
    """Check a signature of FILE (- for standard input)."""
    _files.require_separate_from_stdin(file, pub, signature)
    point = _keyfiles.read_public_key(pub)
    encoded = _files.read_small(signature)
    with _open_core() as core:
        digest = _files.sha256_of(file)
        try:
            parsed = _keyfiles.parse_signature(encoded)
        except InputError as error:  # Damage to a signature has one status, wherever it falls.
            _say("not valid")
            _fail(_Exit.NOT_VALID, f"{signature}: {error}")
        with _blaming(pub):
            valid = core.verify(point, digest, parsed, strict=strict)
    _say("valid" if valid else "not valid")
    if not valid:
        raise click.exceptions.Exit(_Exit.NOT_VALID)


@main.command()
@_key_option
@click.option("--peer", required=True, metavar="PUB", help="The other side's public key file.")
@_output_option("SECRET", "Write the 32 raw bytes to this file, with mode 0600.")
@_device_option
def ecdh(key_file: str, peer: str, output: str) -> None:
    """Print a shared secret in hex.

    It is the x coordinate of the shared point, as from `openssl pkeyutl -derive`.
    """
    _files.require_harmless(output, key_file, peer)
    point = _keyfiles.read_public_key(peer)
    with _loaded_key(key_file, may_exchange=True) as key, _blaming(peer):
        shared = key.exchange(point)
    if output == STANDARD_STREAM:
        _say(shared.hex())
    else:
        _files.write_output(output, shared, secret=True)


@main.command()
@_device_option
def selftest() -> None:
    """Run every operation on known answers."""
    with _open_core() as core:
        core.self_test()
    _say("self test passed")


@main.command()
@_device_option
def info() -> None:
    """Describe the device."""
    with _open_core() as core:
        found = core.info()
    _say(f"device: {found.device}")
    _say(f"interface version: {found.version[0]}.{found.version[1]}")
    _say(f"key slots: {found.slots}")
    _say(f"free slots: {found.free_slots}")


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
@_device_option
def bench(seconds: float, as_json: bool, output: str | None) -> None:
    """Measure cycles per operation and operations a second, and compare them with the ARM's."""
    if not math.isfinite(seconds):
        raise InputError("--seconds must be a finite number")
    with _open_core() as core:
        found = _bench_report.report(core, seconds)
    text = json.dumps(found, indent=2)
    if as_json or output == STANDARD_STREAM:
        _say(text)
    else:
        _say("\n".join(_bench_report.table(found)))
        click.echo("\n".join(_bench_report.notes(found)), err=True)
    if output is not None and output != STANDARD_STREAM:
        _files.write_output(output, f"{text}\n".encode())


@main.command()
@click.argument("manifest", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Make the checks, print the plan, change nothing.")
@click.option(
    "--loader",
    type=click.Choice(list(_deploy.LOADERS)),
    help="How to load the design.  [default: the first of these that the board has]",
)
def deploy(manifest: Path, dry_run: bool, loader: str | None) -> None:
    """Load the design that MANIFEST describes into this board's FPGA, and test it."""
    _deploy.deploy(manifest, loader, dry_run=dry_run, say=_say)
