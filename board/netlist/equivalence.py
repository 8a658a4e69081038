"""A design's netlist against its RTL, with the bugs that the comparison must notice."""

from functools import partial
from pathlib import Path

from board.design import TOP, BoardDesign
from board.flow.netlist import Netlist
from board.flow.synthesis import Design
from board.netlist import bugs
from board.netlist.obligations import Part
from board.netlist.proof import Proof
from evidence import Finding, Unknown
from evidence.bugs import Trial

SOLVER_SECONDS = 600
SOLVER_SECONDS_PER_BUG = 120


def planted_bugs(netlist: Netlist) -> list[tuple[bugs.Bug, Part | None]]:
    """Each with the part that must notice it, unless that depends on the design."""
    in_blocks = [*bugs.flipped_rom_bit(netlist), *bugs.swapped_address_pins(netlist)]
    planted: list[tuple[bugs.Bug, Part | None]] = [
        (bugs.rotated_read_data(netlist), "pins"),
        (bugs.lost_enable(netlist), "flip-flops"),
        (bugs.stray_dsp_reset(netlist), "dsp"),
        (bugs.lost_dsp_register(netlist), None),
        (bugs.inverted_lut(netlist), None),
    ]
    return planted + [(bug, "block-ram") for bug in in_blocks]


def objections(proof: Proof, netlist: Netlist, bug: bugs.Bug, wanted: Part | None) -> list[str]:
    """Running out of time does not count as noticing."""
    failures = []
    for part, result in proof.compare(bug.plant(netlist), SOLVER_SECONDS_PER_BUG).items():
        if wanted in (None, part):
            failures += [f"{part}: counterexample for {name}" for name in result.violated]
            failures += [f"{part}: no counterpart for {name}" for name in result.unmatched]
    return failures


class Comparison:
    def __init__(self, design: BoardDesign, path: Path, parts: list[Part], work: Path) -> None:
        self._netlist = Netlist.read(path, TOP)
        log = path.with_name("yosys.log").read_text(encoding="utf-8")
        self._proof = Proof(Design(TOP, design.verilog()), self._netlist, log, work)
        self._results = self._proof.compare(self._netlist, SOLVER_SECONDS)
        if {*self._results} != {*parts}:
            raise Unknown(f"the netlist's parts are not those declared: {', '.join(self._results)}")

    def judge(self, part: Part) -> Finding:
        result, names = self._results[part], ("violated", "undecided", "unmatched", "proved")
        ends = {end: dict(sorted(getattr(result, end).items())) for end in names}
        for end in names[:-1]:
            for name, count in ends[end].items():
                print(f"         {end}: {name} ({count})")
        total = sum(count for counts in ends.values() for count in counts.values())
        bounds = (
            f"{result.proved.total()} of {total} obligations proved, for all states and inputs and "
            "for every value of the RTL's undefined bits."
        )
        return Finding(result.status, ends, bounds)

    def bugs(self) -> list[Trial]:
        attempt = partial(objections, self._proof, self._netlist)
        return [
            Trial(bug.description, bug.name, partial(attempt, bug, part))
            for bug, part in planted_bugs(self._netlist)
        ]
