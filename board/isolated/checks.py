"""The steps that make the isolated signer's Verilog, and what is proved of it."""

from functools import partial
from pathlib import Path

from board import enclave
from board.cores import ISOLATED
from board.design import BoardDesign
from board.isolated import bugs, mailbox, reach, rom, soft_core
from evidence import Check, Claim
from evidence.bugs import Bug, Trial, planted, trials
from formal import sby

DESIGN = BoardDesign.of(ISOLATED)
_claim = partial(Claim, reach="proved", link="isolation", gaps=["G18"])

MAILBOX = _claim(
    "formal.isolated.mailbox",
    "Once the isolated signer is locked, it stays so through any reset. Every input of its enclave "
    "is then constant or comes from the stream's pins, but for one bit that says whether the "
    "mailbox has a free slot. Only an acknowledgement of the oldest message frees one. Only the "
    "enclave writes a slot, and only a free one. A read gives that message, the mailbox's counts, "
    "the lock, the enclave's word of state or a constant.",
    lambda work: sby.decide(
        [mailbox.job(DESIGN.verilog(), mailbox.INDUCTION_DEPTH)], "prove", work
    ),
    "Unbounded time from configuration, for any accesses, legal or not, and resets at any moment.",
    "The enclave's outputs are arbitrary. The soft core and its firmware are tested, not proved.",
    summary="After the isolated signer's lock, the ARM can only read its mailbox and acknowledge.",
)
ENCLAVE = _claim(
    "formal.isolated.enclave",
    "In the isolated signer's enclave, the soft core alone drives the signing core, chooses where "
    "its memory is written, and speaks to the mailbox. Neither the mailbox nor the ARM can delay "
    "its bus or the stream. The frames' bytes go to their SHA-256 unit and nowhere else.",
    lambda work: reach.decide(DESIGN.verilog(), work / "reach"),
    "Every path, through any number of registers.",
    "The soft core and its firmware are tested, not proved: they see the hashes and the key, and "
    "choose what goes into the mailbox.",
    "Yosys flattens the enclave, and each pin is traced back to all that can affect it.",
    summary="In its enclave the soft core is the only master, nothing outside can stall it or the "
    "stream, and the frames go only to their hash.",
)


def _bugs(work: Path) -> list[Trial]:
    def at_mailbox(bug: Bug, folder: Path) -> list[str]:
        job = mailbox.job(bug.among(DESIGN.verilog()), mailbox.SEARCH_DEPTH)
        return sby.run(job, "bmc", folder).failed

    def in_enclave(bug: Bug, folder: Path) -> list[str]:
        return reach.objections(bug.among(DESIGN.verilog()), folder)

    found = trials(bugs.MAILBOX, at_mailbox, work / "mailbox")
    return found + trials(bugs.ENCLAVE, in_enclave, work / "enclave")


CHECKS = [
    Check(
        soft_core.__name__,
        "isolated-soft-core",
        soft_core.make,
        tools=["yosys"],
        products=[enclave.SOFT_CORE],
        work=enclave.FOLDER / "soft-core",
    ),
    Check(
        rom.__name__,
        "isolated-firmware",
        rom.make,
        tools=["clang"],
        inputs=rom.INPUTS,
        products=[enclave.FIRMWARE],
        work=enclave.FOLDER / "firmware",
    ),
    Check(
        __name__,
        "equiv-isolated",
        claims=[MAILBOX, ENCLAVE],
        covers=[
            Claim(
                "sanity.isolated.covers",
                "The signer can be provisioned and locked, and then read, acknowledged and reset.",
                lambda work: sby.decide(
                    [mailbox.job(DESIGN.verilog(), mailbox.SEARCH_DEPTH)], "cover", work
                ),
                "One trace for each cover.",
            )
        ],
        bugs=[
            planted(
                "sanity.isolated.bugs",
                "Each way in or out that is planted in the isolated signer breaks the rule that "
                "should notice.",
                _bugs,
            )
        ],
        method="SymbiYosys with Bitwuzla: k-induction.",
        tools=sby.TOOLS,
        trust=sby.TRUST,
        inputs=[*DESIGN.inputs, mailbox.HEADER],
        goals=DESIGN.equiv_goals,
        work=Path("build/equiv/isolated"),
    ),
]
