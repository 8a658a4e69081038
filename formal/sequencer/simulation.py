"""Drive a proof's own harness through one run in Yosys's simulator.

A run that keeps every assumption is a witness for the covers that it reaches, and a counterexample
to the assertions that it breaks. The solver would take minutes to find one as long.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from bluespec.memories import VERILOG, Memory
from evidence import yosys
from evidence.elaboration import elaborated
from evidence.templates import render
from formal import sby


@dataclass(frozen=True)
class Run:
    """`cycles` are the pins that change in each. Whatever else is arbitrary has a fixed value."""

    cycles: list[dict[str, int]]
    memories: dict[str, dict[int, int]] = field(default_factory=dict)
    watched: int | None = None


@dataclass(frozen=True)
class Seen:
    """Up to the first assumption that the run breaks."""

    reached: set[str]
    failed: set[str]
    kept_assumptions: bool


def _with_contents(name: str, words: dict[int, int]) -> dict[str, str]:
    """The elaborated memory, with these words and no others."""
    lines = (f"initial memory[{x}] = {y.bit_length() + 1}'h{y:x};\n" for x, y in words.items())
    text = Memory.read(VERILOG / name).with_only(())
    return elaborated({name: text.replace("endmodule", "".join(lines) + "endmodule")})


def simulate(job: sby.Job, run: Run, folder: Path) -> Seen:
    pins: dict[str, dict[int, int]] = {}
    for cycle, changes in enumerate(run.cycles):
        for pin, value in changes.items():
            pins.setdefault(pin, {})[cycle] = value
    files = job.files | {"bench.sv": render(__file__, "bench.sv", pins=pins)}
    for name, words in run.memories.items():
        files |= _with_contents(name, words)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")

    # The job's own script, but for its checks and what only helps the solver.
    flat = job.script[: job.script.index("check -assert")]
    script = [
        *(line for line in flat if not line.startswith("select") and "$meminit" not in line),
        *("memory_collect", "cd proof", "delete t:$anyseq t:$anyconst"),
        *[f"connect -nounset -set watched 8'd{run.watched}"] * (run.watched is not None),
        *("setundef -undriven -random 1", "cd", "opt_clean"),
        *(
            "read_verilog -sv bench.sv",
            "hierarchy -top bench",
            "proc",
            "async2sync",
            "chformal -lower",
        ),
        f"sim -q -zinit -clock CLK -n {len(run.cycles) + 1} -summary seen.json",
    ]
    yosys.run(script, folder, f"a run of {job.name}")
    events = json.loads((folder / "seen.json").read_bytes())["assertions"]
    end = min((x["step"] for x in events if x["type"] == "$assume"), default=None)

    def labels(kind: str) -> set[str]:
        valid = (x for x in events if end is None or x["step"] < end)
        return {x["path"][-1].lstrip("\\") for x in valid if x["type"] == kind}

    return Seen(labels("$cover"), labels("$assert"), kept_assumptions=end is None)
