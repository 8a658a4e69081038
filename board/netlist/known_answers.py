"""Known answers on a design's netlist, in simulation, with and without planted bugs."""

from functools import partial
from pathlib import Path

from board import sim
from board.cores import WIDE
from board.design import TOP, BoardDesign
from board.flow.netlist import Netlist
from board.netlist import bugs, simulation
from board.netlist.questions import Answers, questions
from evidence import Finding
from evidence.bugs import Trial


class Examination:
    """One simulator holds all the bugs, behind a switch."""

    def __init__(self, design: BoardDesign, path: Path, work: Path) -> None:
        netlist, self._design, self._work = Netlist.read(path, TOP), design, work
        self._planted = [bugs.inverted_lut(netlist), bugs.toggled_dsp_register(netlist)]
        # No command reads the last word of the wide core's microcode. Beside a signing core, the
        # largest ROM is that core's table, whose last word the questions do reach.
        at_end = any(core.module != WIDE.module for core in design.cores)
        self._planted += bugs.flipped_rom_bit(netlist, at_end=at_end)
        sources = simulation.write_sources(netlist, self._planted, work)
        self._library = sim.load(sim.build(design, sources, work))

    def _questions(self, board: int) -> Answers:
        for window in self._design.windows:
            asked = questions(window.core, self._library, board, window.address)
            for question, answer, wanted in asked:
                yield f"{window.instance}: " * self._design.has_switch + question, answer, wanted

    def _ask(self, bug: int) -> Finding:
        """On a design just configured. Stops at the first wrong answer."""
        simulation.choose_bug(self._work, bug)
        library, right, wrong = self._library, [], []
        board = library.k1board_sim_open()
        for question, answer, wanted in self._questions(board):
            if answer != wanted:
                wrong.append(f"{question}: {answer!r}, not {wanted!r}")
                break
            right.append(question)
        cycles = library.k1board_sim_clock_edges(board)
        library.k1board_sim_close(board)
        bounds = f"{len(right)} answers in {cycles} cycles, from one random initial state."
        return Finding("failed" if wrong else "tested", {"right": right, "wrong": wrong}, bounds)

    def judge(self) -> Finding:
        finding = self._ask(0)
        for answer in finding.evidence["wrong"]:
            print(answer)
        return finding

    def _wrong_with(self, bug: int) -> list[str]:
        return list(self._ask(bug).evidence["wrong"])

    def bugs(self) -> list[Trial]:
        numbered = enumerate(self._planted, 1)
        return [Trial(x.description, x.name, partial(self._wrong_with, i)) for i, x in numbered]
