"""A netlist to a routed design and its FASM, with nextpnr."""

import copy
import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from board.flow import FlowError, arcs, chipdb, faults, placement, programs
from board.flow.carry_luts import add_private_luts
from board.flow.hooks import export, prepare
from board.flow.netlist import Netlist, plain_values
from board.flow.routing import Routing

SETTINGS = {
    # With the default weight of 1.25, the router's search takes too long on a dense design.
    "router2/estimateWeight": "2",
}
# A reset has hundreds of loads, whose delay the router does not see. This stands in for them.
RESET_SETUP_NS = 0.6


@dataclass(frozen=True, kw_only=True)
class Options:
    """The same netlist and options give the same result."""

    part: str
    mhz: float
    seed: int = 1
    # Or nextpnr's "static" or "heap", which pack a design tighter and give a slower one.
    placer: str = "anneal"
    effort: float = 1  # the annealer's moves, and so its time, are in proportion
    constraints: Path | None = None  # an XDC file, for a design that has package pins
    timeout_seconds: float = 1500
    dsp_aware: bool = True  # whether nextpnr is given the arcs of DSP blocks and the PS7
    # Whether nextpnr reroutes each path that it finds slower than `mhz`. It fails if some stay so.
    insists: bool = False


@dataclass(frozen=True)
class Routed:
    routing: Routing
    fasm: Path
    nextpnr_mhz: float | None  # its own estimate, if it saw any path


def _name_types_after_arcs(netlist: Netlist) -> dict[str, arcs.Arcs]:
    """Gives each configuration of a DSP or PS7 its own type. A hook restores the real ones."""
    types: dict[str, str] = {}
    arcs_by_type = {}
    for cell in [*netlist.cells_of("DSP48E1").values(), *netlist.cells_of("PS7").values()]:
        parameters = plain_values(cell["parameters"])
        configuration = json.dumps([cell["type"], parameters], sort_keys=True)
        if configuration not in types:
            types[configuration] = f"{cell['type']}$arcs{len(types)}"
            found = arcs.ps7() if cell["type"] == "PS7" else arcs.dsp(parameters)
            arcs_by_type[types[configuration]] = found
        cell["type"] = types[configuration]
    return arcs_by_type


def _write_inputs(netlist: Netlist, options: Options, folder: Path) -> None:
    die = re.match(r"xc7z\d{3}", options.part)
    if die is None:
        raise FlowError(f"{options.part} is not a Zynq-7000 part")
    original = programs.shared_data(f"nextpnr/himbaechel/xilinx/chipdb-{die[0]}.bin")
    prepared = netlist.with_module(copy.deepcopy(netlist.module) | {"settings": SETTINGS})
    add_private_luts(prepared)
    added = _name_types_after_arcs(prepared) if options.dsp_aware else {}
    chipdb.write_with_arcs(original, folder / "chipdb.bin", added)
    prepared.write(folder / "nextpnr-input.json")
    constraints = options.constraints.read_bytes() if options.constraints else b""
    (folder / "pins.xdc").write_bytes(constraints)


def _script(hook: Callable[..., None], folder: Path) -> str:
    """nextpnr runs a whole file, with `ctx` set. Gives the name of one that calls the hook."""
    call = f"runpy.run_path({inspect.getfile(hook)!r})[{hook.__name__!r}](ctx)"
    (folder / f"{hook.__name__}.py").write_text(f"import runpy\n{call}\n", encoding="utf-8")
    return f"{hook.__name__}.py"


def _nextpnr(top: str, options: Options) -> list[str]:
    return [
        *(programs.NEXTPNR, "--device", options.part, "--chipdb", "chipdb.bin", "-q"),
        *("--json", "nextpnr-input.json", "--top", top, "-o", "xdc=pins.xdc"),
        *("--seed", str(options.seed)),
    ]


def place_and_route(netlist: Netlist, options: Options, folder: Path) -> Routed:
    folder.mkdir(parents=True, exist_ok=True)
    _write_inputs(netlist, options, folder)
    if options.placer == "anneal":
        hooks = [_script(hook, folder) for hook in (prepare.restore_types, export.packing)]
        packing = [*_nextpnr(netlist.top, options), "--run", hooks[0], "--run", hooks[1]]
        programs.run(packing, folder, options.timeout_seconds)
        placement.place(folder, options.seed, options.effort, options.timeout_seconds)
    return route_placed(netlist.top, options, folder)


def route_placed(top: str, options: Options, folder: Path) -> Routed:
    """In a folder that `place_and_route` has filled. The annealer's placement is kept."""
    fasm, raw_fasm = folder / "design.fasm", folder / "nextpnr.fasm"
    routing, report = folder / "routing.json", folder / "nextpnr-report.json"
    for earlier_output in (fasm, raw_fasm, routing, report):
        earlier_output.unlink(missing_ok=True)
    if options.insists:
        chipdb.hasten_resets(folder / "chipdb.bin", RESET_SETUP_NS)
    placing = ["--placer", options.placer]
    if options.placer == "anneal":
        placing = ["--pre-place", _script(prepare.apply_placement, folder), "--placer", "heap"]
    command = [
        *(*_nextpnr(top, options), *placing, "--router", "router2"),
        *["--tmg-ripup"] * options.insists,
        # The verdict on timing is not nextpnr's to give.
        *("--freq", str(options.mhz), "--timing-allow-fail", "--threads", "2"),
        *("--pre-pack", _script(prepare.restore_types, folder)),
        *("--post-route", _script(export.routing, folder)),
        *("-o", f"fasm={raw_fasm.name}", "--report", report.name, "-l", "nextpnr.log"),
    ]
    programs.run(command, folder, options.timeout_seconds)
    fasm.write_text(faults.tie_off_dsp_inputs(raw_fasm.read_text("utf-8")), encoding="utf-8")
    raw_fasm.unlink()
    clocks = json.loads(report.read_bytes())["fmax"].values()
    return Routed(
        Routing.read(routing), fasm, min((clock["achieved"] for clock in clocks), default=None)
    )
