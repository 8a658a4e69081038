"""The three jobs. Each is a proof, or with `searches` a search for covers and bugs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bluespec import wide
from bluespec.wide import layout
from bluespec.wide.regmap import REGISTER_MAP, Command, kinds
from evidence import Json
from evidence.elaboration import read_verilog
from evidence.inputs import files
from evidence.templates import render
from formal import sby
from formal.hierarchy import Hierarchy
from formal.memory_cuts import any_contents, any_words, naming_words

CORE, ENGINE, HASH = wide.MODULE, "mkWideEngine", "mkSha256"
ROM, RAM = (name.removesuffix(".v") for name in wide.MEMORIES)
# As in WideCore.bsv.
PHASES = "booting clearing idle emptying admitting starting running wiping finishing".split()  # noqa: SIM905
# Far fewer than a wipe takes.
FLUSH_CYCLES = 24
_SEARCH_DEPTHS = {"pair": 4, "core": 5, "flush": 3}

_ARITHMETIC = f"cutpoint {HASH} module_* mkBinary* k1_binary_*"
# Of the engine's registers, these hold what comes from the memory. All others must be alike in two.
_ENGINE_DATA = (
    "datapath_",
    "field_",
    "rg_write",
    "rg_index",
    "rg_outcome",
    "words_",
    "control_",
    "hash.",
    "ram.",
)
_CORE_DATA = (
    "bus_rg_wdata",
    "bus_rg_rdata",
    "rg_incoming",
    "rg_outgoing",
    "rg_outcome",
    "rg_alarm",
)
_AFTER_OUTCOME = ("rg_released", "rg_gets", "rg_put", "slots_rg_held")
_STEERING = ("datapath_rg_swaps", "datapath_rg_drops")


@dataclass(frozen=True)
class Design(Hierarchy):
    commands: Sequence[Command]

    @staticmethod
    def read(patterns: Sequence[str], commands: Sequence[Command]) -> "Design":
        return Design(read_verilog(*(path for x in patterns for path in files(x))), commands)


def _values(design: Design) -> Json:
    rows = [*REGISTER_MAP["registers"], *REGISTER_MAP["operands"], *REGISTER_MAP["results"]]
    paths = {
        **{"operation": "engine.rg_candidate", "place": "engine.rg_place"},
        **{"stored": "engine.ram.data", "word": "rg_outgoing"},
        **{"command": "rg_command", "lengths": "rg_lengths", "order": "engine.datapath_rg_order"},
    }
    return {
        **{row["name"].lower(): row["offset"] for row in rows},
        "widths": {name: design.width(CORE, path) for name, path in paths.items()},
        **{"layout": layout, "phases": PHASES, "kinds": kinds(design.commands)},
    }


def _job(
    name: str, design: Design, cuts: list[str], *, searches: bool, **values: object
) -> sby.Job:
    """The induction is over one cycle, so a search without a bug can find nothing."""
    depth = _SEARCH_DEPTHS[name] if searches else 1
    harness = design.connected(
        render(__file__, f"{name}.sv", _values(design) | values, searches=searches)
    )
    return sby.flat_job(
        name, design.files(CORE), harness, depth, before=naming_words(ROM), cuts=cuts
    )


def pair(design: Design, *, searches: bool) -> sby.Job:
    own = design.registers(CORE)
    secret = (*(f"engine.{x}" for x in _ENGINE_DATA), *_CORE_DATA, *_AFTER_OUTCOME)
    values = {
        "public": [name for name in own if not name.startswith(secret)],
        "flags": [name for name in own if name.startswith("slots_rg_held")],
    }
    cuts = [_ARITHMETIC, *any_words(ROM, RAM)]
    return _job("pair", design, cuts, searches=searches, **values)


def core(design: Design, *, searches: bool) -> sby.Job:
    own = design.module(CORE).registers
    guarded = [name for name in own if f"{name}_parity" in own]
    cuts = [_ARITHMETIC, *any_words(ROM), *any_contents(RAM)]
    return _job("core", design, cuts, searches=searches, guarded=guarded)


def flush(design: Design, *, searches: bool) -> sby.Job:
    own = design.module(ENGINE).registers
    held = [x for x in own if x.startswith(("datapath_", "rg_write_word"))]
    values = {
        "datapath": [name for name in held if not name.startswith(_STEERING)],
        "hashing": design.module(HASH).registers,
        "flush_cycles": FLUSH_CYCLES,
    }
    cuts = [*any_words(ROM), *any_contents(RAM)]
    return _job("flush", design, cuts, searches=searches, **values)


def only(job: sby.Job, label: str) -> sby.Job:
    """With that one assertion, so that no other can end the search first."""
    harness = re.sub(rf"\b(?!{label}:)\w+: assert \(", "if (0) assert (", job.files["proof.sv"])
    return replace(job, files=job.files | {"proof.sv": harness})
