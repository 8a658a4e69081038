"""What each step of Vitis must have left behind. An exit status of zero is not taken on trust."""

import re
from pathlib import Path
from xml.etree import ElementTree

from evidence import Json, Refuted
from hls.bus.registers import OFFSETS
from hls.vitis import project

WORK = Path("build/hls/vitis")
# flow.sh gives Vitis the work folders `top` and `kernel`.
REPORT = WORK / "top/hls/syn/report/csynth.xml"
KERNEL_RTL = WORK / "kernel/hls/syn/verilog"
IP = WORK / "top/hls/impl/ip"

ESTIMATES = {
    "dsp": "AreaEstimates/Resources/DSP",
    "lut": "AreaEstimates/Resources/LUT",
    "flip_flops": "AreaEstimates/Resources/FF",
    "cycles": "PerformanceEstimates/SummaryOfOverallLatency/Worst-caseLatency",
    "period_ns": "PerformanceEstimates/SummaryOfTimingAnalysis/EstimatedClockPeriod",
}


def _read(path: Path) -> str:
    if not path.is_file():
        raise Refuted(f"Vitis did not write {path}")
    return path.read_text(encoding="utf-8", errors="replace")


def _simulation(log: str, verdict: str) -> Json:
    cases, mismatches = project.bench_counts(log)
    if not cases or mismatches:
        raise Refuted("the log does not show that the test bench passed")
    if verdict not in log:
        raise Refuted(f"the log does not say '{verdict}'")
    return {"cases": cases}


def csim(log: str) -> Json:
    return _simulation(log, "CSim done with 0 errors")


def cosim(log: str) -> Json:
    return _simulation(log, "C/RTL co-simulation finished: PASS")


def synthesis(_log: str) -> Json:
    try:
        report = ElementTree.fromstring(_read(REPORT))
    except ElementTree.ParseError as error:
        raise Refuted(f"{REPORT} is damaged: {error}") from error
    _read(KERNEL_RTL / "k1_field.v")
    estimates = {name: report.findtext(place) for name, place in ESTIMATES.items()}
    print("Vitis estimates:", ", ".join(f"{name} {value}" for name, value in estimates.items()))
    print(f"The kernel's RTL is in {KERNEL_RTL}. To check it: make equiv RTL={KERNEL_RTL}")
    return {"estimates": estimates, "rtl": str(KERNEL_RTL)}


def _register_name(vitis_name: str) -> str:
    if vitis_name == "AP_CTRL":
        return "CONTROL"
    return vitis_name.removesuffix("_DATA").replace("_CTRL", "_VALID")


def export(_log: str) -> Json:
    """Where it dislikes an offset, Vitis moves the register and only warns."""
    _read(IP / "component.xml")
    header = "".join(map(_read, IP.glob("drivers/*/src/*_hw.h")))
    found = {
        _register_name(name): int(value, 16)
        for name, value in re.findall(r"#define \w+?_ADDR_(\w+) +(0x[0-9a-fA-F]+)", header)
    }
    if moved := [name for name, offset in OFFSETS.items() if found.get(name) != offset]:
        raise Refuted(f"the IP lacks these registers at the driver's offsets: {', '.join(moved)}")
    print(f"The IP is in {IP}.")
    return {"ip": str(IP), "offsets": found}
