"""What the commands share: options, output, exit statuses, and a key in the core."""

import contextlib
import enum
import hashlib
import re
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar

import click

from .. import _core, _curves, _files, _keyfiles, _precious
from .._abi import NUMBER_BYTES
from .._curves import NAMES, SECP256K1
from .._errors import BadKeyError, InputError
from .._files import STANDARD_STREAM
from .._secrets import SecretOfFile, wiping
from . import passphrase

_Command = TypeVar("_Command", bound=Callable[..., None])
_PERMISSIONS = ("may_sign", "may_exchange", "may_schnorr")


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
    text = f"For a key in hex, which does not name its curve: {NAMES}."
    return _common_option("--curve", metavar="NAME", help=text)(command)


def key_options(command: _Command) -> _Command:
    command = _curve_option(command)
    command = _common_option(
        "--passphrase-fd",
        type=click.IntRange(0, 2**31 - 1),
        metavar="N",
        help="Read it from this open file descriptor.",
    )(command)
    command = _common_option(
        "--passphrase-file",
        metavar="FILE",
        help="Read an encrypted key's passphrase from here, instead of asking for it.",
    )(command)
    text = "Private key file: PEM, DER or hex."
    return click.option("--key", "key_file", required=True, metavar="KEY", help=text)(command)


def parse_hex(what: str) -> Callable[[str], bytes]:
    """The type of an option that takes 32 bytes."""

    def parse(text: str) -> bytes:
        digits = text.strip().lower().removeprefix("0x")
        if not re.fullmatch("[0-9a-f]*", digits):
            raise click.BadParameter(f"give {what} in hex")
        if len(digits) != 2 * NUMBER_BYTES:
            raise click.BadParameter(
                f"{what} has {NUMBER_BYTES} bytes, which are {2 * NUMBER_BYTES} hex digits, "
                f"not {len(digits)}"
            )
        return bytes.fromhex(digits)

    return parse


def tweak_options(command: _Command) -> _Command:
    command = _common_option(
        "--merkle-root",
        type=parse_hex("a root"),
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


def open_core(curve: str = SECP256K1.name) -> _core.Core:
    """`curve` is the one that will be used first."""
    return _core.open_for(_curves.named(curve), given("device"))


def read_public_key(path: str) -> _keyfiles.PointOfFile:
    return _keyfiles.read_public_key(path, curve=given("curve"))


def say(line: str) -> None:
    _files.write_output(STANDARD_STREAM, f"{line}\n".encode(errors="surrogateescape"))


@contextlib.contextmanager
def blaming(key_file: str) -> Iterator[None]:
    """Names the file whose key the core refuses."""
    try:
        yield
    except BadKeyError as error:
        raise BadKeyError(f"{key_file}: {error}") from None


def _read_key(key_file: str) -> SecretOfFile:
    with contextlib.ExitStack() as stack:

        def ask() -> bytearray:
            sources = given("passphrase_file"), given("passphrase_fd")
            return stack.enter_context(wiping(passphrase.ask(key_file, *sources)))

        return _keyfiles.read_private_key(key_file, ask, curve=given("curve"))


def _taproot_tweak(internal_key: bytes, merkle_root: bytes) -> bytes:
    tag = hashlib.sha256(b"TapTweak").digest()
    return hashlib.sha256(2 * tag + internal_key[1 : 1 + NUMBER_BYTES] + merkle_root).digest()


@contextlib.contextmanager
def loaded_key(key_file: str, *permissions: str, checked: bool = True) -> Iterator[_core.Key]:
    """`permissions` are those keywords of `Core.load_key` that are to be true."""
    taproot, merkle_root = bool(given("taproot")), given("merkle_root") or b""
    if merkle_root and not taproot:
        raise InputError("--merkle-root is for --taproot")
    rights = {name: name in permissions for name in _PERMISSIONS} | {"may_tweak": taproot}
    with contextlib.ExitStack() as stack:
        with wiping(_read_key(key_file)) as secret, blaming(key_file):
            core = stack.enter_context(open_core(secret.curve))
            key = core.load_key(secret, curve=secret.curve, checked=checked, **rights)
        if taproot:
            with key as internal:
                key = internal.tweaked(_taproot_tweak(key.public_key, merkle_root), x_only=True)
        yield key
