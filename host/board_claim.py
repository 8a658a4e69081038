"""Run the known answers and the benchmark on a board, and record the claim `board.hardware`."""

import platform
import time
from pathlib import Path

import click
import k1core
from k1core import _bench, _deploy
from k1core._machine import system_root

from tools.claims import Claim, Status, hashes

HOST_CODE = ("host/driver/*.[ch]", "host/linux/*.[ch]", "host/python/k1core/**/*.py")


def _examine(device: str) -> tuple[Status, dict[str, object], dict[str, str | None]]:
    """The status, the evidence, and the hashes of the loaded design's sources."""
    try:
        with k1core.open(device) as core:
            design = _deploy.deployed_manifest()  # It cannot change while the core is open.
            core.self_test()
            evidence: dict[str, object] = {"benchmark": _bench.measure(core, _bench.SECONDS)}
    except k1core.InputError as error:
        raise click.UsageError(str(error)) from None
    except k1core.Error as error:
        return "failed", {"reason": str(error)}, {}
    if design is None:
        reason = "the answers were right, but `k1core deploy` did not load this design"
        return "unknown", evidence | {"reason": reason}, {}
    evidence |= {"part": design.part, "clock_mhz": design.clock_mhz, "outputs": design.outputs}
    if system_root() != Path("/"):
        reason = "the answers were right, but with K1CORE_SYSROOT the device may be a stand-in"
        return "not-run", evidence | {"reason": reason}, dict(design.sources)
    return "tested", evidence, dict(design.sources)


@click.command()
@click.option("--device", envvar="K1CORE_DEVICE", default="")
def main(device: str) -> None:
    """Exit with status 0 only if the claim holds."""
    if not device.startswith(("uio:", "mem:")):
        raise click.UsageError(
            "this test needs a real board: set DEVICE to uio:/dev/uioN or mem:0x43c00000"
        )
    host_code = hashes(path for pattern in HOST_CODE for path in Path().glob(pattern))
    start = time.monotonic()
    status, evidence, sources = _examine(device)
    for name, finding in evidence.items():
        print(f"{name}: {finding}")
    holds = Claim(
        id="board.hardware",
        statement="On a board, the deployed core gives the known answer for every operation.",
        method="The driver's self test, then the benchmark, which checks each repetition.",
        bounds="A few keys, on one board at one temperature and voltage.",
        rerun=f"make test-board DEVICE={device}",
        inputs=host_code | sources,
        tools=[],
        seconds=time.monotonic() - start,
        status=status,
        evidence={"device": device, "system": platform.platform(), **evidence},
    ).record()
    raise SystemExit(0 if holds else 1)


if __name__ == "__main__":
    main()
