"""How a secret may spread through the engine's registers, and what flushes it.

A taint is one bit for a group of registers. It needs no trust: the `taint` lemma shows on two
engines that whatever is not tainted is equal in both, and that every other register always is.
"""

from dataclasses import dataclass

from bluespec.microcode.isa import Opcode
from bluespec.microcode.model import trace
from formal.isolation.design import MICROCODE, Design


@dataclass(frozen=True)
class Taint:
    """A cycle later it is tainted if a source is: of `then` if `when` holds, or else of `sources`.

    `when` names one of the conditions in templates/monitor.sv.j2.
    """

    registers: str
    sources: str
    when: str = ""
    then: str = ""


# The monitor itself gives the other sources: the read ports `a` and `b`, what they `read` from the
# RAMs, the `sign` of an addition, what is `fed` forward into the hash, and the `value` written.
TAINTS = {
    "factors": Taint("multiplier.rg_operands", "factors", "multiplies", "a b"),
    "tiles": Taint("multiplier.rg_tiles", "factors"),
    "columns": Taint("multiplier.rg_columns", "tiles"),
    "total": Taint("multiplier.rg_total", "total columns", "restarts_total", "columns"),
    "lower": Taint("multiplier.rg_lower", "lower total", "restarts_lower", "total"),
    "folded": Taint("multiplier.rg_folded", "total"),
    "gathered": Taint("multiplier.rg_gathered", "lower folded"),
    "merged": Taint("multiplier.rg_merged", "gathered"),
    "half_product": Taint("multiplier.rg_halves", "merged"),
    "product": Taint("multiplier.rg_candidates", "half_product"),
    "terms": Taint("adder.rg_operands", "terms", "adds", "a b sign"),
    "begun": Taint("adder.rg_begun", "terms"),
    "half_sum": Taint("adder.rg_halves", "begun"),
    "sum": Taint("adder.rg_candidates", "half_sum"),
    "inverse": Taint("inverter.rg_state", "inverse", "inverts", "a"),
    "cursor": Taint("digits.rg_cursor", "cursor", "sets_cursor", "a"),
    "bits": Taint(
        "digits.rg_window digits.rg_teeth digits.rg_block", "bits", "takes_digit", "a cursor"
    ),
    "digit": Taint("digits.rg_negative digits.rg_index", "bits"),
    "point": Taint("table_rom.data", "digit"),
    "hash": Taint("sha256.rg_state", "hash fed", "sets_hash", "a"),
    "schedule": Taint("sha256.rg_schedule", "schedule", "takes_block", "a b"),
    "working": Taint(
        "sha256.rg_working sha256.rg_sum sha256.rg_sum_d",
        "working hash schedule",
        "primes",
        "hash schedule",
    ),
    "newest": Taint("registers.rg_newest", "newest", "writes", "value"),
    "older": Taint("registers.rg_older", "newest"),
    "ram_a": Taint(
        "registers.rams_0.data registers.rg_origins_0 registers.rg_constant_0", "read_a"
    ),
    "ram_b": Taint("registers.rams_1.data", "read_b"),
    "parities": Taint(
        "registers.constants_0_rg_parts registers.constants_1_rg_parts entries_rg_parts",
        "ram_a ram_b",
        "reads_table",
        "ram_a ram_b point",
    ),
    "damage": Taint("rg_damaged", "parities"),
    "a": Taint("", "next_a"),
    "b": Taint("", "next_b"),
}


def instructions(design: Design) -> list[int]:
    """The microcode's words, without their parity."""
    return design.memory(MICROCODE).values


def watched_sources(design: Design) -> list[int]:
    """The few registers that wiping reads. The monitor takes a read of any other to be tainted."""
    wiping = [x for x in trace(instructions(design), 0) if x.opcode != Opcode.CALL]
    return sorted({source for x in wiping for source in (x.a, x.b)})
