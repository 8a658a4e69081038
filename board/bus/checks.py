"""With any cores, the board design keeps the bus rules and answers in time."""

from functools import partial
from pathlib import Path

from board import chip
from board.axi3 import FROM_PROCESSOR, TO_PROCESSOR
from board.bus.bugs import bugs_of
from board.design import CORE_ADDRESS, DECLARED, BoardDesign
from evidence import Check, Claim
from evidence.bugs import Bug, planted, trials
from evidence.elaboration import Verilog
from evidence.templates import render
from formal import sby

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


def bus_job(design: BoardDesign, verilog: Verilog, *, inductive: bool) -> sby.Job:
    harness = render(
        __file__,
        "axi.sv",
        from_processor=FROM_PROCESSOR,
        to_processor=TO_PROCESSOR,
        core_pins=CORE_PINS,
        core_address=f"32'h{CORE_ADDRESS:x}",
        cores=[window.instance for window in design.windows],
        most_cycles=MOST_CYCLES,
        inductive=inductive,
    )
    # That of the alarms drops the parity trees: with them, a trace takes minutes to write.
    parts = [x.named(x.core.datapath) for x in design.windows]
    parts += [f"{x.module}/w:{alarm}" for x in design.windows for alarm in x.core.alarms]
    cuts = [f"cutpoint {part}" for part in dict.fromkeys(parts)]
    depth = INDUCTION_DEPTH if inductive else SEARCH_DEPTH
    after = [] if inductive else sby.NAMELESS
    return chip.job("axi", verilog, harness, depth, ["processor"], cuts=cuts, after=after)


def _check(design: BoardDesign) -> Check:
    def attempt(bug: Bug, folder: Path) -> list[str]:
        # Without the invariants, which would object first: the rules themselves must notice.
        job = bus_job(design, bug.among(design.verilog()), inductive=False)
        return sby.run(job, "bmc", folder).failed

    claim = Claim(
        f"formal.axi{design.claim_suffix}",
        f"With {design}, idle or busy, the board design keeps the AXI3 rules on both of the "
        "PS7's ports and the AXI4-Lite rules inside. It echoes IDs, passes each beat in a core's "
        "window to that core alone, once and unchanged, reads zero elsewhere, and at every address "
        f"gives each beat or response within {MOST_CYCLES} cycles.",
        lambda work: sby.decide([bus_job(design, design.verilog(), inductive=True)], "prove", work),
        "Unbounded time from configuration, with resets at any moment. The processor holds what it "
        "offers until it is taken, and uses legal sizes and kinds of burst.",
        f"The outputs of {' and '.join(sorted({x.datapath for x in design.cores}))} are arbitrary"
        f"{', and so is the parity alarm' if design.cores[0].alarms else ''}.",
        "SymbiYosys with Bitwuzla: k-induction.",
        reach="proved",
        link="bus",
        summary="With any cores, the board design keeps the AXI rules, passes each transfer on "
        f"once and unchanged, and answers every address within {MOST_CYCLES} cycles.",
    )
    covers = Claim(
        f"sanity.axi.covers{design.claim_suffix}",
        "Under the proof's assumptions, bursts of reads and of writes end on both ports.",
        lambda work: sby.decide(
            [bus_job(design, design.verilog(), inductive=False)], "cover", work
        ),
        "One trace for each cover.",
    )
    caught = planted(
        f"sanity.axi.bugs{design.claim_suffix}",
        "Bugs planted in the bus logic make the assertion fail that should notice.",
        partial(trials, bugs_of(design), attempt, match="*{}*"),
    )
    return Check(
        __name__,
        f"equiv-axi-{design.label}",
        claims=[claim],
        covers=[covers],
        bugs=[caught] * bool(bugs_of(design)),
        method="SymbiYosys with Bitwuzla: a bounded search.",
        tools=sby.TOOLS,
        trust=sby.TRUST,
        inputs=design.inputs,
        goals=design.equiv_goals,
        work=Path(f"build/equiv/axi-{design.label}"),
    )


CHECKS = list(map(_check, DECLARED))
