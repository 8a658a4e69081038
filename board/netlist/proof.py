"""Compare netlists with one RTL design, and give each part of the comparison its true status."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from board.flow.netlist import Netlist
from board.flow.synthesis import Design
from board.netlist.aig import Aig
from board.netlist.correspondence import RtlState, read_recodings
from board.netlist.elaboration import CellLibrary, netlist_circuit, rtl_circuit
from board.netlist.obligations import Part, obligations
from board.netlist.solver import Solver
from evidence import Status


@dataclass
class Result:
    """How many obligations of each register or pin came to each end."""

    proved: Counter[str] = field(default_factory=Counter)
    undecided: Counter[str] = field(default_factory=Counter)
    unmatched: Counter[str] = field(default_factory=Counter)
    # At least one of them has a counterexample.
    violated: Counter[str] = field(default_factory=Counter)
    # State without a counterpart, in any part, hides what lies behind it.
    complete: bool = True

    @property
    def status(self) -> Status:
        if self.violated:
            return "failed"
        return "proved" if self.complete and not self.undecided else "unknown"


class Proof:
    """`netlist` and `synthesis_log` only suggest the correspondence of the registers."""

    def __init__(self, design: Design, netlist: Netlist, synthesis_log: str, folder: Path) -> None:
        self._library = CellLibrary(folder / "cells")
        self._solver = Solver(Aig(), folder / "solver")
        self.state = RtlState(
            rtl_circuit(design, netlist, folder / "rtl"),
            netlist_circuit(netlist, self._library),
            read_recodings(synthesis_log),
            self._solver,
        )

    def compare(self, netlist: Netlist, seconds: float) -> dict[Part, Result]:
        """The solvers have `seconds`. What an earlier comparison proved is not solved again."""
        found = obligations(self.state, netlist_circuit(netlist, self._library))
        complete = all(obligation.violation is not None for obligation in found)
        results = {obligation.part: Result(complete=complete) for obligation in found}
        words: dict[tuple[Part, str], list[int]] = defaultdict(list)
        for obligation in found:
            if obligation.violation is None:
                results[obligation.part].unmatched[obligation.name] += 1
            else:
                words[obligation.part, obligation.name].append(obligation.violation)
        self._solver.decide(words.values(), seconds)
        for (part, name), word in words.items():
            result, left = results[part], self._solver.undecided(word)
            if left < len(word):
                result.proved[name] = len(word) - left
            if left:
                ended = result.violated if self._solver.is_violated(word) else result.undecided
                ended[name] = left
        return results
