"""The claim that the project's checks settle each machine-chosen bug, for a sample and for all."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from math import ceil

from board.design import DECLARED
from evidence import Check, Claim, Finding, given, number_option
from extracted import FOLDER
from tools.mutate import campaign
from tools.mutate.targets import groups

FEWEST = 200
TESTED = ("board", "bus", "engine", "faults", "hls", "host")


def _measure(is_sample: bool) -> Finding:
    chosen, seed = groups(), number_option("MUTATE_SEED", 1)
    if is_sample:
        chosen = [replace(x, quota=x.in_sample) for x in chosen]
    elif given("MUTATE_COUNT"):
        scale = number_option("MUTATE_COUNT", 0, FEWEST) / sum(x.quota for x in chosen)
        chosen = [replace(x, quota=ceil(x.quota * scale)) for x in chosen]
    with ProcessPoolExecutor() as pool:
        rows = campaign.run(chosen, seed, pool)
    open_rows = [row for row in rows if not row.settled]
    print("", *open_rows, campaign.summary(rows), sep="\n")
    evidence = {"seed": seed, "mutants": [row.evidence() for row in rows]}
    bounds = f"{len(rows)} mutants, drawn with seed {seed}."
    return Finding("failed" if open_rows else "tested", evidence, bounds)


def declare(name: str, *, is_sample: bool) -> Check:
    claim = Claim(
        f"sanity.mutation{'.sample' * is_sample}",
        "Each machine-chosen bug in the extracted C, the RTL of each core for secp256k1, the "
        "microcode and the bus logic is caught by a proof or a test, or is harmless.",
        lambda _: _measure(is_sample),
    )
    design = [pattern for x in DECLARED if x.goal("equiv") == "equiv" for pattern in x.inputs]
    tests = ["tests/*.py", *(f"tests/{area}/*.*" for area in TESTED)]
    return Check(
        __name__,
        name,
        bugs=[claim],
        method="Each mutant is one changed line in a copy, judged by the checks that read that "
        "line. Timeouts, tool errors and hashes catch nothing.",
        tools=["bitwuzla", "cbmc", "clang", "coq", "iverilog", "llvm", "sby", "verilator", "yosys"],
        inputs=[FOLDER / "*", *design, "proofs/**/*.v", "host/driver/*", "host/sim/*", *tests],
        settings=given("MUTATE_SEED", "MUTATE_COUNT"),
        after=["coq-theorems"],
        goals=[name],
        is_shown=not is_sample,
    )


CHECKS = [declare("mutate", is_sample=False), declare("mutate-sample", is_sample=True)]
