"""The commands `k1core sign` and `k1core verify`."""

import os
from collections.abc import Callable
from typing import TypeVar

import click

from .. import _curves, _files, _keyfiles, _libcrypto
from .._abi import NUMBER_BYTES, SIGNATURE_BYTES
from .._errors import InputError
from .._files import STANDARD_STREAM
from .._log.records import is_seal_of_format_1
from .._signature import Signature
from .shared import (
    Exit,
    blaming,
    checked_option,
    device_option,
    fail,
    given,
    key_files,
    key_options,
    loaded_key,
    open_core,
    output_options,
    parse_hex,
    public_key_option,
    read_public_key,
    require_expendable,
    say,
    tweak_options,
)

_Command = TypeVar("_Command", bound=Callable[..., None])
_LENGTHS = {"raw": SIGNATURE_BYTES, "rsv": SIGNATURE_BYTES + 1}


def _message_options(command: _Command) -> _Command:
    options = (
        click.option(
            "--scheme",
            type=click.Choice(["ecdsa", "schnorr"], case_sensitive=False),
            default="ecdsa",
            show_default=True,
            help="schnorr is BIP-340, for a key on secp256k1.",
        ),
        click.option(
            "--format",
            "form",
            type=click.Choice(["der", *_LENGTHS], case_sensitive=False),
            help="raw is r then s, and rsv adds the recovery id.  [default: der; for schnorr, raw]",
        ),
        click.option(
            "--digest",
            type=parse_hex("a digest"),
            metavar="HEX",
            help="Take these 32 bytes instead of the SHA-256 of a FILE.",
        ),
        click.argument("file", required=False),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _chosen_form(scheme: str, form: str | None, digest: bytes | None, file: str | None) -> str:
    if (digest is None) == (file is None):
        raise click.UsageError("give either FILE or --digest")
    if scheme == "schnorr" and form not in (None, "raw"):
        raise InputError(f"a Schnorr signature has only the format raw, not {form}")
    return form or ("raw" if scheme == "schnorr" else "der")


def _digest_to_sign(file: str) -> bytes:
    digest, start = _files.sha256_and_start(file)
    if is_seal_of_format_1(start):
        raise InputError(f"the signature of {file} would forge a seal of a log of format 1")
    return digest


def _encoded(signature: Signature, form: str) -> bytes:
    if form == "der":
        return signature.to_der()
    pair = b"".join(half.to_bytes(NUMBER_BYTES, "big") for half in (signature.r, signature.s))
    return pair + bytes([signature.recovery_id or 0]) if form == "rsv" else pair


def _fixed(data: bytearray, form: str) -> bytes:
    """Bytes of the right length are not hex, whatever they look like."""
    encoded = bytes(data) if len(data) == _LENGTHS[form] else _keyfiles.signature_bytes(data)
    if len(encoded) != _LENGTHS[form]:
        raise InputError(
            f"a signature in the format {form} has {_LENGTHS[form]} bytes, not {len(encoded)}"
        )
    return encoded


def _decoded(data: bytearray, form: str) -> Signature:
    if form == "der":
        return _keyfiles.parse_signature(data)
    encoded = _fixed(data, form)
    r, s = divmod(int.from_bytes(encoded[:SIGNATURE_BYTES], "big"), 1 << 8 * NUMBER_BYTES)
    return Signature(r, s, encoded[-1] if form == "rsv" else None)


@click.command()
@key_options
@tweak_options
@output_options("SIG", "Write here instead of to standard output.")
@checked_option
@_message_options
@device_option
def sign(
    key_file: str,
    output: str,
    checked: bool,
    scheme: str,
    form: str | None,
    digest: bytes | None,
    file: str | None,
) -> None:
    """Sign the SHA-256 of FILE (- for standard input), or a digest.

    By default the signature is DER, as from `openssl dgst -sign`. A terminal gets it in hex.
    """
    form = _chosen_form(scheme, form, digest, file)
    if given("taproot") and scheme != "schnorr":
        raise InputError("a Taproot output is spent with --scheme schnorr")
    require_expendable(output, *key_files(key_file), *filter(None, [file]))
    if file is not None:
        _files.require_separate_from_stdin(file, *key_files(key_file))
    permission = "may_schnorr" if scheme == "schnorr" else "may_sign"
    with loaded_key(key_file, permission, checked=checked) as key:
        digest = digest or _digest_to_sign(str(file))
        made = key.sign_schnorr(digest) if scheme == "schnorr" else _encoded(key.sign(digest), form)
    if output == STANDARD_STREAM and os.isatty(1):
        say(made.hex())
    else:
        _files.write_output(output, made)


def _recovers(point: bytes, curve: str, digest: bytes, signature: Signature) -> bool:
    """A valid signature with the wrong recovery id would name another signer."""
    if signature.recovery_id is None:
        return True
    key = _libcrypto.PublicKey(point, _curves.named(curve))
    return signature.recovery_id == key.recovery_id(digest, signature.r, signature.s)


@click.command()
@public_key_option
@click.option("--signature", required=True, metavar="SIG", help="Signature file, or its hex.")
@click.option("--strict", is_flag=True, help="Also require a low S of ECDSA.")
@_message_options
@device_option
def verify(
    pub: str,
    signature: str,
    strict: bool,
    scheme: str,
    form: str | None,
    digest: bytes | None,
    file: str | None,
) -> None:
    """Check a signature of FILE (- for standard input), or of a digest."""
    form = _chosen_form(scheme, form, digest, file)
    if file is not None:
        _files.require_separate_from_stdin(file, pub, signature)
    if scheme == "schnorr":
        point, curve = _keyfiles.read_x_only_key(pub), _curves.SECP256K1.name
    else:
        found = read_public_key(pub)
        point, curve = found, found.curve
    encoded = _files.read_small(signature)
    with open_core(curve) as core:
        digest = digest or _files.sha256_of(str(file))
        try:
            parsed = _fixed(encoded, form) if scheme == "schnorr" else _decoded(encoded, form)
        except InputError as error:  # Damage to a signature has one status, wherever it falls.
            say("not valid")
            fail(Exit.NOT_VALID, f"{signature}: {error}")
        with blaming(pub):
            if isinstance(parsed, Signature):
                valid = core.verify(point, digest, parsed, curve=curve, strict=strict)
                valid = valid and _recovers(point, curve, digest, parsed)
            else:
                valid = core.verify_schnorr(point, digest, parsed)
    say("valid" if valid else "not valid")
    if not valid:
        raise click.exceptions.Exit(Exit.NOT_VALID)
