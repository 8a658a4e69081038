"""Harnesses that assume too much, or prove too little, and the assumption that must be refused."""

from evidence.bugs import Bug
from formal.joins.ledger import Asserted, Entry

_HARNESS = "proof.sv"
CIRCLES: list[Entry] = [
    ("isolation.core", "microcode_stays", Asserted("isolation.microcode")),
    ("wide.core", "entry_zero_halts", Asserted("wide.flush")),
]

# By the lemma that is altered: what, where, and the lemma and the labels that are then refused.
_EDITS = {
    "isolation.memories": [
        ("a lemma that proves less", _HARNESS, ">= 128", ">= 129", "isolation.core: constants_*0"),
        (
            "a lemma that needs more of its environment",
            _HARNESS,
            "endmodule",
            r"always @* first_reset: assume (!writes); \g<0>",
            "isolation.core: microcode_stays",
        ),
    ],
    "isolation.core": [
        (
            "a word of odd parity",
            "k1_table_rom.il",
            r"(DATA \d+'[01]*)0",
            r"\g<1>1",
            "isolation.core: table_*",
        ),
    ],
    "isolation.taint": [
        (
            "equal outputs assumed of unequal inputs",
            _HARNESS,
            r"== \\right(\.table_rom\.address)",
            r"== \\left\1",
            "isolation.taint: function_table_rom_word",
        ),
        (
            "a power-up state assumed for ever",
            _HARNESS,
            r"(tainted_at_power_up: assume \()checked",
            r"\1!reset_n",
            "isolation.taint: tainted_at_power_up",
        ),
        (
            "a contract that speaks of the design",
            _HARNESS,
            r"\(began \|\| !reset_n",
            r"\g<0> && !writes",
            "isolation.taint: first_reset",
        ),
    ],
    "units.adder_refinement": [
        (
            "an assumption without a ground",
            _HARNESS,
            "endmodule",
            r"always @* idle: assume (!EN_start); \g<0>",
            "units.adder_refinement: idle",
        ),
        (
            "a stage's lemma used without its premise",
            _HARNESS,
            r"if \(halves_same_inputs\)",
            "",
            "units.adder_refinement: add_middle__lemma*",
        ),
        (
            "a stage's lemma used before the run began",
            _HARNESS,
            r"if \(at_age\[2\]\) begin",
            "if (started[2]) begin",
            "units.adder_refinement: add_middle__lemma*",
        ),
    ],
    "sequencer.engine": [
        (
            "a contract that promises more than the multiplier's proof",
            "multiplier_contract.sv",
            r"EN_start \? 7",
            "EN_start ? 3",
            "sequencer.engine: multiplier__*",
        ),
    ],
    "wide.core": [
        (
            "a word that the ROM does not hold",
            _HARNESS,
            r"(rom\.word +==) 0\)",
            r"\1 1)",
            "wide.core: entry_zero_halts",
        ),
        (
            "a word assumed at more than one address",
            _HARNESS,
            r"(rom\.address +)== 0\)",
            r"\1[10:1] == 0)",
            "wide.core: entry_zero_halts",
        ),
        (
            "an engine that is shown to stop in fewer phases",
            _HARNESS,
            r"the_engine_is_stopped: assert \(",
            r"\g<0>idle || ",
            "wide.flush: the_engine_is_stopped",
        ),
    ],
}
BUGS = {Bug(*row): lemma for lemma, rows in _EDITS.items() for row in rows}
