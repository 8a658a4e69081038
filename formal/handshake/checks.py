"""The HLS core's register block holds the kernel's inputs, and shows its outputs."""

from pathlib import Path

from evidence import Check, Claim, Finding
from evidence.bugs import Bug, catch, trials
from evidence.templates import render
from formal import sby
from hls import REGISTER_BLOCK as BLOCK
from hls.bus import registers

KERNEL_PINS = {
    **dict.fromkeys(["ap_rst", "ap_start", "ap_done", "ap_ready"], 1),
    **dict.fromkeys(["operation", "status"], 32),
    **dict.fromkeys(["a", "b", "result"], 256),
}
# Enough for a reset and three writes, which the longest cover and bug need.
DEPTH = 11


_HELD, _KEPT = "inputs_are_held_until_ready", "registers_hold_the_kernels_outputs"
_READ = "reads_give_the_kernels_outputs"
_SLIPS = [
    ("operands can be written during an operation", r"writing && !ap_start", "writing", _HELD),
    ("start is a pulse", r"\? !ap_ready", "? 1'b0", "start_is_held_until_ready"),
    ("start stays high", r"\? !ap_ready", "? 1'b1", "start_falls_after_ready"),
    ("the outputs are taken at ap_ready", r"else if \(ap_done\)", "else if (ap_ready)", _KEPT),
    ("the status is always good", r"status <= kernel_status", "status <= 32'd0", _KEPT),
    ("the result's words are reversed", r"result\[first_bit", "result[(first_bit ^ 8'he0)", _READ),
]


def job(verilog: str = "") -> sby.Job:
    harness = render(__file__, "handshake.sv", kernel_pins=KERNEL_PINS, offsets=registers.OFFSETS)
    files = {BLOCK.name: verilog or BLOCK.read_text(encoding="utf-8")}
    return sby.flat_job("handshake", files, harness, DEPTH)


def _covers_and_bugs(work: Path) -> Finding:
    def attempt(bug: Bug, folder: Path) -> list[str]:
        return sby.run(job(bug.plant(BLOCK.read_text(encoding="utf-8"))), "prove", folder).failed

    bugs = [Bug(description, BLOCK.name, *edit) for description, *edit in _SLIPS]
    return catch(trials(bugs, attempt, work)) & sby.decide([job()], "cover", work)


_CLAIM = Claim(
    "formal.hls.handshake",
    f"Whatever the bus does, {BLOCK.name} holds ap_start and the kernel's inputs until ap_ready "
    "and then lowers ap_start. Its result and status registers hold, and read as, what the kernel "
    "gave at the last ap_done, or zero since a reset.",
    lambda work: sby.decide([job()], "prove", work),
    "Any inputs after one reset, unbounded time. Not the rules of AXI itself.",
    "The kernel is cut out, and its outputs are arbitrary in every cycle.",
    "SymbiYosys with Bitwuzla: k-induction.",
    reach="proved",
    link="bus",
    summary="The HLS core's registers hold the kernel's inputs steady, and show its outputs.",
)
_SANITY = Claim(
    "sanity.hls.handshake",
    "The register block can start operations, be written during one and give a result, and bugs "
    "planted in it fail the assertion that should notice.",
    _covers_and_bugs,
    abstractions=_CLAIM.abstractions,
)
CHECKS = [
    Check(
        __name__,
        "equiv-hls-handshake",
        claims=[_CLAIM],
        bugs=[_SANITY],
        method="SymbiYosys with Bitwuzla: a trace for each cover and each bug.",
        tools=sby.TOOLS,
        trust=sby.TRUST,
        inputs=[BLOCK, registers.HEADER],
        goals=["equiv"],
        work=Path("build/equiv/hls-handshake"),
    )
]
