"""What the commands share: options, output, exit statuses, and a key in the core."""

import contextlib
import enum
import re
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar

import click

from .. import _core, _files, _hashes, _precious
from .._abi import NUMBER_BYTES
from .._curves import SECP256K1
from .._errors import BadKeyError
from .._files import STANDARD_STREAM

_Command = TypeVar("_Command", bound=Callable[..., None])


class Exit(enum.IntEnum):
    NOT_VALID = 1
    BAD_INPUT = 2
    DEVICE_FAULT = 3
    UNEXPECTED = 4
    INTERRUPTED = 130  # As shells report SIGINT. Click's choice, 1, would mean "not valid".


def fail(status: Exit, message: object) -> NoReturn:
    click.echo(f"k1core: {message}", err=True)
    raise click.exceptions.Exit(status)


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value is not None:
        context.meta[f"k1core.{option.name}"] = value


def _common_option(name: str, **settings: Any) -> Callable[[_Command], _Command]:
    """One that the helpers here act on, so that no command has to pass it along."""
    return click.option(name, expose_value=False, callback=_remember, **settings)


def given(name: str) -> Any:
    """The value of such an option, or None."""
    return click.get_current_context().meta.get(f"k1core.{name}")


def device_option(command: _Command) -> _Command:
    """Allowed both before and after the subcommand's name."""
    text = "The core to use.  [default: $K1CORE_DEVICE, or the deployed core; off a Zynq, sim]"
    return _common_option("--device", metavar="DEVICE", help=text)(command)


def _curve_option(command: _Command) -> _Command:
    text = f"For a key in hex, which does not name its curve.  [default: {SECP256K1.name}]"
    return _common_option("--curve", metavar="NAME", help=text)(command)


def passphrase_options(text: str) -> Callable[[_Command], _Command]:
    descriptor = _common_option(
        "--passphrase-fd",
        type=click.IntRange(0, 2**31 - 1),
        metavar="N",
        help="Read it from this open file descriptor.",
    )
    file = _common_option("--passphrase-file", metavar="FILE", help=text)
    return lambda command: file(descriptor(command))


def optional_key_options(text: str, *, required: bool = False) -> Callable[[_Command], _Command]:
    asking = "Read an encrypted key's passphrase from here, instead of asking for it."
    key = click.option("--key", "key_file", required=required, metavar="KEY", help=text)
    return lambda command: key(passphrase_options(asking)(_curve_option(command)))


def key_options(command: _Command) -> _Command:
    text = "Private key file: PEM, DER, hex or a held key."
    return optional_key_options(text, required=True)(command)


def hex_bytes(text: str, what: str, length: int | None = None) -> bytes:
    digits = text.strip().lower().removeprefix("0x")
    if not re.fullmatch("[0-9a-f]*", digits) or (length is None and len(digits) % 2):
        raise click.BadParameter(f"give {what} in hex")
    if length is not None and len(digits) != 2 * length:
        raise click.BadParameter(
            f"{what} has {length} bytes, which are {2 * length} hex digits, not {len(digits)}"
        )
    return bytes.fromhex(digits)


def hash_option(text: str) -> Callable[[_Command], _Command]:
    settings: dict[str, Any] = {"default": _hashes.DEFAULT, "show_default": True, "help": text}
    return click.option("--hash", "hash_name", metavar="NAME", **settings)


def tweak_options(command: _Command) -> _Command:
    command = _common_option(
        "--merkle-root",
        type=lambda text: hex_bytes(text, "a root", NUMBER_BYTES),
        metavar="HEX",
        help="With --taproot: the root of the output's scripts, if it has any.",
    )(command)
    text = "Use the key of the Taproot output (BIP-341) whose internal key this is."
    return _common_option("--taproot", is_flag=True, help=text)(command)


def force_option(command: _Command) -> _Command:
    text = "Let -o replace a private key or a log."
    return _common_option("--force", is_flag=True, help=text)(command)


def output_options(metavar: str, text: str) -> Callable[[_Command], _Command]:
    output = click.option("-o", "--output", metavar=metavar, default=STANDARD_STREAM, help=text)
    return lambda command: output(force_option(command))


def public_key_option(command: _Command) -> _Command:
    text = "Public key or certificate: PEM, DER or hex."
    return click.option("--pub", required=True, metavar="PUB", help=text)(_curve_option(command))


checked_option = click.option(
    "--checked/--unchecked",
    default=True,
    show_default=True,
    help="Whether the core signs twice and compares, as a defence against faults.",
)


def key_files(key_file: str) -> list[str]:
    """The files that loading the key may read."""
    return [key_file, *filter(None, [given("passphrase_file")])]


def require_expendable(output: str, *inputs: str, raw_key_is_output: bool = False) -> None:
    """Refuses an output that would destroy an input, or without --force a private key or a log."""
    _files.require_harmless(output, *inputs)
    if output != STANDARD_STREAM and not given("force"):
        _precious.require_replaceable(output, raw_key_is_output=raw_key_is_output)


def open_core(build: str = SECP256K1.build) -> _core.Core:
    """`build` is that of the core that will be used first."""
    return _core.open_for(build, given("device"))


def say(line: str) -> None:
    _files.write_output(STANDARD_STREAM, f"{line}\n".encode(errors="surrogateescape"))


@contextlib.contextmanager
def blaming(key_file: str) -> Iterator[None]:
    """Names the file whose key the core refuses."""
    try:
        yield
    except BadKeyError as error:
        raise type(error)(f"{key_file}: {error}") from None
