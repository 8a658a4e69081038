"""Verilog to Xilinx primitives, with Yosys."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from board.flow import faults, programs
from board.flow.carry_luts import absorb_operands
from board.flow.netlist import Netlist
from board.flow.retime import register_products_last
from evidence.elaboration import Verilog, lay_out

# Shift registers stay flip-flops: Yosys drops the clock enable of those that it infers.
OPTIONS = "-flatten -abc9 -nowidelut -nosrl"
# What ABC allows for a wire, in ps. At its default of 300 it saves LUTs by making logic deep.
WIRE_DELAY = "scratchpad -set synth_xilinx.abc9.W 1000"
# Yosys prices a small LUT below a large one, as two may share a lane. In this flow none does.
LUTS_COST_THE_SAME = "setattr -mod -set abc9_lut 1 =LUT?"
# From 4096 words up, Yosys would use a RAMB36 at width 9 or 1, which nextpnr misconfigures.
HALF_BLOCKS_FOR_DEEP_MEMORIES = (
    "memory_libmap -lib half_blocks.txt -D HAS_SIZE_36 -D HAS_CONFLICT_BUG t:$mem_v2 r:SIZE>2048 %i"
)
# Pulled into a DSP block behind its product's register, an adder is slower than in the fabric.
# Mapped first, the design's own are out of reach; those that join a wide product's tiles are not.
ADDERS_STAY_IN_FABRIC = "alumacc t:$add t:$sub"
# Yosys makes a sum of many terms from full adders, at two LUTs of up to six inputs a bit. Carry
# chains take one LUT of two inputs, and far less wiring, so a design's wide sums get those.
LONE_ADDER = Path(__file__).with_name("lone_adder.v")
TIMEOUT_SECONDS = 1800


@dataclass(frozen=True)
class Design:
    top: str
    verilog: Verilog
    wide_sums: Sequence[str] = ()
    """Modules, each in a file of its name."""


def _run_yosys(design: Design, steps: Sequence[str], folder: Path) -> None:
    # Yosys's own description of block RAM, with a RAMB36 made far dearer than two RAMB18.
    blocks = programs.shared_data("yosys/xilinx/brams_xc4v.txt").read_text(encoding="utf-8")
    (folder / "half_blocks.txt").write_text(blocks.replace("cost 257", "cost 9999"), "utf-8")
    (folder / LONE_ADDER.name).write_bytes(LONE_ADDER.read_bytes())
    script = "; ".join([lay_out(design.verilog, folder), WIRE_DELAY, *steps])
    programs.run(["yosys", "-qq", "-l", "yosys.log", "-p", script], folder, TIMEOUT_SECONDS)


def _steps(design: Design, stop_before: str = "") -> list[str]:
    """Yosys's script, with the flow's own steps among its labelled ones."""
    wide = " ".join(f"a:src=*{module}.v*" for module in design.wide_sums)
    chains = [f"techmap -map {LONE_ADDER.name} {wide}"] if wide else []
    own = {
        "map_dsp": "; ".join(
            [f"select -assert-none {faults.MISPACKED_DSPS}", *chains, ADDERS_STAY_IN_FABRIC]
        ),
        "map_memory": HALF_BLOCKS_FOR_DEEP_MEMORIES,
        "map_luts": LUTS_COST_THE_SAME,
    }
    command = f"synth_xilinx -top {design.top} {OPTIONS} -run"
    if stop_before:
        return [f"{command} begin:{stop_before}"]
    steps = []
    for start, stop in pairwise(["begin", *own, ""]):
        steps += [*([own[start]] if start in own else []), f"{command} {start}:{stop}"]
    return steps


def count_cells(design: Design, stop_before: str = "") -> dict[str, int]:
    """Cell counts by type, at the end of synthesis or before one of its labelled steps."""
    with TemporaryDirectory() as name:
        steps = [*_steps(design, stop_before), "tee -q -o stat.json stat -json"]
        _run_yosys(design, steps, Path(name))
        report = json.loads(Path(name, "stat.json").read_bytes())
    counts: dict[str, int] = report["design"]["num_cells_by_type"]
    return counts


def synthesise(design: Design, folder: Path) -> Netlist:
    """A netlist that meets none of the known faults of the tools, or a `FlowError`."""
    folder.mkdir(parents=True, exist_ok=True)
    _run_yosys(design, [*_steps(design), "delete t:$scopeinfo", "write_json netlist.json"], folder)
    netlist = Netlist.read(folder / "netlist.json", design.top)
    faults.set_every_dsp_parameter(netlist)
    register_products_last(netlist)
    absorb_operands(netlist)
    faults.refuse_known_faults(netlist)
    netlist.write(folder / "netlist.json")
    return netlist
