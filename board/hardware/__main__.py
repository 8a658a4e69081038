"""Test the deployed core, with the board's own Python. Exit with 0 only if the claim holds."""

import sys

import click

from board.hardware.checks import declare
from evidence import runner


@click.command(help=__doc__)
@click.option("--device", envvar="K1CORE_DEVICE", default="")
def main(device: str) -> None:
    if not device.startswith(("uio:", "mem:")):
        raise click.UsageError(
            "this test needs a real board: set DEVICE to uio:/dev/uioN or mem:0x43c00000"
        )
    sys.exit(not runner.run(declare(device)))


if __name__ == "__main__":
    main()
