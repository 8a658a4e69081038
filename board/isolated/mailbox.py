"""The job that proves what the ARM can do at the isolated signer's mailbox."""

from dataclasses import replace
from pathlib import Path

from board.enclave import ENCLAVE, MODULE
from evidence.elaboration import Verilog, describe
from evidence.templates import render
from extracted.defines import defined_numbers
from formal import sby

HEADER = Path("host/isolated/k1isolated_mailbox.h")
INDUCTION_DEPTH = 3
# A reset, a write that locks, a post, a read and an acknowledgement.
SEARCH_DEPTH = 10
# The mailbox's registers of which the harness speaks.
_SHOWN = "oldest", "waiting", "newest", "write_at", "word", "is_whole"


def constants() -> dict[str, int]:
    return defined_numbers("K1ISOLATED", HEADER)


def job(verilog: Verilog, depth: int) -> sby.Job:
    modules = MODULE, ENCLAVE, "k1_mailbox", "k1_words"
    needed = {f"{x}.v": verilog[f"{x}.v"] for x in modules}
    top, enclave, box, _ = (describe(*file) for file in needed.items())
    shown = {name: box.widths[name] for name in _SHOWN}
    harness = render(__file__, "mailbox.sv", constants(), top=top, enclave=enclave, shown=shown)
    # Each pin of the enclave becomes a port, and what it holds goes.
    setup = [f"blackbox {ENCLAVE}", f"hierarchy -top {MODULE}"]
    setup += [f"expose -evert -sep _ {MODULE}/c:enclave", "flatten"]
    setup += [f"expose {MODULE}/w:box.{name}" for name in shown]
    return replace(
        sby.flat_job("mailbox", needed, harness, depth, setup=setup), engine=sby.INCREMENTAL
    )
