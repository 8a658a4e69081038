"""The guarded words as the design has them, and the jobs that flip their bits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bluespec.regmap import REGISTER_MAP
from evidence.templates import render
from formal import interface, sby
from formal.hierarchy import Mismatch
from formal.isolation.design import MICROCODE, RAM, TABLE, Design
from formal.isolation.switched import SWITCH, Rewiring, with_switches
from formal.memory_cuts import any_words

TOP = "mkK1Core"
OFFSETS = {x["name"]: x["offset"] for x in REGISTER_MAP["registers"] + REGISTER_MAP["results"]}
_MEMORIES = {MICROCODE: "microcode", TABLE: "table", RAM: "constant"}
# For each kind of word, the name of its parity register and that of its value.
_KINDS = {
    "phase": (r"(rg_phase)_parity", r"\1"),
    "command": (r"(rg_command)_parity", r"\1"),
    "fetcher": (r"(engine\.fetch\.rg_phase)_parity", r"\1"),
    "place": (r"(engine\.fetch\.rg_\w+)_parity", r"\1"),
    "control": (r"(rg_\w+)_parity", r"\1"),
    "flags": (r"(keys_rg_slots_\d+)_parity", r"\1"),
    "key": (r"keys_rg_parities_(\d+)", r"keys_rg_keys_\1"),
    "operand": (r"operands_rg_parities_(\d+)", r"operands_rg_words_\1"),
    "result": (r"results_rg_parities_(\d+)", r"results_rg_words_\1"),
    "recovery_id": (r"results_rg_recovery_parity", "results_rg_recovery_id"),
}
# The longest trace is that of a flipped phase, which shows FAULT only after a wipe.
_SEARCH_DEPTH = 7
# Neither assumes the other. As one job, they take the solver four times as long.
LEMMAS = ("inputs", "alarm")


@dataclass(frozen=True)
class Word:
    kind: str
    module: str
    path: str
    parity_path: str
    width: int
    lanes: int
    """Each has one bit of the parity."""

    @property
    def name(self) -> str:
        return self.path.replace(".", "_")

    @property
    def parity(self) -> str:
        return self.parity_path.replace(".", "_")

    @property
    def registers(self) -> list[str]:
        """The names of its value and its parity, inside its module."""
        return [path.rpartition(".")[2] for path in (self.path, self.parity_path)]


def guarded_words(design: Design) -> list[Word]:
    """A parity register of no known kind is refused, so none can be left out."""
    modules = dict(design.instances(TOP))

    def word(parity: str) -> Word:
        for kind, (pattern, value) in _KINDS.items():
            if found := re.fullmatch(pattern, parity):
                paths = found.expand(value), parity
                module = modules[parity[: parity.rfind(".") + 1]]
                return Word(kind, module, *paths, *(design.width(TOP, path) for path in paths))
        raise Mismatch(f"the alarm's proof does not know what {parity} guards")

    return [word(register) for register in design.registers(TOP) if "parit" in register]


def _job(name: str, design: Design, depth: int, bugs: Sequence[Rewiring]) -> sby.Job:
    words, instances = guarded_words(design), list(design.instances(TOP))
    harness = render(
        __file__,
        "alarm.sv",
        interface.of(design.curve),
        job=name,
        words=words,
        memories=[(x, _MEMORIES[module]) for x, module in instances if module in _MEMORIES],
        bugs=bugs,
        switches=[x + SWITCH for x, module in instances if module in {x.module for x in bugs}],
    )
    cuts = [
        *any_words(*_MEMORIES),
        "cutpoint mkMultiplier mkAdder mkInverter mkDigits mkSha256",
    ]
    # All that read the register NAME, its own next value included, now read the wire NAME.i.
    before = [f"expose -cut {x.module}/w:{name}" for x in words for name in x.registers]
    after = sby.NAMELESS if bugs else []
    files, harness = design.files(TOP), design.connected(harness)
    return sby.flat_job(name, files, harness, depth, before=before, cuts=cuts, after=after)


def proof(lemma: str, design: Design) -> sby.Job:
    return _job(lemma, design, 1, ())


def proofs(design: Design) -> list[sby.Job]:
    return [proof(lemma, design) for lemma in LEMMAS]


def search(design: Design, bugs: Sequence[Rewiring]) -> sby.Job:
    job = _job("search", with_switches(design, bugs), _SEARCH_DEPTH, bugs)
    return replace(job, engine=sby.INCREMENTAL)
