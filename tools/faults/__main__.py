"""Flip seeded single bits while the simulated core signs, in both modes, and record the counts."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import click

from formal.parallel import in_parallel
from tools.claims import Claim, hashes
from tools.faults import bench, plan
from tools.faults.state import VERILOG, Element, find_state
from tools.faults.verdict import OK, RELEASED, Verdict, is_valid, judge

WORK = Path("build/faults")
FEWEST_FLIPS = 2000
# Each batch has its own keys, slot and digest, and every other one has entropy.
BATCH_FLIPS = 500
LISTED_FLIPS = 20


class Trial(NamedTuple):
    flip: bench.Flip
    stratum: str
    verdict: Verdict


def run_batch(
    program: Path,
    state: Sequence[Element],
    seed: int,
    checked: bool,
    number: int,
    count: int | None,
) -> list[Trial]:
    """With no count, it sweeps."""
    random = Random(f"{seed} {number}")
    signing = plan.draw_signing(random, checked=checked, with_entropy=number % 2 == 1)
    survey = bench.run(program, signing, watched=plan.watched(state))
    if survey.fault_free.status != OK or not is_valid(signing, survey.fault_free.signature):
        raise click.ClickException("the core gives no valid signature even without a flip")
    planner = plan.Planner(state, survey, random)
    planned = sorted(planner.sweep() if count is None else planner.sample(count))
    answers = bench.run(program, signing, [flip for flip, _ in planned]).flipped
    return [
        Trial(flip, stratum, judge(signing, survey.fault_free, answer))
        for (flip, stratum), answer in zip(planned, answers, strict=True)
    ]


def tally(trials: Sequence[Trial]) -> dict[str, int]:
    counts = Counter(trial.verdict for trial in trials)
    return {verdict.value: counts[verdict] for verdict in Verdict}


def evidence(trials: Sequence[Trial]) -> dict[str, object]:
    strata = sorted({trial.stratum for trial in trials})
    released = [trial.flip._asdict() for trial in trials if trial.verdict in RELEASED]
    return {
        "flips": len(trials),
        "released_and_different": len(released),
        "verdicts": tally(trials),
        "strata": {name: tally([x for x in trials if x.stratum == name]) for name in strata},
        "registers_and_memories_hit": len({trial.flip.name for trial in trials}),
        "first_released": released[:LISTED_FLIPS],
    }


@click.command(help=__doc__)
@click.option("--flips", type=click.IntRange(FEWEST_FLIPS), default=FEWEST_FLIPS, help="Per mode.")
@click.option("--seed", type=int, default=1)
@click.option("--sweep", is_flag=True, help="Also every narrow bit at each change of phase.")
def main(flips: int, seed: int, sweep: bool) -> None:
    code = [*Path("tools/faults").glob("*.py"), *bench.SOURCES, *bench.DRIVER]
    hashed = hashes([*VERILOG, *code])
    state = find_state(WORK)
    program = bench.build(state, WORK)
    flip_flops = sum(x.width for x in state if not x.is_memory)
    memory_bits = sum(x.width * x.words for x in state if x.is_memory)
    batches = [min(BATCH_FLIPS, flips - first) for first in range(0, flips, BATCH_FLIPS)]

    holding = []
    for checked in (True, False):
        began, counts = time.monotonic(), [*[None] * (sweep and checked), *batches]
        run = partial(run_batch, program, state, seed, checked)
        trials = [x for batch in in_parallel(run, range(len(counts)), counts) for x in batch]
        verdicts = tally(trials)
        print(f"{'Checked' if checked else 'Unchecked'} mode, {len(trials):,} flips:")
        print("\n".join(f"{count:>9,}  {verdict}" for verdict, count in verdicts.items()))
        if checked:
            claim_id = "sim.faults"
            statement = "In checked mode, no flip released a signature other than the right one."
            holds = verdicts[Verdict.FAULT] > 0 and not any(verdicts[x] for x in RELEASED)
        else:
            claim_id = "sanity.faults.unchecked"
            statement = "Without checked mode, flips release wrong signatures, some of them valid."
            holds = all(verdicts[x] for x in RELEASED)
        holding.append(
            Claim(
                id=claim_id,
                statement=statement,
                method="Verilator, through the C driver, with one bit of state flipped in each run "
                "of SIGN or SIGN_WITH_ENTROPY. Yosys lists the state.",
                bounds=f"{len(trials):,} flips from seed {seed}, among {flip_flops:,} flip-flops "
                f"and {memory_bits:,} bits of memory, at any cycle of the driver's call. The bus's "
                "own registers are flipped only while the core is busy.",
                rerun=f"make faults FLIPS={flips} SEED={seed}{' SWEEP=1' * sweep}",
                inputs=hashed,
                tools=["g++", "verilator", "yosys"],
                seconds=time.monotonic() - began,
                status="tested" if holds else "failed",
                evidence=evidence(trials),
            ).record()
        )
    sys.exit(not all(holding))


if __name__ == "__main__":
    main()
