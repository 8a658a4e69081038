"""Known answers on a core's netlist, in simulation, with and without planted bugs."""

import ctypes
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from board import sim
from board.cores import CORE_ADDRESS, TOP, Core
from board.flow.netlist import Netlist
from board.netlist import bugs, simulation
from board.netlist.questions import QUESTIONS
from evidence import Finding
from evidence.bugs import Trial


@dataclass
class Run:
    right: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    cycles: int = 0


def ask(library: ctypes.CDLL, core: Core) -> Run:
    """On a design just configured. Stops at the first wrong answer."""
    run = Run()
    board = library.k1board_sim_open(CORE_ADDRESS)
    transport = ctypes.c_void_p(library.k1board_sim_transport(board))
    for question, answer, right in QUESTIONS[core.module](library, transport):
        if answer != right:
            run.wrong.append(f"{question}: {answer!r}, not {right!r}")
            break
        run.right.append(question)
    run.cycles = library.k1board_sim_clock_edges(board)
    library.k1board_sim_close(board)
    return run


class Examination:
    """One simulator holds all the bugs, behind a switch."""

    def __init__(self, core: Core, path: Path, work: Path) -> None:
        netlist, self._core, self._work = Netlist.read(path, TOP), core, work
        self._planted = [bugs.inverted_lut(netlist), bugs.toggled_dsp_register(netlist)]
        self._planted += bugs.flipped_rom_bit(netlist)
        sources = simulation.write_sources(netlist, self._planted, work)
        self._library = sim.load(sim.build(sources, work))

    def judge(self) -> Finding:
        run = ask(self._library, self._core)
        print(*run.wrong, sep="\n", end="\n" * bool(run.wrong))
        bounds = f"{len(run.right)} answers in {run.cycles} cycles, from one random initial state."
        evidence = {"right": run.right, "wrong": run.wrong}
        return Finding("failed" if run.wrong else "tested", evidence, bounds)

    def _wrong_with(self, number: int) -> list[str]:
        simulation.choose_bug(self._work, number)
        return ask(self._library, self._core).wrong

    def bugs(self) -> list[Trial]:
        numbered = enumerate(self._planted, 1)
        return [Trial(x.description, x.name, partial(self._wrong_with, i)) for i, x in numbered]
