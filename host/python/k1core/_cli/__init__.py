"""The `k1core` command."""

import json
import math
import os
import shlex
from pathlib import Path

import click

from .. import __version__, _bench, _bench_report, _catalogue, _files, _modules, _provider
from .._curves import SECP256K1
from .._deploy import loaders, steps
from .._errors import InputError
from .._files import STANDARD_STREAM
from .._machine import chosen_device
from .isolated import provision
from .keys import decrypt, ecdh, import_key, keygen, pubkey
from .log import log
from .outermost import Commands
from .root import backup, init, restore
from .shared import device_option, force_option, given, open_core, require_expendable, say
from .signatures import sign, verify


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="k1core", message="%(prog)s %(version)s")
@device_option
def main() -> None:
    """ECDSA, ECDH, BIP-340 and RSA on the k1core accelerator.

    Exit status: 0 good, 1 not valid, 2 bad usage or input, 3 device fault, 4 anything else.
    """


@main.command()
@device_option
def selftest() -> None:
    """Run every operation on known answers."""
    with open_core() as core:
        core.self_test()
    say("self test passed")


_core_option = click.option(
    "--curve", metavar="NAME", help="Take this curve's core.  [default: the device's first]"
)


@main.command()
@_core_option
@device_option
def info(curve: str | None) -> None:
    """Describe the device, and one of its cores."""
    with open_core(_catalogue.find(curve or SECP256K1.name).build) as core:
        found, cores, curves = core.info(curve), core.cores, core.curves
    say(f"device: {found.device}")
    say(f"interface version: {found.version[0]}.{found.version[1]}")
    say(f"key slots: {found.slots}")
    say(f"free slots: {found.free_slots}")
    say(f"cores: {', '.join(cores)}")
    say(f"curves: {', '.join(curves)}")


@main.command()
@click.option(
    "--seconds",
    type=click.FloatRange(min=0),
    default=_bench.SECONDS,
    show_default=True,
    help="How long to repeat each operation.",
)
@_core_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@click.option("-o", "--output", metavar="FILE", help="Also save the JSON here.")
@force_option
@device_option
def bench(seconds: float, curve: str | None, as_json: bool, output: str | None) -> None:
    """Measure cycles per operation and operations a second, and compare them with the ARM's."""
    if not math.isfinite(seconds):
        raise InputError("--seconds must be a finite number")
    require_expendable(output or STANDARD_STREAM)
    with open_core(_catalogue.find(curve or SECP256K1.name).build) as core:
        found = _bench_report.report(core, seconds, curve)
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


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
@device_option
def pkcs11(folder: Path) -> None:
    """Install the PKCS #11 module in FOLDER, and print its path."""
    say(str(_modules.install_pkcs11(folder, chosen_device(given("device")))))


for _command in (keygen, import_key, pubkey, ecdh, decrypt, sign, verify, log):
    main.add_command(_command)
for _command in (init, backup, restore, provision):
    main.add_command(_command)
