"""Prove that the board design with the core NAME keeps the bus rules, and answers in time."""

import sys
from functools import partial
from pathlib import Path

import click

from board.axi3 import FROM_PROCESSOR, TO_PROCESSOR
from board.cores import CORE_ADDRESS, CORES, SHELL, TOP, Core
from formal import sby
from formal.bug import Bug, verdict_on
from formal.parallel import in_parallel
from tools.claims import Claim, Status, hashes

TEMPLATE = "axi.sv.j2"
# From the processor's having done its part to the next beat, or the response.
MOST_CYCLES = 8
INDUCTION_DEPTH = MOST_CYCLES + 2
# For covers and bugs: the reset and two beats.
SEARCH_DEPTH = 22
CORE_PINS = {
    **{
        f"{channel}{pin}": 1
        for channel in ("aw", "w", "b", "ar", "r")
        for pin in ("valid", "ready")
    },
    **{"awaddr": 12, "wdata": 32, "wstrb": 4, "bresp": 2, "araddr": 12, "rdata": 32, "rresp": 2},
}
# Left arbitrary, which drops the parity trees: with them, a trace takes minutes to write.
ALARMS = {"bluespec": ["rg_alarm$D_IN"], "hls": []}

BUGS = [
    Bug(*row)
    for row in [
        (
            "an ID's top bit lost",
            "k1_burst.v",
            "held_id <= id",
            "held_id <= id[10:0]",
            "_was_asked_for",
        ),
        (
            "a burst a beat short",
            "k1_burst.v",
            "beats_after == 4'd0",
            "beats_after <= 4'd1",
            "_has_its_length",
        ),
        ("wrapping bursts increment", "k1_burst.v", "kind == WRAP", "1'b0", "_address"),
        (
            "the window aliased",
            "k1_burst.v",
            r"\[31:12\] == WINDOW\[31:12\]",
            "[23:12] == WINDOW[23:12]",
            "core_gets_the",
        ),
        (
            "no answer outside the window",
            "k1_bridge.v",
            r" \|\| !read_in_window",
            "",
            "_reads_are_answered",
        ),
        ("a response only pulsed", "k1_bridge.v", r"\? !bready", "? 1'b0", "_b_is_held"),
        (
            "a response before the last beat",
            "k1_bridge.v",
            " && beat_is_last",
            "",
            "_follows_the_data",
        ),
        ("strobes ignored", "k1_bridge.v", r"\{wstrb, wlast", "{4'hf, wlast", "core_gets_the_data"),
        (
            "GP1 deaf to data",
            "k1_board.v",
            r"\.wvalid\(gp1_wvalid\)",
            ".wvalid(1'b0)",
            "gp1_writes_are_answered",
        ),
    ]
]
CORE_BUGS = {
    "bluespec": Bug(
        "no read while busy",
        "mkK1Core.v",
        r"(assign bus_rg_reading\$D_IN =\s)",
        r"\1rg_phase == 3'd2 && ",
        "gp0_reads_are_answered",
    ),
    "hls": Bug(
        "a write's response lost",
        "k1_field_axi.v",
        "s_axi_bvalid <= aresetn",
        "s_axi_bvalid <= 1'b0",
        "gp0_writes_are_answered",
    ),
}


def sources_of(core: Core) -> list[Path]:
    return [*SHELL, *(x for x in core.files if x.stem in (core.module, core.datapath))]


def claim_suffix(core: Core) -> str:
    """The signing core's claim is plain `formal.axi`."""
    return "" if core.name == "bluespec" else f".{core.name}"


def bus_job(name: str, core: Core, files: dict[str, str], *, inductive: bool) -> sby.Job:
    harness = sby.TEMPLATES.get_template(TEMPLATE).render(
        from_processor=FROM_PROCESSOR,
        to_processor=TO_PROCESSOR,
        core_pins=CORE_PINS,
        core_address=f"32'h{CORE_ADDRESS:x}",
        most_cycles=MOST_CYCLES,
        inductive=inductive,
    )
    defines = " ".join(f"-D{define}" for define in core.defines)
    script = [
        "read_verilog -lib +/xilinx/cells_xtra.v",
        "read_verilog -defer +/xilinx/cells_sim.v",
        f"read_verilog -sv -lib {core.datapath}.v",
        f"read_verilog -sv {defines} {' '.join(x for x in files if x != f'{core.datapath}.v')}",
        f"hierarchy -check -top {TOP}",
        *("proc", f"cutpoint t:{core.datapath}", f"expose -evert -sep _ {TOP}/t:PS7"),
        *(f"cutpoint {core.module}/w:{wire}" for wire in ALARMS[core.name]),
        *("read_verilog -formal -sv proof.sv", "hierarchy -check -top proof", "proc", "flatten"),
        *("select -assert-none a:hierconn", "prep -top proof"),
    ]
    depth = INDUCTION_DEPTH if inductive else SEARCH_DEPTH
    return sby.Job(name, files | {"proof.sv": harness}, script, depth, sby.INCREMENTAL)


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(CORES)))
def main(name: str) -> None:
    core, work = CORES[name], Path(f"build/equiv/axi-{name}")
    suffix, sources = claim_suffix(core), sources_of(core)
    trusted = [Path("formal/axi.py"), Path("formal/sby.py"), *Path("formal/templates").glob("axi*")]
    claim = partial(
        Claim,
        method="SymbiYosys with Bitwuzla: k-induction.",
        rerun="make equiv",
        inputs=hashes([*sources, *trusted]),
        tools=["bitwuzla", "sby", "yosys"],
    )
    files = {path.name: path.read_text(encoding="utf-8") for path in sources}
    job = bus_job("axi", core, files, inductive=True)

    def verdict(result: sby.Result, success: Status) -> Status:
        if result.verdict == "pass":
            return success
        print(
            f"{result.reason or result.failed}\n  waveform: {result.waveform}\n  log: {result.log}"
        )
        return "failed" if result.verdict == "fail" else "unknown"

    result = sby.run(job, "prove", work)
    if not claim(
        id=f"formal.axi{suffix}",
        statement=f"With {core.module}, idle or busy, the board design keeps the AXI3 rules on "
        "both of the PS7's ports and the AXI4-Lite rules inside. It echoes IDs, passes each beat "
        "in the core's window once and unchanged, reads zero elsewhere, and at every address gives "
        f"each beat or response within {MOST_CYCLES} cycles.",
        bounds="Unbounded time from configuration, with resets at any moment. The processor holds "
        "what it offers until it is taken, and uses legal sizes and kinds of burst.",
        abstractions=f"The outputs of {core.datapath} are arbitrary"
        f"{', and so is the parity alarm' if ALARMS[name] else ''}.",
        seconds=result.seconds,
        status=verdict(result, "proved"),
        evidence={"assertions": job.labels("assert"), "failed": result.failed},
    ).record():
        sys.exit(1)

    covered = sby.run(bus_job("axi", core, files, inductive=False), "cover", work)
    reached = claim(
        id=f"sanity.axi.covers{suffix}",
        statement="Under the proof's assumptions, bursts of reads and of writes end on both ports.",
        method="SymbiYosys with Bitwuzla: a bounded search.",
        bounds="One trace for each cover.",
        seconds=covered.seconds,
        status=verdict(covered, "tested"),
        evidence={"covers": job.labels("cover")},
    ).record()

    def attempt(number: int, bug: Bug) -> sby.Result:
        planted = files | {bug.file: bug.plant(files[bug.file])}
        # Without the invariants, which would object first: the rules themselves must notice.
        return sby.run(bus_job(f"bug{number}", core, planted, inductive=False), "bmc", work)

    # The shell is the same for both cores, so its bugs are planted once, with the smaller.
    bugs = [CORE_BUGS[name], *BUGS * (name == "hls")]
    results = in_parallel(attempt, range(len(bugs)), bugs)
    outcomes = [
        bug.outcome(any(bug.caught_by in label for label in result.failed), result.failed)
        for bug, result in zip(bugs, results, strict=True)
    ]
    caught = claim(
        id=f"sanity.axi.bugs{suffix}",
        statement="Bugs planted in the bus logic make the assertion fail that should notice.",
        seconds=sum(result.seconds for result in results),
        **verdict_on(outcomes),
    ).record()
    sys.exit(not (reached and caught))


if __name__ == "__main__":
    main()
