"""Runs each command once on the simulated core, and records its cycles."""

from pathlib import Path

import k1core
from k1core import _bench

from board.cores import SIGNER
from evidence import Check, Claim, Finding, Refuted


def _measure(_: Path) -> Finding:
    try:
        with k1core.open("sim") as core:
            operations = _bench.measure(core, seconds=0)
    except k1core.Error as error:
        raise Refuted(str(error)) from error
    return Finding("tested", {"cycles": {name: row["cycles"] for name, row in operations.items()}})


_CLAIM = Claim(
    "sim.cycles",
    "The signing core's Verilog passes the driver's self test, accepts its own signature, and "
    "takes the recorded number of cycles for each command, checked or not.",
    _measure,
    "One run of each command, with one key and one digest, less the bus transfers.",
    summary="In simulation, each command takes the recorded number of cycles.",
)
CHECKS = [
    Check(
        __name__,
        "cycles",
        claims=[_CLAIM],
        method="Verilator, through the C driver. The counts are from the core's own counter.",
        tools=["g++", "verilator"],
        inputs=[*SIGNER.patterns, "host/driver/*.[ch]", "host/sim/*"],
        goals=["cycles"],
    )
]
