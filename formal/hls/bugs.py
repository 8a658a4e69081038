"""Bugs planted in a kernel's RTL. The invariants stay the sound RTL's, so only a solver objects."""

from collections.abc import Callable
from copy import copy
from pathlib import Path

from evidence.bugs import Bug, Trial, trials
from evidence.elaboration import elaborated
from formal import sby
from formal.hls.lemmas import Lemmas, Schedule
from formal.hls.machine import read_machine
from formal.hls.prover import Induction
from formal.hls.subject import Subject

FILE = "k1_field.v"

type Lemma = Callable[[Lemmas, Schedule], sby.Job]
# (description, pattern, replacement, the lemma that must fail, the assertion in it)
type Slips = list[tuple[str, str, str, Lemma, str]]


def _cycle(cycle: int) -> Lemma:
    return lambda lemmas, schedule: lemmas.cycle_lemma(schedule, cycle % len(schedule), 1)


def _reset(lemmas: Lemmas, schedule: Schedule) -> sby.Job:
    return lemmas.resting_lemma(schedule, "reset")


def _wait(lemmas: Lemmas, schedule: Schedule) -> sby.Job:
    return lemmas.resting_lemma(schedule, "wait")


# No simulation would meet these operands.
_RARE = r"(\1 * \2) ^ (\1 == 26'h19e3779 && \2 == 26'h17f4a7c);"

IN_CALYX: Slips = [
    ("a rare wrong bit in the multipliers", r"(x) \* (y);", _RARE, _cycle(2), "register__"),
    ("differences made sums", "x - y;", "x + y;", _cycle(0), "register__"),
    ("the wrong operands chosen", r"inputs\[x\]", "inputs[x + 4'd1]", _cycle(1), "register__"),
    (
        "the result's words rotated",
        "next_result}",
        "next_result[31:0], next_result[255:32]}",
        _cycle(-2),
        "register__",
    ),
    (
        "ap_done a cycle early",
        r"(?<=assign done = )fsm_out == 6'd0 &",
        "",
        _cycle(1),
        "port__ap_done",
    ),
    ("a restart during ap_done", "ap_start && !ap_done", "ap_start", _cycle(-1), "register__"),
    ("a start without ap_start", "ap_start && !ap_done", "!ap_done", _wait, "register__"),
    ("reset ignored", r"\.reset\(ap_rst\)", ".reset(1'b0)", _reset, "register__"),
]
IN_BLUESPEC: Slips = [
    ("a rare wrong bit in a multiplier", r"(\w+0_rg_x) \* (\w+) ;", _RARE, _cycle(2), "register__"),
    (
        "a sum that forgets its terms",
        r"(0_rg_total\$EN =) 1'd1",
        r"\1 1'd0",
        _cycle(3),
        "register__",
    ),
    (
        "the wrong factors chosen",
        r"(case \(rg_cycle)(\)\s+[^:]*:\s+\w+0_rg_x\$)",
        r"\1 + 6'd1\2",
        _cycle(1),
        "register__",
    ),
    (
        "a result only for errors",
        r"(assign result =\s+\(\w+) ==",
        r"\1 !=",
        _cycle(-1),
        "port__out",
    ),
    ("ap_done too early", "(assign ap_done = rg_cycle) ==", r"\1 <=", _cycle(1), "port__ap_done"),
    ("no rest after ap_done", r"\? 6'd0 : rg_cycle", "? 6'd1 : rg_cycle", _cycle(-1), "register__"),
    ("a start without ap_start", r"(rg_cycle\$EN =) ap_start", r"\1 1'd1", _wait, "register__"),
    ("a reset that is active low", "ap_rst == 1'b1", "ap_rst == 1'b0", _reset, "register__"),
]


def trials_of(
    slips: Slips, files: dict[str, str], subject: Subject, sound: Induction, work: Path
) -> list[Trial]:
    lemma_of = {Bug(text, FILE, old, new, label): lemma for text, old, new, lemma, label in slips}

    def attempt(bug: Bug, folder: Path) -> list[str]:
        design = elaborated(bug.among(files))
        machine = read_machine(design, subject.flat, subject.parameters, None, folder)
        # Were the registers numbered otherwise, the lemma would fail whatever the bug.
        if machine.registers != sound.lemmas.machine.registers:
            return []
        job = lemma_of[bug](Lemmas(machine, subject.flat, sound.case.fixed), sound.schedule)
        return sby.run(job, "bmc", folder).failed

    def with_a_low_bound() -> list[str]:
        lemmas = copy(sound.lemmas)
        lowered = next(x for x, step in lemmas.cuttable.items() if step.operator == "add")
        lemmas.bounds = lemmas.bounds | {lowered: lemmas.bounds[lowered] - 1}
        return sby.run(lemmas.bounds_lemma(), "bmc", work / "bug-bound").failed

    low_bound = Trial("the bound of a sum too low by one", "k1_field.c", with_a_low_bound)
    return [*trials(lemma_of, attempt, work, "{}*"), low_bound]
