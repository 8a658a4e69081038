"""Prove that a mutant's outputs equal the original's in every cycle, with Yosys and ABC."""

import subprocess
from pathlib import Path

# Of processor time, so that a busy machine gives the same answer.
LIMIT_SECONDS = 20


def equivalent(original: list[str], mutated: list[str], work: Path) -> bool:
    """Each list is a Yosys script that leaves one flat module. Registers start from zero."""
    work.mkdir(parents=True, exist_ok=True)
    script = []
    for name, reading in {"gold": original, "gate": mutated}.items():
        script += [*reading, "hierarchy -auto-top", f"rename -top {name}", f"design -stash {name}"]
    script += [
        *(f"design -copy-from {name} {name}" for name in ("gold", "gate")),
        *("miter -equiv -flatten gold gate miter", "hierarchy -top miter"),
        # Each side may give anything for a bit that it leaves undefined.
        *("setundef -undriven -anyseq", "zinit -all", "opt -keepdc -noff", "techmap"),
        *("setundef -anyseq", "aigmap", "opt_clean", "write_aiger -zinit miter.aig"),
    ]
    commands = [
        ["yosys", "-q", "-p", "; ".join(script)],
        ["yosys-abc", "-c", "read miter.aig; strash; dprove"],
    ]
    for command in commands:
        done = subprocess.run(
            ["prlimit", f"--cpu={LIMIT_SECONDS}", "--core=0", *command],
            cwd=work,
            capture_output=True,
            text=True,
            check=False,
        )
        (work / f"{command[0]}.log").write_text(done.stdout + done.stderr, encoding="utf-8")
        if done.returncode:
            return False
    return "Networks are equivalent" in done.stdout or "\nUNSATISFIABLE" in done.stdout
