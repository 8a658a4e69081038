"""Where mutants are made, how many, and by which plan they are judged."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bluespec.memories import VERILOG
from board.cores import CALCULATOR, FIELD, SIGNER, Core
from board.design import SHELL
from extracted.kernels import units
from formal.equiv.harness import stage_file
from hls import REGISTER_BLOCK
from tools.mutate import c, hls, microcode, rom, verilog
from tools.mutate.mutant import Sites
from tools.mutate.operators import verilog_sites
from tools.mutate.solver import KERNELS, unit_paths
from tools.mutate.trial import Plan


@dataclass(frozen=True)
class Group:
    """A share of a target. The quotas even out the cost of judging, which differs tenfold."""

    target: str
    quota: int
    in_sample: int
    files: list[Path]
    sites: Sites
    plan: Plan


def _kernel(core: Core, claim: str, quota: int, in_sample: int) -> Group:
    plan = partial(hls.plan, core, claim)
    return Group(core.name, quota, in_sample, [core.datapath_file], verilog_sites, plan)


def groups() -> list[Group]:
    fiat = [*c.with_includes("fiat_p.c"), *c.with_includes("fiat_n.c")]
    own = units(SIGNER.curve)
    stages = [VERILOG / stage_file(stage) for unit in own for stage in unit.stages]
    wiring = [path for unit in own for path in unit_paths(unit) if path not in stages]
    top = VERILOG / f"{SIGNER.module}.v"
    engine = [path for path in SIGNER.files if path not in (top, *stages, *wiring)]
    return [
        Group("c", 10, 1, fiat, c.sites, c.plan),
        Group("c", 20, 1, [KERNELS], c.sites, c.plan),
        Group("c", 12, 1, c.with_includes(hls.KERNEL), c.sites, c.plan),
        Group("bluespec-units", 50, 2, stages, verilog_sites, verilog.unit_plan),
        Group("bluespec-units", 4, 0, wiring, verilog_sites, verilog.unit_plan),
        Group("microcode", 54, 2, [rom.MICROCODE], rom.instruction_sites, microcode.plan),
        Group("microcode", 6, 1, [rom.CONSTANTS], rom.number_sites, microcode.plan),
        Group("microcode", 6, 1, [rom.TABLE], rom.number_sites, microcode.plan),
        Group("bus", 24, 1, SHELL, verilog_sites, verilog.shell_plan),
        Group("bus", 4, 0, [REGISTER_BLOCK], verilog_sites, verilog.register_block_plan),
        Group("bus", 10, 0, [top], verilog_sites, verilog.core_plan),
        _kernel(CALCULATOR, "equiv.hls.fast", 20, 1),
        _kernel(FIELD, "equiv.field.kernel", 6, 0),
        Group("bluespec-engine", 20, 1, engine, verilog_sites, verilog.core_plan),
    ]
