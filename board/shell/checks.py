"""The claims that tie what is proved of each core to the whole design that is built."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from board.bus.checks import bus_job
from board.cores import CALCULATOR, ISOLATED, SIGNER
from board.design import DECLARED, PROVED_IN_CI, BoardDesign
from board.shell import bugs, clocking, flows
from evidence import Check, Claim, Finding, Refuted, Unknown
from evidence.bugs import Bug, Trial, planted, trials
from evidence.elaboration import Verilog, declared_modules, digests, elaborated
from formal import sby

_FLOW_BUGS = {
    BoardDesign.of(CALCULATOR): bugs.FLOWS,
    BoardDesign.of(ISOLATED): bugs.PORT_FLOWS,
    PROVED_IN_CI[0]: bugs.SWITCH_FLOWS,
}


def _elaborate(verilog: Verilog, _: Path) -> Finding:
    """Yosys reads each file alone, so only here would two modules of one name meet."""
    modules = Counter(name for text in verilog.values() for name in declared_modules(text))
    if twice := [name for name, count in modules.items() if count > 1]:
        raise Refuted(f"{', '.join(twice)} is declared twice")
    return Finding("proved", {"elaborated": digests(elaborated(verilog))})


def proofs(design: BoardDesign, work: Path) -> list[sby.Job]:
    return [
        flows.job(design, design.verilog(), work),
        bus_job(design, design.verilog(), inductive=True),
    ]


def _trials(
    design: BoardDesign,
    chosen: list[Bug],
    failures: Callable[[Verilog, Path], list[str]],
    match: str,
    work: Path,
) -> list[Trial]:
    def attempt(bug: Bug, folder: Path) -> list[str]:
        try:
            return failures(bug.among(design.verilog()), folder)
        except (Refuted, Unknown) as error:
            return [str(error)]

    return trials(chosen, attempt, work / failures.__name__, match)


def _bugs(design: BoardDesign, work: Path) -> Iterator[Trial]:
    """The shell is the same for every core, so its bugs are planted once, with a small one."""

    def readings(verilog: Verilog, folder: Path) -> list[str]:
        _elaborate(verilog, folder)
        return []

    def leaks(verilog: Verilog, folder: Path) -> list[str]:
        return sby.run(flows.job(design, verilog, folder), "bmc", folder).failed

    yield from _trials(design, bugs.READINGS * (design.cores == (SIGNER,)), readings, "{}", work)
    yield from _trials(design, bugs.CLOCKS.get(design.name, []), clocking.objections, "{}:*", work)
    yield from _trials(design, _FLOW_BUGS.get(design, []), leaks, "{}", work)


def _check(design: BoardDesign) -> Check:
    claim, suffix = partial(Claim, reach="proved", link="bus"), design.claim_suffix
    one_reading = claim(
        f"formal.elaboration{suffix}",
        f"The board design with {design} is plain Verilog: it has no macro, "
        "conditional text, directive in a comment, name that reaches into another module, or "
        "module declared twice. Each file has one elaboration, whose hash is given. Every proof of "
        "its Verilog, synthesis and the netlist's check start from that. Simulators and Vivado get "
        "the same text.",
        lambda work: _elaborate(design.verilog(), work),
        "Every file.",
        method="A scan of the text, then Yosys's front end.",
        summary="The design is plain Verilog with one elaboration, from which the proofs and "
        "synthesis both start.",
    )
    one_clock = claim(
        f"formal.clocking{suffix}",
        f"In the board design with {design}, every register and every memory changes "
        "only on the rising edge of FCLK0, which also clocks both of the PS7's ports. There is no "
        "latch, asynchronous reset or loop of logic, and nothing reads the clock as data.",
        lambda work: clocking.decide(design.verilog(), work / "clocking"),
        method="Each cell of the flattened design is examined, before any optimisation.",
        summary="All state, and both of the processor's ports, change on one edge of one clock.",
    )
    shell = claim(
        f"formal.shell{suffix}",
        f"Around {design}, written data shows only at a core's write port, and only while a beat "
        "that is addressed to that core is offered. What a core answers shows only as GP0's read "
        "data. One register holds each on its way, and is zero once it is used. No other register "
        "or pin depends on either. Each interrupt is its core's, every other input of the PS7 that "
        "is connected is constant, the design has no other pins"
        f"{' than bare wires to the core' if design.ports else ''}, and each core's reset is the "
        "board's.",
        lambda work: sby.decide(proofs(design, work), "prove", work),
        "Unbounded time from configuration, with resets at any moment. That a core is offered "
        "only its own beats holds for a processor that keeps the AXI3 rules; the rest for any.",
        "Two shells are compared, with arbitrary cores. The addressing is that of formal.axi.",
        "SymbiYosys with Bitwuzla: k-induction.",
        summary="Outside the cores, data goes only to whom it is addressed, and nothing keeps or "
        "shows it. Each core has the board's reset.",
    )
    covers = Claim(
        f"sanity.shell.covers{suffix}",
        "Under the proof's assumptions, different words pass through the two shells, both ways.",
        lambda work: sby.decide([flows.job(design, design.verilog(), work)], "cover", work),
        "One trace for each cover.",
    )
    caught = planted(
        f"sanity.shell.bugs{suffix}",
        "Hidden text, stray clocks and leaks planted in the design each break the rule that should "
        "notice.",
        partial(_bugs, design),
    )
    return Check(
        __name__,
        f"equiv-shell-{design.label}",
        claims=[one_reading, one_clock, shell],
        covers=[covers],
        bugs=[caught] * (design.name in bugs.CLOCKS or design in _FLOW_BUGS),
        method="Yosys, and SymbiYosys with Bitwuzla: a bounded search.",
        tools=sby.TOOLS,
        trust=sby.TRUST,
        inputs=design.inputs,
        goals=design.equiv_goals,
        work=Path(f"build/equiv/shell-{design.label}"),
    )


CHECKS = list(map(_check, DECLARED))
