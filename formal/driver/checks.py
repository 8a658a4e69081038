"""Each C driver is memory safe and returns, whatever its device answers."""

from functools import partial
from pathlib import Path

from evidence import Check, Claim, Finding, Status
from evidence.bugs import Bug, Trial, planted, trials
from evidence.parallel import in_parallel
from formal import cbmc
from formal.driver.bugs import BUGS
from formal.driver.prover import MODELS, OPTIONS, Program
from formal.driver.subjects import DRIVERS, HARNESS, Driver


class Proof:
    """CBMC decides the covers together with the properties."""

    def __init__(self, driver: Driver, work: Path) -> None:
        self.driver, self.work = driver, work
        self.results: dict[str, dict[str, str]] = {}
        for model in MODELS:
            program = Program(driver, model, work / model.name)
            functions = list(dict.fromkeys([*program.public_functions(), *driver.inner_functions]))
            names = [f"{model.name}/{function}" for function in functions]
            self.results |= zip(names, in_parallel(program.check, functions), strict=True)
        self.verdicts = {name: cbmc.verdict(found) for name, found in self.results.items()}
        self.lapsed = [name for name, verdict in self.verdicts.items() if verdict != "proved"]

    def _gather(self, status: str, *, covers: bool) -> dict[str, list[str]]:
        found = {x: cbmc.with_status(self.results[x], status, covers=covers) for x in self.results}
        return {name: properties for name, properties in found.items() if properties}

    def prove(self) -> Finding:
        failing = self._gather("FAILURE", covers=False)
        for name in self.lapsed:
            reasons = (self._gather("SUCCESS", covers=True) | failing).get(
                name, ["no whole verdict"]
            )
            print(f"{name}: {'; '.join(reasons[:3])}; see {self.work / name}/cbmc.json")
        status: Status = "failed" if failing else "unknown" if self.lapsed else "proved"
        holding = [x for names in self._gather("SUCCESS", covers=False).values() for x in names]
        return Finding(
            status,
            {"functions": self.verdicts, "properties": cbmc.kinds(holding), "failing": failing},
        )

    def cover(self) -> Finding:
        unreached = self._gather("SUCCESS", covers=True)
        reached = {
            name: [cover.partition(": cover: ")[2] for cover in covers]
            for name, covers in self._gather("FAILURE", covers=True).items()
        }
        status: Status = "failed" if unreached else "unknown" if self.lapsed else "tested"
        return Finding(status, {"reached": reached, "unreached": unreached})

    def bugs(self) -> list[Trial]:
        places = BUGS[self.driver.name]

        def attempt(bug: Bug, folder: Path) -> list[str]:
            program = Program(self.driver, places[bug].model, folder, bug)
            return cbmc.with_status(program.check(places[bug].function), "FAILURE", covers=False)

        return trials(places, attempt, self.work, "*{}*")


def declare(driver: Driver) -> Check:
    claim = Claim(
        f"cbmc.{driver.name}",
        "Whatever the device answers, and after any sequence of calls, each function of "
        f"{driver.header} returns, and keeps its lock only for a task that is still running. None "
        "has an out-of-bounds access, an overflow, an undefined shift or a division by zero, or "
        "uses a register offset that is misaligned or outside the window.",
        Proof.prove,
        "On 32-bit ARM and on x86-64: all arguments that the header allows, null and overlapping "
        f"ones included, every poll limit, and a failure of any callback.{driver.limits}",
        "A callback returns, and changes only its outputs. One thread uses a device. Callers see a "
        f"stand-in for {', '.join(driver.inner_functions)}; the real code is proved against each "
        "stand-in.",
        reach="proved",
        link="drivers",
        gaps=["G9"],
        summary="Whatever the device answers, the C drivers are memory safe, and return.",
    )
    covers = Claim(
        f"sanity.cbmc.covers.{driver.name}",
        f"The proof of each function of {driver.header} reaches its end, through success and, "
        "where the function waits, through a timeout.",
        Proof.cover,
        "One run for each cover.",
    )
    caught = f"CBMC finds each bug planted in {driver.folder}."
    return Check(
        __name__,
        f"cbmc-{driver.name}",
        partial(Proof, driver),
        [claim],
        [covers],
        [planted(f"sanity.cbmc.bugs.{driver.name}", caught, Proof.bugs)],
        method=f"Loop contracts with a decreasing measure; cbmc {' '.join(OPTIONS)}",
        tools=["cbmc", "clang"],
        trust=cbmc.TRUST,
        inputs=[driver.folder / "*.[ch]", *driver.other_headers],
        specification=[f"{HARNESS}/*"],
        goals=[driver.goal],
    )


CHECKS = list(map(declare, DRIVERS.values()))
