"""Calyx's RTL, or a user's own from another HLS tool, equals the field kernel's C."""

import glob
import shutil
from functools import partial
from pathlib import Path

from evidence import Check, Claim, Finding, Unknown, option
from evidence.bugs import planted
from evidence.elaboration import digests, elaborated
from extracted import FOLDER
from formal import sby
from formal.hls.bugs import IN_CALYX, Slips, trials_of
from formal.hls.field import field_subject
from formal.hls.machine import read_machine
from formal.hls.prover import Induction, Prover, steps
from formal.hls.rtl_folder import PATTERNS, read_rtl, rtl_paths
from hls import RTL_FOLDERS


def _summary(induction: Induction) -> dict[str, int]:
    return {
        "cycles from ap_start to ap_done": len(induction.schedule) - 1,
        "registers": len(induction.lemmas.machine.registers),
        "register values proved": sum(map(len, induction.schedule)),
        "lemmas": len(steps(induction.lemmas, induction.schedule)),
        "guesses corrected": induction.corrections,
    }


class Proof:
    def __init__(self, folder: str, top: str, is_ours: bool, work: Path) -> None:
        if not folder:
            raise Unknown("name the folder of your RTL: make equiv RTL=DIR")
        shutil.rmtree(work, ignore_errors=True)
        self.files, self.work = read_rtl(rtl_paths(Path(folder))), work
        self.subject = subject = field_subject(FOLDER / "k1_field.c")
        files = elaborated(self.files) if is_ours else self.files
        machine = read_machine(files, subject.flat, subject.parameters, top or None, work / "model")
        self.read = {"module": machine.module, "elaborated": digests(files)}
        self.division, self.inductions = Prover(machine, subject, work).prove()

    def prove(self) -> Finding:
        bounds = f"{self.division.covers} Any number of operations, back to back or apart."
        print(f"{self.read['module']}: {bounds}")
        summaries = {x.case.name: _summary(x) for x in self.inductions}
        return Finding("proved", self.read | summaries, bounds)

    def cover(self) -> Finding:
        """Between them, these two hold every assumption that any lemma makes."""
        jobs = [self.inductions[0].lemmas.bounds_lemma()]
        jobs += [x.lemmas.cycle_lemma(x.schedule, len(x.schedule) - 1, 1) for x in self.inductions]
        return sby.finding([(job, sby.run(job, "cover", self.work)) for job in jobs], "cover")


def _bugs(core: str, slips: Slips) -> Claim:
    return planted(
        f"sanity.equiv.bugs.{core}",
        f"Bugs planted in the {core} core's arithmetic, wiring, control and handshake make the "
        "lemma fail that should notice.",
        lambda x: trials_of(slips, x.files, x.subject, x.inductions[0], x.work),
        "SymbiYosys with Bitwuzla, on the invariants found for the sound RTL.",
    )


_SUMMARIES = {
    "hls": "The HLS kernel's RTL gives what its C gives, in a fixed number of cycles. There are "
    "two schedules from Calyx, and you can check your own.",
    "field": "The field core's Verilog, from Bluespec, gives what the same C gives, in a fixed "
    "number of cycles.",
}


def declare(core: str, name: str, folder: str, top: str = "", slips: Slips | None = None) -> Check:
    is_ours = name != "user"
    claim = Claim(
        f"equiv.{core}.{name}",
        "After a reset, whenever a caller holds ap_start and the inputs, the RTL in "
        f"{folder or 'a folder of yours'} raises ap_done and ap_ready once, with the result and "
        "status that k1_field in the C computes. The evidence gives the number of cycles, which is "
        "fixed in each case.",
        Proof.prove,
        abstractions="In each lemma, the C's earlier sums and products are arbitrary numbers "
        "within bounds that one more lemma proves.",
        method="SymbiYosys with Bitwuzla: an induction with one lemma for each cycle, on the real "
        "logic. Simulation suggests which C value each register holds; the lemmas prove it.",
        reach="proved",
        link=f"{core}-rtl" * is_ours,
        summary=_SUMMARIES[core],
    )
    covers = Claim(
        f"sanity.equiv.covers.{core}-{name}",
        "The lemmas' assumptions can all be met, and under them an operation finishes with a "
        "result other than zero.",
        Proof.cover,
        "One model for each cover.",
    )
    return Check(
        __name__,
        f"equiv-{core}-{name}",
        partial(Proof, folder, top, is_ours),
        [claim],
        [covers],
        [_bugs(core, slips)] if slips else [],
        method="SymbiYosys with Bitwuzla.",
        tools=[*sby.TOOLS, "clang", "iverilog", "llvm"],
        trust=sby.TRUST,
        inputs=[FOLDER / "*.[ch]", *(f"{glob.escape(folder)}/{x}" for x in PATTERNS if folder)],
        goals=["equiv" if is_ours else "equiv-rtl"],
        command="" if is_ours else "make equiv RTL=DIR",
        work=Path(f"build/equiv/{core}-{name}"),
    )


CHECKS = [
    declare("hls", "fast", str(RTL_FOLDERS["fast"]), slips=IN_CALYX),
    declare("hls", "small", str(RTL_FOLDERS["small"])),
    declare("hls", "user", option("RTL"), option("TOP")),
]
