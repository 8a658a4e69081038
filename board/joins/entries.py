"""Why each lemma may assume what it does. The contracts are all that is taken on trust."""

from extracted.curves import SECP256K1
from extracted.kernels import binary, units
from formal.joins.ledger import (
    Asserted,
    Congruence,
    Contract,
    Entry,
    EvenWords,
    FixedWord,
    Instance,
)

# Their names, and those of their stages, are the same for every curve.
UNITS = units(SECP256K1)
_ALIKE = "Two copies that are compared start alike, but for what may hold a secret."
_CONTRACTS: list[Entry] = [
    ("*", "first_reset", Contract("The first cycle is a reset.")),
    ("*", "alike_at_power_up*", Contract(_ALIKE, at_power_up=True)),
    (
        "*",
        "configured_constants*",
        Contract("Configuration gives each copy of the register file the same constants.", True),
    ),
    (
        "wide.flush",
        "configured_zero",
        Contract(
            "Configuration gives the RAM its word ZERO, with no write on its way there.", True
        ),
    ),
    (
        "isolation.taint",
        "tainted_at_power_up",
        Contract("At power-up, the monitor takes all data to be secret.", at_power_up=True),
    ),
    (
        "*.pair",
        "only_operands_differ",
        Contract("The two cores are written the same data, but in their operands."),
    ),
    (
        "sequencer.*",
        "answers_are_compressions",
        Contract("The hash contract's `answer` is what the specification's 64 rounds will give."),
    ),
    ("*.axi", "gp[01]_*", Contract("The processor keeps the AXI3 rules.")),
]

ENTRIES: list[Entry] = [
    *_CONTRACTS,
    *(
        (f"units.{unit.name}_refinement", f"{x.name}__lemma*", Instance(f"units.{x.name}"))
        for unit in (*UNITS, binary.UNIT)
        for x in unit.stages
    ),
    ("sequencer.sha256", "round_lemma_*", Instance("sequencer.round")),
    ("sequencer.*", "sha256__state", Asserted("sequencer.sha256", "hash_state")),
    *(("sequencer.*", f"{x.name}__*", Asserted(f"units.{x.name}_refinement")) for x in UNITS),
    ("sequencer.core", "*", Asserted("sequencer.engine")),
    ("*", "function_*", Congruence()),
    ("isolation.core", "*_is_even", EvenWords()),
    (
        "isolation.core",
        "constants_are_even_*",
        Asserted("isolation.memories", "constants_are_even_0"),
    ),
    ("isolation.core", "microcode_stays", Asserted("isolation.memories")),
    (
        "isolation.microcode",
        "starts_at_an_entry",
        Asserted("isolation.core", "wiping_starts_at_an_entry"),
    ),
    ("isolation.pair", "*_is_quiet", Asserted("isolation.core", "reads_see_no_parity_alarm")),
    (
        "isolation.pair",
        "*_returns_after_a_call",
        Asserted("isolation.microcode", "returns_after_a_call"),
    ),
    ("wide.*", "entry_zero_halts", FixedWord()),
    ("wide.flush", "the_engine_is_stopped", Asserted("wide.core")),
]
