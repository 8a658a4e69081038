"""The four SymbiYosys jobs, and what each cuts out of the Verilog."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from bluespec.microcode import isa
from bluespec.microcode.commands import PROGRAMS
from bluespec.regmap import COMMANDS, OUTCOMES, REGISTER_MAP
from evidence.bugs import Bug
from evidence.templates import render
from formal import sby
from formal.isolation.bugs import SWITCH, Rewiring, with_switched_bugs
from formal.isolation.certificate import UNIT_DEPTHS, certificate
from formal.isolation.design import MICROCODE, RAM, TABLE, Design
from formal.isolation.taint import TAINTS, instructions, watched_sources

type Task = Literal["prove", "search", "replay"]

# A search ends as soon as it has found everything.
DEPTHS = {"search": 4, "replay": 60}
SIDES = ("left", "right")
ENTRIES = [0, *(COMMANDS[name] for name in PROGRAMS)]
UNITS = {"mkMultiplier", "mkAdder", "mkInverter", "mkDigits", "mkSha256"}
# The registers of mkK1Core that may hold a secret or a result, or follow from an outcome.
DATA = re.compile(
    r"bus_rg_[rw]data|(keys_rg_keys|operands_rg_words|(keys|operands)_rg_parities)_\d"
    r"|keys_rg_slots_\d(_parity)?|rg_(outcome|clear_results)(_parity)?|\w+_rg_wrong"
    r"|results_rg_((words|parities|equal)_\d|recovery_(id|parity)|equal_id|compared|confirmed)"
)
FROM_REST = COMMANDS["LOAD_KEY"]


def _instruction_fields() -> Iterator[tuple[str, str]]:
    top = isa.INSTRUCTION_BITS
    for name, width in isa.FIELD_BITS.items():
        yield name, f"[{top - 1}:{top - width}]"
        top -= width


def _register_fields() -> dict[str, dict[str, str]]:
    return {
        row["name"]: {x["name"]: f"[{x['low']} +: {x['width']}]" for x in row.get("fields", [])}
        for row in REGISTER_MAP["registers"]
    }


CONSTANTS: dict[str, object] = {
    "isa": isa,
    "OPCODES": {opcode.name: opcode.value for opcode in isa.Opcode},
    "FIELD": dict(_instruction_fields()),
    "MAP": REGISTER_MAP,
    "COMMANDS": COMMANDS,
    "OUTCOMES": OUTCOMES,
    "OPERANDS": REGISTER_MAP["operands"],
    "SLOTS": range(REGISTER_MAP["slot_count"]),
    "OFFSETS": {row["name"]: row["offset"] for row in REGISTER_MAP["registers"]},
    "BITS": _register_fields(),
    "GUARDED": [
        "rg_phase",
        "rg_run",
        "rg_command",
        "rg_outcome",
        "rg_clear_operands",
        "rg_clear_results",
    ],
    "GUARDED_OPERANDS": 3,
    "FROM_REST": FROM_REST,
    "SIDES": SIDES,
    "TAINTS": TAINTS,
}


def _connected(harness: str, design: Design) -> str:
    """Yosys has no hierarchical names. After flattening, a `hierconn` wire joins its namesake."""
    tops = {name: module for module, name in re.findall(r"^  (mk\w+) (\w+) \(", harness, re.M)}
    path = re.compile(rf"\b({'|'.join(tops)})\.([\w.$]+)")
    wires = "".join(
        f"  (* hierconn *) wire [{design.width(tops[top], signal) - 1}:0] \\{top}.{signal} ;\n"
        for top, signal in dict.fromkeys(path.findall(harness))
    )
    ports, end, body = path.sub(r"\\\g<0> ", harness).partition("\n);\n")
    return ports + end + wires + body


def _job(
    name: str,
    top: str,
    design: Design,
    task: Task,
    bugs: Sequence[Bug | Rewiring],
    cut: set[str],
    **values: object,
) -> sby.Job:
    """The outputs of the modules in `cut` are arbitrary in every cycle."""
    switched = [bug for bug in bugs if isinstance(bug, Rewiring)]
    design = with_switched_bugs(design, switched)
    copies = {"core": ["core"], "microcode": ["engine"]}.get(name, SIDES)
    harness = render(
        __file__,
        f"{name}.sv",
        CONSTANTS | values,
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
    files = {f"{module}.v": design.modules[module] for _, module in design.instances(top)}
    script = [
        f"read_verilog -DBSV_NO_INITIAL_BLOCKS {' '.join(files)}",
        "read_verilog -formal -sv proof.sv",
        "hierarchy -check -top proof",
        # An induction would forget the contents of any memory, so each `case` stays logic.
        "proc -norom",
        # Else a stage would be no function of its inputs.
        "select -assert-none module_*/t:$*ff* module_*/t:$*latch* module_*/t:$mem*",
        f"cutpoint {' '.join(sorted(cut))}",
        "flatten",
        "check -assert",  # a `hierconn` wire that met nothing would be undriven
        # Without names a trace is quickly written, and only a failed proof's is ever read.
        *(["rename -hide w:* i:* %d", "opt_clean -purge"] if task != "prove" else []),
        "prep -top proof",
        *(["memory_map -rom-only", "opt_clean"] if name == "microcode" else []),
    ]
    files["proof.sv"] = _connected(harness, design)
    if task == "prove":
        return sby.Job(name, files, script, depth=1)
    return sby.Job(f"{name}_{task}", files, script, DEPTHS[task], sby.INCREMENTAL)


def _stages(design: Design) -> dict[str, str]:
    """The arithmetic stages that a unit holds directly, by their prefixes in the engine."""
    return {
        prefix: module
        for prefix, module in design.instances("mkEngine")
        if module.startswith("module_") and prefix.count("instance_") == 1
    }


def _with_any_memories(design: Design) -> Design:
    return design.with_any_words(MICROCODE).with_any_words(TABLE).with_any_words(RAM)


def pair(design: Design, task: Task, bugs: Sequence[Rewiring] = ()) -> sby.Job:
    design, cut = _with_any_memories(design), UNITS | {"mkRegisterFile"}
    return _job("pair", "mkK1Core", design, task, bugs, cut, holds_data=DATA.fullmatch)


def core(design: Design, task: Task, bugs: Sequence[Rewiring] = ()) -> sby.Job:
    return _job("core", "mkK1Core", _with_any_memories(design), task, bugs, UNITS, entries=ENTRIES)


def taint(design: Design, task: Task, bugs: Sequence[Rewiring] = ()) -> sby.Job:
    sources, stages = watched_sources(design), _stages(design)
    functions = [([f"{rom}.address"], f"{rom}.word") for rom in ("fetch.rom", "table_rom")]
    for prefix, module in stages.items():
        inputs = re.findall(r"^ *input .*?(\w+);", design.modules[module], re.M)
        functions.append(([prefix + x for x in inputs], prefix + module.removeprefix("module_")))
    design = design.with_any_words(MICROCODE).with_any_words(TABLE)
    return _job(
        "taint",
        "mkEngine",
        design.without_contents(RAM).with_probes(RAM, 1 + len(sources)),
        task,
        bugs,
        set(stages.values()),
        sources=sources,
        functions=functions,
        taint_of={x: name for name, group in TAINTS.items() for x in group.registers.split()},
    )


def microcode(design: Design, task: Task, bugs: Sequence[Bug] = ()) -> sby.Job:
    """A search makes do with the words that entry 0 runs."""
    for bug in bugs:
        design = design.with_bug(bug)
    rom, sources = instructions(design), watched_sources(design)
    entries = ENTRIES if task == "prove" else [0]
    guess = certificate(rom, entries, FROM_REST, sources)
    if task != "prove":
        design = design.with_only(MICROCODE, {row.facts.get("address") for row in guess.rows})
    return _job(
        "microcode",
        "mkEngine",
        design.with_any_words(TABLE).with_any_words(RAM),
        task,
        bugs,
        set(_stages(design).values()),
        sources=sources,
        entries=entries,
        certificate=guess,
        columns=guess.columns(),
        depths=UNIT_DEPTHS,
    )


# The slowest first.
LEMMAS: dict[str, Callable[[Design, Task], sby.Job]] = {
    "microcode": microcode,
    "taint": taint,
    "core": core,
    "pair": pair,
}
