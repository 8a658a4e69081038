"""Run each command once on the simulated core, and record its cycles with the hashes of INPUTS."""

import sys
import time
from pathlib import Path

import click
import k1core
from k1core import _bench

from tools.claims import Claim, Status, hashes


def _measure() -> tuple[Status, dict[str, object]]:
    try:
        with k1core.open("sim") as core:
            operations = _bench.measure(core, seconds=0)
    except k1core.Error as error:
        return "failed", {"failure": str(error)}
    return "tested", {"cycles": {name: row["cycles"] for name, row in operations.items()}}


@click.command(help=__doc__)
@click.argument("inputs", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(inputs: tuple[Path, ...]) -> None:
    hashed, began = hashes(inputs), time.monotonic()
    status, evidence = _measure()
    holds = Claim(
        id="sim.cycles",
        statement="The signing core's Verilog passes the driver's self test, accepts its own "
        "signature, and takes the recorded number of cycles for each command, checked or not.",
        method="Verilator, through the C driver. The counts are from the core's own counter.",
        bounds="One run of each command, with one key and one digest, less the bus transfers.",
        rerun="make cycles",
        inputs=hashed,
        tools=["g++", "verilator"],
        seconds=time.monotonic() - began,
        status=status,
        evidence=evidence,
    ).record()
    sys.exit(not holds)


if __name__ == "__main__":
    main()
