"""The claims about the top function for Vitis HLS: on g++ everywhere, and on Vitis itself."""

from collections.abc import Callable
from pathlib import Path

from evidence import Check, Claim, Finding, Json, Refuted, runner, status
from evidence.bugs import planted
from hls.vitis import outputs, project
from hls.vitis.outputs import WORK
from hls.vitis.testbench import Bench

FAILURE_LINES = 20


def _of_vitis(name: str, statement: str, bounds: str, inspect: Callable[[str], Json]) -> Check:
    """flow.sh runs the step, and leaves its exit status and its log."""

    def judge(_: Path) -> Finding:
        log_file = WORK / f"{name}.log"
        log = log_file.read_text(encoding="utf-8", errors="replace")
        # Vitis is outside the tool root, so its version goes with the evidence.
        version = (WORK / "version.log").read_text(encoding="utf-8", errors="replace")
        evidence = {"log": str(log_file), "vitis": version.strip()}
        try:
            if exit_status := int((WORK / f"{name}.status").read_bytes()):
                raise Refuted(f"exit status {exit_status}")
            return Finding("tested", evidence | inspect(log))
        except Refuted as error:
            print(*log.splitlines()[-FAILURE_LINES:], sep="\n")
            print(f"Vitis's {name} failed: {error}. Its log is {log_file}.")
            return Finding("failed", evidence | {"why": str(error)})

    summary = "Vitis HLS simulates, synthesises and exports the HLS kernel."
    return Check(
        __name__,
        f"vitis-{name}",
        claims=[Claim(f"vitis.{name}", statement, judge, bounds, gaps=["G12"], summary=summary)],
        method="Vitis HLS, through v++ and vitis-run.",
        inputs=project.SOURCES,
        command="make hls TOOL=vitis",
        is_external=True,
    )


OF_VITIS = [
    _of_vitis(
        "csim",
        "The top function passes its test bench in Vitis's C simulation.",
        "The test bench's cases.",
        outputs.csim,
    ),
    _of_vitis(
        "synthesis",
        "Vitis HLS synthesises the top function, and the kernel alone, for the xc7z020.",
        "Size and clock period are Vitis's estimates, and are held to no limit.",
        outputs.synthesis,
    ),
    _of_vitis(
        "cosim",
        "Vitis's RTL of the top function passes the test bench in co-simulation.",
        "The test bench's cases.",
        outputs.cosim,
    ),
    _of_vitis(
        "export",
        "Vitis exports an IP whose registers are at the offsets that the C driver uses.",
        "By the header that Vitis writes. The IP is not placed or routed.",
        outputs.export,
    ),
]


def record_not_run() -> None:
    """So that the audit names each step of Vitis that has no result for the present sources."""
    for check in OF_VITIS:
        if status.Reader().status(check.claims[0].id) in ("not-run", "stale"):
            runner.begin(check, "not-run")


def _bench(work: Path) -> Bench:
    record_not_run()
    return Bench(work)


_PASSES = Claim(
    "hls.testbench",
    "The top function for Vitis HLS gives the results and statuses of the test bench's bit-serial "
    "reference.",
    Bench.judge,
)
_CAUGHT = "Bugs planted in Fiat-Crypto, the kernel and the top make the test bench fail."
CHECKS = [
    Check(
        __name__,
        "hls-testbench",
        _bench,
        [_PASSES],
        bugs=[planted("sanity.hls.testbench", _CAUGHT, Bench.bugs)],
        method="g++ with the undefined-behaviour sanitizer. Not Vitis: no pragma is read.",
        tools=["g++"],
        inputs=project.SOURCES,
        goals=["hls-testbench"],
    ),
    *OF_VITIS,
]
