"""Put the Verilog, the modules that Coq printed and a template together as a SymbiYosys job."""

from dataclasses import dataclass

from bluespec.memories import MEMORIES
from bluespec.microcode.isa import Opcode
from bluespec.regmap import COMMANDS, OUTCOMES, REGISTER_MAP
from evidence.templates import render
from extracted.kernels import UNITS
from extracted.kernels.pipeline import Recurrence, Unit
from formal import sby
from formal.sequencer.model import HASH, SEQUENCER, Model
from formal.sequencer.printing import Printed

_ENGINE = ["mkEngine.v", "mkFetch.v", "mkRegisterFile.v", "mkDigits.v", *MEMORIES]
# Turn the model's shifts and masks into wiring, so that the solver sees the design's words.
_TO_WIRING = [
    *("opt_expr -keepdc", "opt_clean -purge", "opt_expr -fine -keepdc t:$and t:$or"),
    *("opt_clean", "wreduce -keepdc"),
]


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
    files = {name: verilog[name] for name in harness.files}
    modules = [name.removesuffix(".v") for name in files]
    before = [
        # An initial value would narrow "any state" down to one.
        f"select -assert-none {' '.join(f'{module}/a:init' for module in modules)}",
        *(f"delete mk*/w:{name} %ci1 mk*/t:$dff %i" for name in harness.opened),
    ]
    cuts = [f"delete {module}/t:$meminit*" for module in modules if f"{module}.v" in MEMORIES]
    return sby.flat_job(harness.name, files, text, 1, before=before, cuts=cuts, after=_TO_WIRING)
