"""What the commands share: options, output, exit statuses, and a key in the core."""

import contextlib
import enum
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NoReturn, TypeVar

import click

from .. import _core, _files, _keyfiles
from .._errors import BadKeyError, UnsupportedError
from .._files import STANDARD_STREAM
from .._secrets import wiping

_Command = TypeVar("_Command", bound=Callable[..., None])

_DEVICE = "k1core.device"


class Exit(enum.IntEnum):
    NOT_VALID = 1
    BAD_INPUT = 2
    DEVICE_FAULT = 3
    INTERRUPTED = 130  # As shells report SIGINT. Click's choice, 1, would mean "not valid".


def fail(status: Exit, message: object) -> NoReturn:
    click.echo(f"k1core: {message}", err=True)
    raise click.exceptions.Exit(status)


def _remember_device(context: click.Context, _: click.Parameter, device: str | None) -> None:
    if device is not None:
        context.meta[_DEVICE] = device


def device_option(command: _Command) -> _Command:
    """Allowed both before and after the subcommand's name."""
    return click.option(
        "--device",
        metavar="DEVICE",
        expose_value=False,
        callback=_remember_device,
        help="The core to use.  [default: $K1CORE_DEVICE, or sim]",
    )(command)


key_option = click.option(
    "--key", "key_file", required=True, metavar="KEY", help="Private key file: PEM, DER or hex."
)
public_key_option = click.option(
    "--pub", required=True, metavar="PUB", help="Public key file: PEM, DER or hex."
)
checked_option = click.option(
    "--checked/--unchecked",
    default=None,
    help="Whether the core signs twice and compares, as a defence against faults. By default it "
    "does, and a core too old for that gets a warning.",
)


def output_option(metavar: str, text: str) -> Callable[[_Command], _Command]:
    return click.option("-o", "--output", metavar=metavar, default=STANDARD_STREAM, help=text)


def named_device() -> str | None:
    """The one given with --device."""
    return click.get_current_context().meta.get(_DEVICE)


def open_core() -> _core.Core:
    return _core.open(named_device())


def say(line: str) -> None:
    _files.write_output(STANDARD_STREAM, os.fsencode(line + "\n"))


@contextlib.contextmanager
def blaming(key_file: str) -> Iterator[None]:
    """Names the file whose key the core refuses."""
    try:
        yield
    except BadKeyError as error:
        raise BadKeyError(f"{key_file}: {error}") from None


@contextlib.contextmanager
def loaded_key(
    key_file: str,
    *,
    may_sign: bool = False,
    may_exchange: bool = False,
    checked: bool | None = False,
) -> Iterator[_core.Key]:
    """With `checked` None, the key is checked if the core can do that."""
    with contextlib.ExitStack() as stack:
        with wiping(_keyfiles.read_private_key(key_file)) as secret, blaming(key_file):
            core = stack.enter_context(open_core())
            load = partial(core.load_key, secret, may_sign=may_sign, may_exchange=may_exchange)
            try:
                key = load(checked=checked is not False)
            except UnsupportedError as error:
                if checked:
                    raise
                click.echo(f"k1core: {error}; signing unchecked", err=True)
                key = load()
        yield key
