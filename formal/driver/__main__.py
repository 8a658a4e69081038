"""Prove a C driver memory safe and terminating, whatever its device answers; record the claims."""

import sys
import time
from functools import partial
from pathlib import Path

import click

from formal import cbmc
from formal.bug import Outcome, verdict_on
from formal.driver.bugs import BUGS, Planted
from formal.driver.prover import CHECKS, MODELS, Program, ToolError
from formal.driver.subjects import DRIVERS, Driver
from formal.parallel import in_parallel
from tools.claims import Claim, Status, hashes


def prove(driver: Driver, work: Path, claim: partial[Claim]) -> bool:
    began = time.monotonic()
    results: dict[str, dict[str, str]] = {}
    for model in MODELS:
        program = Program(driver, model, work / model.name)
        functions = [*program.public_functions(), *driver.inner_functions]
        names = [f"{model.name}/{function}" for function in functions]
        results |= zip(names, in_parallel(program.check, functions), strict=True)

    def gather(status: str, *, covers: bool) -> dict[str, list[str]]:
        found = {name: cbmc.with_status(results[name], status, covers=covers) for name in results}
        return {name: properties for name, properties in found.items() if properties}

    verdicts = {name: cbmc.verdict(properties) for name, properties in results.items()}
    failing = gather("FAILURE", covers=False)
    unreached = gather("SUCCESS", covers=True)
    lapsed = [name for name, verdict in verdicts.items() if verdict != "proved"]
    for name in lapsed:
        reasons = failing.get(name) or unreached.get(name) or ["no whole verdict"]
        print(f"{name}: {'; '.join(reasons[:3])}; see {work / name}/cbmc.json")
    status: Status = "failed" if failing else "unknown" if lapsed else "proved"
    holding = [name for names in gather("SUCCESS", covers=False).values() for name in names]
    proved = claim(
        id=f"cbmc.{driver.name}",
        statement=f"Whatever the device answers, and after any sequence of calls, each function of "
        f"{driver.header} returns, with its lock free. None has an out-of-bounds access, an "
        "overflow, an undefined shift or a division by zero, or uses a register offset that is "
        "misaligned or outside the window.",
        bounds="On 32-bit ARM and on x86-64: all arguments that the header allows, null and "
        "overlapping ones included, every poll limit, and a failure of any callback."
        + driver.limits,
        abstractions="A callback returns, and changes only its outputs. One thread uses a device. "
        f"Callers see a stand-in for {', '.join(driver.inner_functions)}; the real code is proved "
        "against each stand-in.",
        status=status,
        seconds=time.monotonic() - began,
        evidence={"functions": verdicts, "properties": cbmc.kinds(holding), "failing": failing},
    ).record()
    reached = {
        name: [cover.partition(": cover: ")[2] for cover in covers]
        for name, covers in gather("FAILURE", covers=True).items()
    }
    covered = claim(
        id=f"sanity.cbmc.covers.{driver.name}",
        statement=f"The proof of each function of {driver.header} reaches its end, through success "
        "and, where the function waits, through a timeout.",
        bounds="One run for each cover.",
        status="failed" if unreached else "unknown" if lapsed else "tested",
        seconds=0,  # They are decided together with the proof.
        evidence={"reached": reached, "unreached": unreached},
    ).record()
    return proved and covered


def try_bug(driver: Driver, planted: Planted, folder: Path) -> Outcome:
    properties = Program(driver, planted.model, folder, planted.bug).check(planted.function)
    failing = cbmc.with_status(properties, "FAILURE", covers=False)
    by = [name for name in failing if planted.bug.caught_by in name]
    return planted.bug.outcome(bool(by), by)


def catch_bugs(driver: Driver, work: Path, claim: partial[Claim]) -> bool:
    began = time.monotonic()
    bugs = BUGS[driver.name]
    folders = [work / f"bug{number}" for number in range(len(bugs))]
    outcomes = in_parallel(partial(try_bug, driver), bugs, folders)
    return claim(
        id=f"sanity.cbmc.bugs.{driver.name}",
        statement=f"CBMC finds each bug planted in {driver.folder}.",
        seconds=time.monotonic() - began,
        **verdict_on(outcomes),
    ).record()


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(DRIVERS)))
def main(name: str) -> None:
    driver = DRIVERS[name]
    scripts = [*Path("formal/driver").glob("*.py"), Path("formal/cbmc.py"), Path("board/cores.py")]
    claim = partial(
        Claim,
        method=f"Loop contracts with a decreasing measure; cbmc {' '.join(CHECKS)}",
        rerun="make prove",
        inputs=hashes([*driver.files, *scripts]),
        tools=["cbmc", "clang"],
    )
    work = cbmc.WORK / name
    try:
        sys.exit(not (prove(driver, work, claim) and catch_bugs(driver, work, claim)))
    except ToolError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
