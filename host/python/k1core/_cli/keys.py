"""The commands `k1core keygen`, `pubkey` and `ecdh`."""

import secrets
from pathlib import Path

import click

from .. import _curves, _files, _keyfiles
from .._abi import NUMBER_BYTES
from .._curves import NAMES, SECP256K1
from .._errors import BadKeyError, DeviceError, InputError
from .._files import STANDARD_STREAM
from .._secrets import wiping
from .shared import (
    blaming,
    device_option,
    force_option,
    given,
    key_files,
    key_options,
    loaded_key,
    open_core,
    output_options,
    require_expendable,
    say,
    tweak_options,
)

# One draw in 2^32 is out of range on P-256, and fewer on secp256k1.
_DRAWS = 4


def _new_key(curve: _curves.Curve) -> bytes:
    with open_core(curve.name) as core:
        for _ in range(_DRAWS):
            with wiping(bytearray(secrets.token_bytes(NUMBER_BYTES))) as secret:
                try:
                    key = core.load_key(
                        secret,
                        curve=curve.name,
                        may_sign=False,
                        may_exchange=False,
                        may_tweak=False,
                    )
                except BadKeyError:
                    continue
                return _keyfiles.private_key_pem(secret, key.public_key, curve)
    raise DeviceError("the core refused a random key")


@click.command()
@click.option(
    "--curve", metavar="NAME", default=SECP256K1.name, show_default=True, help=f"{NAMES}."
)
@click.option("-o", "--output", required=True, metavar="KEY", help="The file to create.")
@force_option
@device_option
def keygen(curve: str, output: str) -> None:
    """Make a private key.

    It is written as PKCS#8 PEM with mode 0600, and over an existing file only with --force.
    """
    if output == STANDARD_STREAM:
        raise InputError("a private key is written only to a file, not to standard output")
    pem = _new_key(_curves.named(curve))
    if given("force") and Path(output).is_file():
        _files.write_output(output, pem, secret=True)
    else:
        _files.create_secret(output, pem)


@click.command()
@key_options
@tweak_options
@output_options("PUB", "Write here instead of to standard output.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["pem", "der", "hex"], case_sensitive=False),
    default="pem",
    show_default=True,
    help="SubjectPublicKeyInfo as OpenSSL reads it, or the bare point in hex.",
)
@click.option("--compressed", is_flag=True, help="Give the point in 33 bytes instead of 65.")
@device_option
def pubkey(key_file: str, output: str, form: str, compressed: bool) -> None:
    """Derive the public key of a private key."""
    require_expendable(output, *key_files(key_file))
    with loaded_key(key_file) as key:
        point, curve = key.public_key, _curves.named(key.curve)
    encoded = _keyfiles.encoded_public_key(point, curve, form, compressed=compressed)
    _files.write_output(output, encoded)


@click.command()
@key_options
@click.option("--peer", required=True, metavar="PUB", help="The other side's public key file.")
@output_options("SECRET", "Write the 32 raw bytes to this file, with mode 0600.")
@device_option
def ecdh(key_file: str, peer: str, output: str) -> None:
    """Print a shared secret in hex.

    It is the x coordinate of the shared point, as from `openssl pkeyutl -derive`.
    """
    require_expendable(output, *key_files(key_file), peer, raw_key_is_output=True)
    with loaded_key(key_file, "may_exchange") as key:
        point = _keyfiles.read_public_key(peer, curve=key.curve)
        with blaming(peer):
            shared = key.exchange(point)
    if output == STANDARD_STREAM:
        say(shared.hex())
    else:
        _files.write_output(output, shared, secret=True)
