"""The whole flow, on designs small enough to route in seconds."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from board.flow import FlowError, arcs, graph, placement, programs, sdf, timing
from board.flow.arcs import Arcs, Kind
from board.flow.place_and_route import RESET_SETUP_NS, Options, place_and_route, route_placed
from board.flow.synthesis import Design, synthesise
from evidence.elaboration import read_verilog

HERE = Path(__file__).parent
OPTIONS = Options(part="xc7z010clg400-1", mhz=100, timeout_seconds=600)


@pytest.fixture(scope="module", autouse=True)
def no_earlier_placements(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(placement, "_SOLUTIONS", tmp_path_factory.mktemp("placements"))
        yield


@pytest.fixture(scope="module")
def blocks_netlist(tmp_path_factory):
    return synthesise(
        Design("blocks", read_verilog(HERE / "blocks.v")), tmp_path_factory.mktemp("blocks")
    )


@pytest.fixture(scope="module")
def blocks(blocks_netlist, tmp_path_factory):
    return place_and_route(blocks_netlist, OPTIONS, tmp_path_factory.mktemp("routed"))


@pytest.fixture(scope="module")
def fabric(tmp_path_factory):
    """The routed design, and its folder."""
    folder = tmp_path_factory.mktemp("fabric")
    netlist = synthesise(Design("fabric", read_verilog(HERE / "fabric.v")), folder)
    options = replace(OPTIONS, constraints=HERE / "fabric.xdc")
    return place_and_route(netlist, options, folder), folder


def test_a_chain_of_dsps_that_nextpnr_calls_fast_is_slow(blocks_netlist, tmp_path):
    routed = place_and_route(
        blocks_netlist, replace(OPTIONS, placer="heap", dsp_aware=False), tmp_path
    )
    result = timing.analyse(routed.routing, 100)
    assert routed.nextpnr_mhz > 150
    assert result.mhz < 80
    assert result.critical == result.worst[Kind.DSP] == result.failing[0]
    assert sum(step.primitive == "DSP48E1" and step.ns > 3.5 for step in result.critical.steps) == 3


def test_nextpnr_finds_the_same_dsp_path_once_it_has_the_arcs(blocks):
    assert blocks.nextpnr_mhz == pytest.approx(timing.analyse(blocks.routing, 100).mhz, rel=0.03)


def test_the_annealer_chooses_the_slice_of_a_lut_ram(blocks):
    placed = json.loads(blocks.fasm.with_name("placement.json").read_bytes())
    halves = {name: x.site for name, x in blocks.routing.cells.items() if x.primitive == "RAMD32"}
    assert len(halves) == 8
    assert halves.items() <= placed.items()


def test_nextpnr_times_the_data_of_a_whole_block_ram(tmp_path):
    netlist = synthesise(Design("wide_memory", read_verilog(HERE / "wide_memory.v")), tmp_path)
    assert len(netlist.cells_of("RAMB36E1")) == 1
    routed = place_and_route(netlist, OPTIONS, tmp_path)
    result = timing.analyse(routed.routing, 100)
    assert result.critical == result.worst[Kind.BLOCK_RAM]
    assert routed.nextpnr_mhz == pytest.approx(result.mhz, rel=0.2)


def test_a_flip_flop_that_is_never_enabled_shares_no_slice_with_one_that_is(tmp_path):
    netlist = synthesise(Design("tied_enables", read_verilog(HERE / "tied_enables.v")), tmp_path)
    enables = {name: x["connections"]["CE"][0] for name, x in netlist.cells_of("FDRE").items()}
    cells = place_and_route(netlist, OPTIONS, tmp_path).routing.cells
    never, always = (
        {cells[name].site.partition(".")[0] for name in enables if enables[name] == tie}
        for tie in "01"
    )
    assert never and always and not never & always


def test_a_placement_is_routed_again_as_it_stands(fabric, tmp_path):
    first, folder = fabric
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    again = route_placed("fabric", replace(OPTIONS, insists=True), tmp_path)
    assert again.routing.cells == first.routing.cells
    assert "tmgfail=0" in (tmp_path / "nextpnr.log").read_text()
    plain, hastened = ((x / "chipdb.bin").read_bytes() for x in (folder, tmp_path))
    setup = round(RESET_SETUP_NS * 1000).to_bytes(4, "little") * 4
    assert hastened.count(setup) == plain.count(setup) + 1


def test_every_kind_of_block_has_a_path_whose_steps_add_up(blocks):
    worst = timing.analyse(blocks.routing, 100).worst
    assert set(worst) == set(Kind)
    for path in worst.values():
        assert sum(step.ns for step in path.steps) == pytest.approx(path.ns, abs=0.01)


def test_every_dsp_parameter_is_set(blocks_netlist):
    for cell in blocks_netlist.cells_of("DSP48E1").values():
        assert {"MASK", "USE_PATTERN_DETECT", "OPMODEREG", "PREG"} <= set(cell["parameters"])


def test_the_fasm_ties_off_each_dsp_with_features_that_exist(blocks):
    pattern = r"^(DSP_[LR])_\w+\.(DSP_\d_(?:INMODE|ALUMODE|OPMODE)\d\.DSP_\w+)$"
    tie_offs = re.findall(pattern, blocks.fasm.read_text(), re.MULTILINE)
    assert len(tie_offs) == 3 * 8
    for tile_type, feature in tie_offs:
        table = programs.shared_data(f"prjxray/database/zynq7/segbits_{tile_type.lower()}.db")
        assert f"{tile_type}.{feature} " in table.read_text()
        assert ".DSP_GND_" in feature  # a plain product needs none of these bits


def test_a_run_that_outlasts_its_timeout_fails(blocks_netlist, tmp_path):
    with pytest.raises(FlowError, match="did not finish"):
        place_and_route(blocks_netlist, replace(OPTIONS, timeout_seconds=0.001), tmp_path)


def test_a_package_pin_is_listed_as_asynchronous(fabric):
    assert any("serial_in" in pin for pin in timing.analyse(fabric[0].routing, 100).asynchronous)


def test_the_seed_alone_decides_the_placement(fabric):
    folder = fabric[1]

    def annealed(seed):
        command = ["./anneal", str(seed), str(OPTIONS.effort), "anneal.in", "again.out"]
        programs.run(command, folder, OPTIONS.timeout_seconds)
        return (folder / "again.out").read_text()

    assert annealed(OPTIONS.seed) == (folder / "anneal.out").read_text() != annealed(2)


def test_a_placement_is_kept_only_for_the_same_problem_and_seed(fabric, tmp_path):
    problem, solution = ((fabric[1] / f"anneal.{end}").read_text() for end in ("in", "out"))
    settings = [str(OPTIONS.seed), str(OPTIONS.effort)]
    assert placement._anneal(problem, settings, tmp_path, 0) == solution
    for other in (problem + "\n", settings), (problem, ["2", settings[1]]):
        with pytest.raises(FlowError, match="did not finish"):
            placement._anneal(*other, tmp_path, 0)


def test_fabric_paths_agree_with_nextpnr_given_its_cell_delays(fabric, monkeypatch):
    """Its delays are rounder, and leave out CARRY4's DI inputs and the slice's multiplexers."""
    routing, nextpnr_mhz = fabric[0].routing, fabric[0].nextpnr_mhz
    assert 0.75 * nextpnr_mhz < timing.analyse(routing, 100).mhz < nextpnr_mhz

    inputs = [f"A{index}" for index in range(1, 7)]
    lut = {"O6": dict.fromkeys(inputs, 0.125), "O5": dict.fromkeys(inputs, 0.15)}
    carry = [e for e in sdf.entries("slicem") if (e.name, e.instance) == ("CARRY4", "SLICEM")]
    nextpnr_arcs = {
        "SLICE_LUTX": Arcs(Kind.FABRIC, through=lut),
        "CARRY4": Arcs(Kind.FABRIC, asynchronous=r"DI\d").including(carry),
        "SLICE_FFX": Arcs(
            Kind.FABRIC,
            clocks="CK",
            clock_to_out={"Q": 0.35},
            setup=dict.fromkeys(["D", "CE", "SR"], 0.1),
        ),
    }
    monkeypatch.setattr(timing, "output_multiplexer", lambda _: 0)
    monkeypatch.setattr(
        graph, "arcs_of", lambda *cell: nextpnr_arcs.get(cell[0]) or arcs.arcs_of(*cell)
    )
    assert timing.analyse(routing, 100).mhz == pytest.approx(nextpnr_mhz, rel=0.005)
