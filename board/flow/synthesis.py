"""Verilog to Xilinx primitives, with Yosys."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from board.flow import faults, programs, remap
from board.flow.carry_luts import absorb_operands
from board.flow.netlist import Netlist
from board.flow.retime import register_products_last
from evidence.elaboration import Verilog, lay_out

# Shift registers stay flip-flops: Yosys drops the clock enable of those that it infers.
OPTIONS = "-flatten -abc9 -nowidelut -nosrl"
# ABC balances the logic twice, and maps it into few LUTs; `remap` then sees to its speed. Yosys's
# script would also sweep, which feeds logic from any carry chain that holds an equal signal.
ABC_SCRIPT = [f"read_lut {remap.LIBRARY}", *["&if -x -K 6", "&st"] * 2, "&dch -f -r", "&if"]
# Left alone, Yosys would use a RAMB36 at width 9 or 1, which nextpnr misconfigures. It would also
# cut a ROM into many RAMB18, behind a multiplexer, and the annealer gives each of those a tile. So
# these selections of memories are mapped in turn, each under an edit of Yosys's own description.
_ROMS = "t:$mem_v2 r:WR_PORTS=0 %i"
_NO_RAMB18, _NO_RAMB36 = {"cost 129": "cost 9999"}, {"cost 257": "cost 9999"}
_NARROW = {"width mix;": "width mix 4;", "72 per_port;\n\t\t\tcost 257": "72 per_port;\ncost 9999"}
BLOCK_RAM_EDITS = {
    f"{_ROMS} r:SIZE=8192 %i": _NO_RAMB18 | _NARROW,
    f"{_ROMS} r:SIZE=2048 %i r:WIDTH>256 %i": _NO_RAMB18,
    "t:$mem_v2 r:SIZE>2048 %i": _NO_RAMB36,
}
# Pulled into a DSP block behind its product's register, an adder is slower than in the fabric.
# Mapped first, the design's own are out of reach; those that join a wide product's tiles are not.
ADDERS_STAY_IN_FABRIC = "alumacc t:$add t:$sub"
# Yosys makes a sum of many terms from full adders, at two LUTs of up to six inputs a bit. Carry
# chains take one LUT of two inputs, and far less wiring, so a design's wide sums get those.
LONE_ADDER = Path(__file__).with_name("lone_adder.v")
LONG_ADDER = Path(__file__).with_name("long_adder.v")
SPLIT_LONG_ADDITIONS = (
    f"maccmap; techmap -max_iter 1 -map {LONG_ADDER.name} t:$alu r:Y_WIDTH>=112 %i"
)
# What a carry chain of 128 bits allows, with the wires to it.
MHZ_OF_A_LONG_ADDITION = 110
TIMEOUT_SECONDS = 1800


@dataclass(frozen=True)
class Design:
    top: str
    verilog: Verilog
    wide_sums: Sequence[str] = ()
    """Modules, each in a file of its name."""
    mhz: float = 100


def _run_yosys(design: Design, steps: Sequence[str], folder: Path) -> None:
    for number, edits in enumerate(BLOCK_RAM_EDITS.values()):
        blocks = programs.shared_data("yosys/xilinx/brams_xc4v.txt").read_text(encoding="utf-8")
        for old, new in edits.items():
            blocks = blocks.replace(old, new)
        (folder / f"blocks{number}.txt").write_text(blocks, "utf-8")
    remap.write_library(folder)
    (folder / "abc.txt").write_text("\n".join([*ABC_SCRIPT, ""]), "utf-8")
    for rule in (LONE_ADDER, LONG_ADDER):
        (folder / rule.name).write_bytes(rule.read_bytes())
    script = "; ".join([lay_out(design.verilog, folder), *steps])
    programs.run(["yosys", "-qq", "-l", "yosys.log", "-p", script], folder, TIMEOUT_SECONDS)


def _steps(design: Design, stop_before: str = "") -> list[str]:
    """Yosys's script, with the flow's own steps among its labelled ones."""
    wide = " ".join(f"a:src=*{module}.v*" for module in design.wide_sums)
    chains = [f"techmap -map {LONE_ADDER.name} {wide}"] if wide else []
    own = {
        "map_dsp": "; ".join(
            [f"select -assert-none {faults.MISPACKED_DSPS}", *chains, ADDERS_STAY_IN_FABRIC]
        ),
        "map_memory": "; ".join(
            f"memory_libmap -lib blocks{number}.txt -D HAS_SIZE_36 -D HAS_CONFLICT_BUG {memories}"
            for number, memories in enumerate(BLOCK_RAM_EDITS)
        ),
        "fine": SPLIT_LONG_ADDITIONS * (design.mhz > MHZ_OF_A_LONG_ADDITION),
        "map_luts": "scratchpad -set abc9.script abc.txt",
    }
    command = f"synth_xilinx -top {design.top} {OPTIONS} -run"
    if stop_before:
        return [f"{command} begin:{stop_before}"]
    steps = []
    for start, stop in pairwise(["begin", *own, ""]):
        steps += [*filter(None, [own.get(start)]), f"{command} {start}:{stop}"]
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
    remap.hasten(netlist, design.mhz, folder)
    faults.refuse_known_faults(netlist)
    netlist.write(folder / "netlist.json")
    return netlist
