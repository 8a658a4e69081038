"""The `vivado.` claims. Vivado's exit status alone settles none: its files are read too."""

from collections.abc import Iterator
from functools import partial

from board.bitstream import packing
from board.bitstream.bitfile import check_containers
from board.bitstream.boards import FOLDER
from board.bitstream.build import OUTPUTS, Build, builds
from board.flow import FlowError
from board.vivado import project, reports
from evidence import Check, Claim, Finding, Json
from evidence.files import read_json, write_json
from evidence.inputs import hashes

INTERFACES = {"s_axi": "aximm", "aclk": "clock", "aresetn": "reset", "irq": "interrupt"}


def _version(build: Build) -> Json:
    return {"vivado": reports.read(build.work / "version.txt").decode().strip()}


def _require_success(build: Build, script: str) -> None:
    if int(reports.read(build.work / f"{script}.status")):
        log = build.work / f"{script}.log"
        raise FlowError("\n".join([f"Vivado failed; see {log}", *reports.errors(log)]))


def _estimated_mhz(build: Build) -> float:
    setup, hold = reports.slack_ns(build.work)
    if setup < 0 or hold < 0:
        raise FlowError(
            f"the design misses {build.clock_mhz} MHz: its slack is {setup:g} ns for setup "
            f"and {hold:g} ns for hold; see {build.work}/timing.rpt"
        )
    return round(1000 / (1000 / build.clock_mhz - setup), 1)


def _timing(build: Build) -> Finding:
    if (build.work / "utilization.rpt").exists():
        build.board.require_room(reports.resources(build.work))
    if not (build.work / "slack.txt").exists():
        _require_success(build, "bitstream")
    if not (resources := reports.resources(build.work))["dsp"]:
        raise FlowError("the design has no DSP48E1, so Vivado has optimised the core away")
    return Finding(
        "tested", {"resources": resources, "mhz": _estimated_mhz(build)} | _version(build)
    )


def _bitstream(build: Build) -> Finding:
    _require_success(build, "bitstream")
    written = reports.read(build.work / "design.bit")
    packing.write_outputs(written, build, build.work)
    bit, bin_ = ((build.work / name).read_bytes() for name in ("k1core.bit", "k1core.bin"))
    check_containers(bit, bin_, build.board.idcode)
    return Finding(
        "tested", _version(build), hashes=hashes([build.work / name for name in OUTPUTS])
    )


def _ip(build: Build) -> Finding:
    """The last step, so it writes the build's summary."""
    _require_success(build, "ip")
    interfaces = reports.interfaces(component := build.work / "ip/component.xml")
    if missing := [name for name, kind in INTERFACES.items() if interfaces.get(name) != kind]:
        raise FlowError(f"{component} lacks the interfaces {', '.join(missing)}")
    summary = {
        **read_json(build.work / project.RECORD),
        "resources": reports.resources(build.work),
        "estimated_mhz": _estimated_mhz(build),
        "tools": _version(build),
    }
    write_json(build.summary, summary)
    return Finding(
        "tested", {"interfaces": interfaces} | _version(build), hashes=hashes([component])
    )


def checks_of(build: Build) -> Iterator[Check]:
    """In the order of the flow."""
    claim = partial(
        Claim,
        bounds="One run, with Vivado's default strategies.",
        abstractions="Vivado is trusted: nothing compares its netlist with the Verilog.",
        gaps=["G5"],
        summary="Vivado meets the clock, writes a bitstream for the part, and packages the core.",
    )
    timing = claim(
        "vivado.timing",
        f"Routed by Vivado, {build} meets {build.clock_mhz} MHz.",
        _timing,
        method="Vivado's static timing analysis: the worst setup and hold slack on FCLK0.",
        link="routing",
    )
    bitstream = claim(
        "vivado.bitstream",
        f"Vivado writes a bitstream of {build}. It has the part's IDCODE, and the .bin its words.",
        _bitstream,
        method="write_bitstream, with its design rule checks; then the files' packets are read.",
        link="packing",
    )
    ip = claim(
        "vivado.ip",
        f"Vivado packages {build} as IP with AXI4-Lite, a clock, a reset and an interrupt.",
        _ip,
        method="Vivado's IP packager; then the interfaces in component.xml are read.",
    )
    for each in (timing, bitstream, ip):
        yield Check(
            __name__,
            build.step(each.id.replace(".", "-")),
            lambda _: build,
            [each],
            inputs=[*build.design.inputs, FOLDER / f"{build.board.name}.toml"],
            products=[build.summary] * (each is ip),
            goals=[build.goal],
            command=build.command,
            is_external=True,
            records=build.records,
        )


CHECKS = [check for build in builds("vivado") for check in checks_of(build)]
