"""Simulate a machine with Icarus, to refute it quickly or to suggest invariants. Not trusted."""

import subprocess
from dataclasses import dataclass, field

from evidence import Refuted, Unknown
from evidence.templates import render
from extracted.analysis import Numbers, evaluate
from extracted.frontend.print_verilog import input_name, output_name
from formal.hls.machine import Machine
from formal.hls.subject import Subject

MAX_LATENCY = 1000
TIMEOUT_SECONDS = 300


@dataclass
class Run:
    """One operation. A state is all the registers' bits as text, the lowest of q0 first."""

    values: Numbers
    states: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Trace:
    runs: list[Run]
    # Every state in which an operation started, or could have.
    resting: list[str]


def _lines(machine: Machine, subject: Subject, samples: list[list[int]]) -> list[str]:
    bench = render(
        __file__,
        "hls_bench.v",
        machine=machine,
        inputs={input_name(port): x.width for port, x in subject.flat.inputs.items()},
        outputs={output_name(port): x.width for port, x in subject.flat.outputs.items()},
        runs=samples,
        max_latency=MAX_LATENCY,
    )
    work = machine.verilog.parent
    (work / "bench.v").write_text(bench, encoding="utf-8")
    for command in (["iverilog", "-g2012", "bench.v", machine.verilog.name], ["vvp", "a.out"]):
        done = subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), *command], cwd=work, capture_output=True, text=True
        )
        if done.returncode:
            raise Unknown(f"the simulation in {work} did not finish\n{done.stderr[-500:]}")
    return [line for line in done.stdout.splitlines() if line[1:2] == " "]


def simulate(
    machine: Machine, subject: Subject, samples: list[list[int]], into: Trace | None = None
) -> Trace:
    """A trace that the caller gives keeps the runs so far, even if this raises."""
    trace, running = into or Trace([], []), False
    for line in _lines(machine, subject, samples):
        kind, state, done, ready, *outputs = line.split()
        if kind in "is":
            trace.resting.append(state[::-1])
        if kind == "i" and done != "0":
            raise Refuted("ap_done is high while no operation runs")
        if kind == "s":
            trace.runs.append(Run(evaluate(subject.flat, samples[len(trace.runs)])))
        if kind in "sc":
            run, running = trace.runs[-1], done != "1"
            run.states.append(state[::-1])
            if ready != done:
                raise Unknown(
                    f"ap_ready and ap_done differ in cycle {len(run.states) - 1}; "
                    "the proof does not handle RTL that overlaps operations"
                )
            expected = [run.values[x] for x in subject.flat.outputs.values()]
            if not running and (found := [int(word, 16) for word in outputs]) != expected:
                raise Refuted(
                    "the RTL differs from the C in simulation\n"
                    f"  given  {subject.show_inputs(samples[len(trace.runs) - 1])}\n"
                    f"  RTL    {subject.show_outputs(found)}\n"
                    f"  C      {subject.show_outputs(expected)}"
                )
    if running:
        given = subject.show_inputs(samples[len(trace.runs) - 1])
        raise Unknown(f"no ap_done within the limit of {MAX_LATENCY} cycles, given {given}")
    return trace
