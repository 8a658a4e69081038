"""The SymbiYosys jobs, and what each cuts out of the Verilog."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from bluespec.microcode import commands
from bluespec.regmap import COMMANDS
from evidence.bugs import Bug
from evidence.templates import render
from formal import interface, sby
from formal.isolation.certificate import UNIT_DEPTHS, certificate
from formal.isolation.design import MICROCODE, RAM, TABLE, Design
from formal.isolation.switched import SWITCH, Rewiring, with_switches
from formal.isolation.taint import TAINTS, instructions, watched_sources
from formal.memory_cuts import any_contents, any_words, naming_words

type Task = Literal["prove", "search", "replay"]

# A search ends as soon as it has found everything.
DEPTHS = {"search": 4, "replay": 60}
SIDES = ("left", "right")
MEMORIES = (MICROCODE, TABLE, RAM)
ANY_UNITS = "cutpoint mkMultiplier mkAdder mkInverter mkDigits mkSha256"
ANY_DRIVER = "cutpoint " + " ".join(
    f"mkK1Core/w:engine${pin}" for pin in ("EN_start", "start_entry", "supply_word")
)
# The registers of mkK1Core that may hold a secret or a result, or follow from an outcome.
DATA = re.compile(
    r"bus_rg_[rw]data|(keys_rg_keys|operands_rg_words|(keys|operands)_rg_parities)_\d"
    r"|keys_rg_slots_\d(_parity)?|rg_(outcome|checked|clear_results)(_parity)?|\w+_rg_wrong"
    r"|results_rg_((words|parities|equal)_\d|recovery_(id|parity)|equal_id|given|named|confirmed)"
)
FROM_REST = COMMANDS["LOAD_KEY"]


def _entries(design: Design) -> list[int]:
    return [0, *commands.entries(design.curve)]


_OF_THE_CORE = "phase", "checked", "command", "outcome", "clear_operands", "clear_results"
_OF_THE_FETCHER = "phase", "address", "pause_left", "routine", "return", "reruns"
CONSTANTS: dict[str, object] = {
    "GUARDED": [
        *(f"rg_{x}" for x in _OF_THE_CORE),
        *(f"engine.fetch.rg_{x}" for x in _OF_THE_FETCHER),
    ],
    "GUARDED_OPERANDS": 3,
    "FROM_REST": FROM_REST,
    "SIDES": SIDES,
    "TAINTS": TAINTS,
}


def _job(
    name: str,
    top: str,
    design: Design,
    task: Task,
    bugs: Sequence[Bug | Rewiring],
    cuts: list[str],
    **values: object,
) -> sby.Job:
    switched = [bug for bug in bugs if isinstance(bug, Rewiring)]
    design = with_switches(design, switched)
    copies = ["core"] if name == "core" else SIDES
    harness = render(
        __file__,
        f"{name}.sv",
        interface.of(design.curve) | CONSTANTS | values,
        design=design,
        task=task,
        bugs=bugs,
        switches=[
            f"{copy}.{prefix}{SWITCH}"
            for copy in copies
            for prefix, module in design.instances(top)
            if any(bug.module == module for bug in switched)
        ],
    )
    before = [line for memory in MEMORIES for line in naming_words(memory)]
    # Else a stage would be no function of its inputs.
    before += ["select -assert-none module_*/t:$*ff* module_*/t:$*latch* module_*/t:$mem*"]
    after = sby.NAMELESS * (task != "prove")
    harness = design.connected(harness)
    job = sby.flat_job(name, design.files(top), harness, 1, before=before, cuts=cuts, after=after)
    if name == "microcode":
        job.script.extend(["memory_map -rom-only", "opt_clean"])
    if task == "prove":
        return job
    return replace(job, name=f"{name}_{task}", depth=DEPTHS[task], engine=sby.INCREMENTAL)


def _stages(design: Design) -> dict[str, str]:
    """The arithmetic stages that a unit holds directly, by their prefixes in the engine."""
    return {
        prefix: module
        for prefix, module in design.instances("mkEngine")
        if module.startswith("module_") and prefix.count("instance_") == 1
    }


def _any_stages(design: Design) -> str:
    return f"cutpoint {' '.join(sorted({*_stages(design).values()}))}"


def pair(design: Design, task: Task, bugs: Sequence[Rewiring] = ()) -> sby.Job:
    cuts = [*any_words(*MEMORIES), f"{ANY_UNITS} mkRegisterFile"]
    return _job("pair", "mkK1Core", design, task, bugs, cuts, holds_data=DATA.fullmatch)


def core(design: Design, task: Task, bugs: Sequence[Rewiring] = ()) -> sby.Job:
    cuts = [*any_words(*MEMORIES), ANY_UNITS]
    return _job("core", "mkK1Core", design, task, bugs, cuts, entries=_entries(design))


def taint(design: Design, task: Task, bugs: Sequence[Rewiring] = ()) -> sby.Job:
    sources, stages = watched_sources(design), _stages(design)
    functions = [([f"{rom}.address"], f"{rom}.word") for rom in ("fetch.rom", "table_rom")]
    for prefix, module in stages.items():
        inputs = design.module(module).inputs
        functions.append(([prefix + x for x in inputs], prefix + module.removeprefix("module_")))
    return _job(
        "taint",
        "mkEngine",
        design,
        task,
        bugs,
        [*any_words(MICROCODE, TABLE), *any_contents(RAM), _any_stages(design)],
        sources=sources,
        functions=functions,
        taint_of={x: name for name, group in TAINTS.items() for x in group.registers.split()},
    )


def microcode(design: Design, task: Task, bugs: Sequence[Bug] = ()) -> sby.Job:
    """A search makes do with the words that entry 0 runs."""
    for bug in bugs:
        design = design.with_bug(bug)
    rom, sources = instructions(design), watched_sources(design)
    entries = _entries(design) if task == "prove" else [0]
    guess = certificate(rom, entries, FROM_REST, sources)
    if task != "prove":
        design = design.with_only(MICROCODE, {row.facts.get("address") for row in guess.rows})
    return _job(
        "microcode",
        "mkK1Core",
        design,
        task,
        bugs,
        [*any_words(TABLE, RAM), _any_stages(design), ANY_DRIVER],
        sources=sources,
        entries=entries,
        certificate=guess,
        columns=guess.columns(),
        depths=UNIT_DEPTHS,
    )


def memories(design: Design, _: Task) -> sby.Job:
    """No write reaches the constants, so Yosys finds that their flip-flops never change."""
    harness = design.connected(render(__file__, "memories.sv", interface.of(design.curve)))
    files = design.files(MICROCODE) | design.files(RAM)
    before = [*naming_words(MICROCODE), *naming_words(RAM)]
    after = ["opt_expr -mux_undef", "memory_collect", "memory_map c:ram.memory", "opt -fine"]
    cuts = any_contents(MICROCODE)
    return sby.flat_job("memories", files, harness, 2, before=before, cuts=cuts, after=after)


# The slowest first.
LEMMAS: dict[str, Callable[[Design, Task], sby.Job]] = {
    "microcode": microcode,
    "memories": memories,
    "taint": taint,
    "core": core,
    "pair": pair,
}
