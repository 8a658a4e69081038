"""Test the deployed core, with the board's own Python. Exit with 0 only if the claim holds."""

import sys

import click
import k1core
from k1core._transports import Hardware

from board.hardware.checks import declare
from evidence import runner


def _require_board(device: str) -> None:
    """Before the check begins, since that withdraws the earlier record. It reads no register."""
    if not device.startswith(("uio:", "mem:")):
        raise click.UsageError(
            "this test needs a real board: set DEVICE to uio:/dev/uioN or mem:0x43c00000"
        )
    try:
        Hardware(device).close()  # Only the transport knows which names are well formed.
    except k1core.InputError as error:
        raise click.UsageError(str(error)) from None
    except k1core.DeviceError:
        pass  # The check meets it again, and records it.


@click.command(help=__doc__)
@click.option("--device", envvar="K1CORE_DEVICE", default="")
def main(device: str) -> None:
    _require_board(device)
    sys.exit(not runner.run(declare(device)))


if __name__ == "__main__":
    main()
