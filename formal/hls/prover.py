"""Guess a schedule, run its lemmas, and correct the guess where the solver objects.

That it accepts a schedule only once all its steps have passed is trusted; the search is not.
"""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evidence import Unknown
from extracted.frontend.print_verilog import input_name, output_name
from extracted.frontend.program import Port
from formal import sby
from formal.hls.correspondence import Correspondence, guess_together
from formal.hls.lemmas import Lemmas, Schedule
from formal.hls.machine import Machine
from formal.hls.simulation import simulate
from formal.hls.subject import Case, Division, Subject

# A lemma looks further back for a register that holds a value which the C never names.
WINDOWS = (1, 8)
MAX_CORRECTIONS = 12
# A lemma that holds takes a few seconds.
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Step:
    """A lemma, by its ways of being stated, and the cycle whose invariant it concludes."""

    place: str
    concludes: int
    statements: list[Callable[[], sby.Job]]


@dataclass(frozen=True)
class Induction:
    """One that has gone through."""

    case: Case
    lemmas: Lemmas
    schedule: Schedule
    corrections: int


def steps(lemmas: Lemmas, schedule: Schedule) -> list[Step]:
    found = [
        Step("the reset", 0, [partial(lemmas.resting_lemma, schedule, "reset")]),
        Step("the wait for ap_start", 0, [partial(lemmas.resting_lemma, schedule, "wait")]),
    ]
    for cycle in range(len(schedule)):
        windows = sorted({min(window, cycle + 1) for window in WINDOWS})
        statements = [partial(lemmas.cycle_lemma, schedule, cycle, window) for window in windows]
        place = f"cycle {cycle} of {len(schedule) - 1}"
        found.append(Step(place, (cycle + 1) % len(schedule), list(statements)))
    return [*found, Step("the bounds of the C's values", 0, [lemmas.bounds_lemma])]


class Prover:
    def __init__(self, machine: Machine, subject: Subject, work: Path) -> None:
        self.machine, self.subject, self.work = machine, subject, work
        # By their whole text, so that a correction reruns only the lemmas that it changes.
        self._passed: set[tuple[str, ...]] = set()

    def objection(self, step: Step) -> sby.Result | None:
        """None if the step holds in one of its statements."""
        for statement in step.statements:
            job = statement()
            if (text := tuple(job.files.values())) in self._passed:
                return None
            result = sby.run(job, "bmc", self.work, TIMEOUT_SECONDS)
            if result.verdict == "pass":
                self._passed.add(text)
                # A lemma's files take megabytes, and there are hundreds.
                shutil.rmtree(result.log.parent)
                result.log.parent.with_name(f"{job.name}.bmc.sby").unlink()
                return None
            if result.verdict == "unknown":
                break
        return result

    def _first_failure(self, lemmas: Lemmas, schedule: Schedule) -> tuple[Step, sby.Result] | None:
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            ordered = steps(lemmas, schedule)
            for step, result in zip(ordered, pool.map(self.objection, ordered), strict=True):
                if result:
                    return step, result
                print(f"holds: {step.place}", flush=True)
            return None
        finally:
            pool.shutdown(cancel_futures=True)

    def _replay(self, result: sby.Result) -> None:
        """A counterexample whose inputs alone bring out a difference refutes the RTL."""
        if result.waveform:
            values = sby.final_values(result.waveform)
            count = len(self.subject.flat.inputs)
            sample = [values.get(f"given_{input_name(Port(1, i))}", 0) for i in range(count)]
            simulate(self.machine, self.subject, [sample])

    def describe(self, step: Step, result: sby.Result) -> str:
        names = {f"register__{i}": x.name for i, x in enumerate(self.machine.registers)}
        names |= {f"port__{name}": name for name in ("ap_done", "ap_ready")}
        for port in self.subject.flat.outputs:
            names[f"port__{output_name(port)}"] = self.subject.parameters[port.parameter]
        signals = ", ".join(dict.fromkeys(names.get(label, label) for label in result.failed))
        reason = result.reason or f"cannot show that {signals} holds what simulation suggests"
        waveform = f"\n  waveform: {result.waveform}" if result.waveform else ""
        return f"{step.place}: {reason}{waveform}\n  log: {result.log}"

    def _prove_case(self, case: Case, guess: Correspondence) -> Induction:
        lemmas = Lemmas(self.machine, self.subject.flat, case.fixed)
        objections: list[str] = []
        while failure := self._first_failure(lemmas, schedule := guess.schedule()):
            step, result = failure
            self._replay(result)
            objections.append(self.describe(step, result))
            print(f"objection at {objections[-1].splitlines()[0]}", flush=True)
            registers = [int(x.split("__")[1]) for x in result.failed if x.startswith("register__")]
            if not registers or len(objections) > MAX_CORRECTIONS:
                earlier = "".join(f"\n  after {text.splitlines()[0]}" for text in objections[:-1])
                raise Unknown(f"for {case.name}, stopped at {objections[-1]}{earlier}")
            for register in registers:
                guess.reject(step.concludes, register)
        return Induction(case, lemmas, schedule, len(objections))

    def _prove_division(self, cases: list[Case]) -> list[Induction]:
        traces = [simulate(self.machine, self.subject, case.samples) for case in cases]
        guesses = guess_together(self.machine, self.subject.flat, traces)
        while True:
            inductions = list(map(self._prove_case, cases, guesses))
            # One case may follow another, so all must rest alike. They differ
            # only if a later case corrected what they share, and then the earlier ones go again.
            if all(x.schedule[0] == inductions[0].schedule[0] for x in inductions):
                return inductions

    def prove(self) -> tuple[Division, list[Induction]]:
        """The first division of the inputs whose every case goes through."""
        reasons = []
        for division in self.subject.divisions:
            try:
                return division, self._prove_division(division.cases)
            except Unknown as error:
                reasons.append(str(error))
        raise Unknown("\n".join(dict.fromkeys(reasons)))
