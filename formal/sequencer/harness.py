"""Put the Verilog, the modules that Coq printed and a template together as a SymbiYosys job."""

from dataclasses import dataclass

from bluespec.memories import MEMORIES, Memory
from bluespec.microcode.isa import Opcode
from bluespec.regmap import COMMANDS, OUTCOMES, REGISTER_MAP
from evidence.templates import render
from extracted.kernels import UNITS
from extracted.kernels.pipeline import Recurrence, Unit
from formal import sby
from formal.sequencer.model import HASH, SEQUENCER, Model
from formal.sequencer.printing import Printed

_ENGINE = ["mkEngine.v", "mkFetch.v", "mkRegisterFile.v", "mkDigits.v", *MEMORIES]


@dataclass(frozen=True, eq=False)
class Harness:
    """Yosys takes out the registers that are `opened`, for the template to drive."""

    name: str
    template: str
    model: Model
    files: list[str]
    opened: tuple[str, ...] = ()


ROUND = Harness(
    "round", "sha256.sv", HASH, ["mkSha256.v"], ("rg_phase", "rg_working", "rg_sum", "rg_sum_d")
)
SHA256 = Harness("sha256", "sha256.sv", HASH, ["mkSha256.v"])
ENGINE = Harness("engine", "engine.sv", SEQUENCER, _ENGINE)
CORE = Harness("core", "core.sv", SEQUENCER, ["mkK1Core.v", *_ENGINE])


def job(harness: Harness, verilog: dict[str, str], model: dict[str, Printed]) -> sby.Job:
    """An induction over one cycle."""
    inverter = next(unit for unit in UNITS if isinstance(unit, Recurrence))
    text = render(
        __file__,
        harness.template,
        model=model,
        lemma=bool(harness.opened),
        pipelines=[unit for unit in UNITS if isinstance(unit, Unit)],
        inverter={"request": inverter.start.inputs["request"], "response": inverter.read.output},
        opcodes={opcode.name: opcode.value for opcode in Opcode},
        register_map=REGISTER_MAP,
        commands=COMMANDS,
        outcomes=OUTCOMES,
    )
    files = {
        name: Memory.parse(verilog[name]).without_contents if name in MEMORIES else verilog[name]
        for name in harness.files
    }
    script = [
        f"read_verilog -DBSV_NO_INITIAL_BLOCKS {' '.join(files)}",
        "read_verilog -formal -sv proof.sv",
        "hierarchy -check -top proof",
        "proc -norom",
        # An initial value would narrow "any state" down to one.
        "select -assert-none t:$meminit* "
        + " ".join(f"{name.removesuffix('.v')}/a:init" for name in files),
        *(f"delete mk*/w:{name} %ci1 mk*/t:$dff %i" for name in harness.opened),
        "flatten",
        "chtype -map read_port $memrd",
        "check -assert",  # a `hierconn` wire that met nothing would be undriven
        # Turn the model's shifts and masks into wiring, so that the solver sees the design's words.
        *("opt_expr -keepdc", "opt_clean -purge", "opt_expr -fine -keepdc t:$and t:$or"),
        *("opt_clean", "wreduce -keepdc", "prep -top proof"),
    ]
    return sby.Job(harness.name, {**files, "proof.sv": text}, script, depth=1)
