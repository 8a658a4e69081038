"""`make bitstream` with the open flow, from Verilog to the manifest."""

import hashlib
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from board.bitstream import fasm, release, route
from board.bitstream.agreement import Agreement, by_tile
from board.bitstream.boards import Board
from board.bitstream.build import OUTPUTS, Build
from board.bitstream.database import Part
from board.bitstream.packed import read_blocks
from board.bitstream.wiring import Die
from board.cores import ACCELERATORS, CALCULATORS, CORES
from board.design import DESIGNS
from board.flow import FlowError
from board.flow.netlist import Netlist
from board.flow.place_and_route import Options
from evidence import CI_GOALS, catalogue
from tests.board.bitstream_tree import CORE, Tree, steps_run

BOARD = "zybo-z7-10"
CHOSEN = f"BOARD={BOARD}"
BOARD_FILE = f"board/boards/{BOARD}.toml"
MANIFEST = f"build/board/{BOARD}/manifest.json"
WORK = f"build/board/open-{BOARD}-bluespec"
WITHOUT_STEPS = ["-o", f"goal/built/{BOARD}-bluespec-open"]
ROUTE = f"board-route-{BOARD}-bluespec"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    tree = Tree.create(tmp_path_factory.mktemp("built"))
    result = tree.make("bitstream", CHOSEN)
    assert result.returncode == 0, result.stdout
    return tree


@pytest.fixture
def tree(built, tmp_path):
    copy = built.copy_to(tmp_path)
    yield copy
    shutil.rmtree(copy.folder)


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def refused(tree, reason, *arguments, **variables):
    result = tree.make(*arguments, CHOSEN, **variables)
    assert result.returncode and reason in result.stdout, result.stdout
    assert tree.published(BOARD) == []
    return result


def test_the_manifest_describes_the_files_beside_it(built):
    manifest, folder = built.read(MANIFEST), (built.folder / MANIFEST).parent
    assert manifest["outputs"] == {name: sha256(folder / name) for name in OUTPUTS}
    assert manifest["sources"][CORE] == sha256(built.folder / CORE)
    assert (manifest["format"], manifest["part"]) == (1, "xc7z010clg400-1")
    assert (manifest["address"], manifest["interrupt"]) == (0x43C0_0000, 61)
    assert manifest["estimated_mhz"] >= manifest["clock_mhz"] == 100
    assert (manifest["resources"]["dsp"], manifest["resources"]["bram36"]) == (4, 3)
    assert "unknown" not in manifest["tools"].values()
    checks = ["board.fasm", "board.readback", "board.timing"]
    own = ["board.sources", *checks, *(f"sanity.{check}" for check in checks)]
    assert manifest["claims"] == dict.fromkeys(
        ["prove.stand-in", "equiv.stand-in"], "proved"
    ) | dict.fromkeys(own, "tested")
    assert sorted(path.stem for path in (folder / "claims").iterdir()) == sorted(own)


def test_bugs_were_planted_in_every_kind_of_block(built):
    planted = str(built.read("build/claims/sanity.board.fasm.json")["evidence"]["bugs"])
    assert all(kind in planted for kind in ("DSP48E1", "RAMB18E1", "RAMB36E1", "cascade with"))


def test_an_unchanged_rerun_only_publishes(built, tree):
    assert steps_run(tree.make("bitstream", CHOSEN)) == ["board-manifest"]
    assert tree.read(MANIFEST) == built.read(MANIFEST)


def test_packing_again_elsewhere_gives_the_same_files_without_routing(built, tree):
    for name in ("packing", "manifest", "__main__"):
        tree.edit(f"board/bitstream/{name}.py", "\nimport ", "\n\nimport ")
    tree.edit(BOARD_FILE, "# ", "# The ")
    result = tree.make("bitstream", CHOSEN)
    assert steps_run(result) == [f"board-{x}-{BOARD}-bluespec" for x in ("timing", "pack")] + [
        "board-manifest"
    ]
    assert tree.read(MANIFEST) == built.read(MANIFEST)


def test_a_seed_comes_from_the_board_file_unless_one_is_given(monkeypatch):
    build = Build(replace(Board.read(BOARD), seeds={"bluespec": 7}), DESIGNS["bluespec"])
    monkeypatch.delenv("ROUTE_SEED", raising=False)
    assert route.settings(build)["seed"] == "7"
    monkeypatch.setenv("ROUTE_SEED", "1")
    assert route.settings(build)["seed"] == "1"


@pytest.mark.parametrize(
    ("clocks", "seeds"),
    [([100], []), ([99.9, 100], [1]), ([85, 99, 98, 97, 99], [1, 2, 3, 4, 5]), ([79], [])],
)
def test_only_a_near_miss_is_routed_again(monkeypatch, tmp_path, clocks, seeds):
    tried, clocks = [], iter(clocks)

    def routed(_, options, __):
        tried.append(options)
        return SimpleNamespace(routing=None)

    monkeypatch.setattr(route, "place_and_route", routed)
    monkeypatch.setattr(route, "route_placed", routed)
    monkeypatch.setattr(route.timing, "analyse", lambda *_: SimpleNamespace(mhz=next(clocks)))
    options = Options(part="xc7z010clg400-1", mhz=100)
    route.meet_clock(Netlist("top", {}), options, tmp_path)
    assert tried == [options, *(replace(options, mhz=108, seed=x, insists=True) for x in seeds)]


def test_skipped_proofs_show_in_the_manifest(tree):
    proof = "build/claims/equiv.stand-in.json"
    tree.edit(proof, sha256(tree.folder / CORE), "0" * 64)
    for status in ("stale", "not-run"):
        assert "will refuse" in tree.make("bitstream-unproved", CHOSEN).stdout
        listed = tree.read(MANIFEST)["claims"]
        assert listed["equiv.stand-in"] == listed["board.sources"] == status
        (tree.folder / proof).unlink(missing_ok=True)


def test_a_design_that_no_proof_elaborated_alike_is_not_released(tree):
    proof = "build/claims/equiv.stand-in.json"
    tree.edit(proof, tree.read(proof)["evidence"]["elaborated"]["mkK1Core.il"], "0" * 64)
    refused(tree, "board.sources (stale)", "bitstream")


def test_a_proof_that_does_not_hold_stops_the_build(tree):
    refused(tree, "unknown  prove.stand-in", "bitstream", PROOF_STATUS="unknown")


def test_verilog_that_changed_behind_makes_back_is_refused(tree):
    tree.edit(CORE, "40503", "40505")
    refused(tree, "changed since it was synthesised", "bitstream-unproved", *WITHOUT_STEPS)


def test_another_builds_record_does_not_stand_in(tree):
    (tree.folder / WORK / "claims/board.fasm.json").unlink()
    assert tree.status("board.fasm") == "tested"
    refused(tree, "board.fasm (not-run)", "bitstream-unproved", *WITHOUT_STEPS)


def test_an_output_that_changed_after_its_check_is_refused(tree):
    (tree.folder / WORK / "k1core.bin").write_bytes(b"something else")
    refused(tree, "board.readback (stale)", "bitstream-unproved", *WITHOUT_STEPS)


def test_missing_the_clock_fails_the_build(tree):
    tree.edit(BOARD_FILE, "clock_mhz = 100", "clock_mhz = 900")
    refused(tree, "misses 900", "bitstream", "-o", f"build/stamps/{ROUTE}")
    assert tree.status("board.timing") == "failed"


def test_a_design_too_large_is_reported_with_its_figures(tree):
    tree.edit(BOARD_FILE, "dsp = 80", "dsp = 1")
    result = refused(tree, "too large for the xc7z010clg400-1", "bitstream", "ROUTE_SEED=5")
    assert "4 of 1 dsp" in result.stdout


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("BOARD=pynq", "minized pynq-z2 zc702 zybo-z7-10"),
        ("BOARD=%", "the choices are"),
        ("BOARD=zc702 ..", "the choices are"),
        ("CORE=chisel", " ".join(CORES)),
        ("CORE=p256,chisel", " ".join(CORES)),
        ("CORE=isolated,p256", "The isolated signer is alone"),
        ("CORE=p256,hls", "no field accelerator"),
        ("CORE=p256,p256,p256,p256", "two or three cores"),
        ("FLOW=", "open vivado"),
        ("BOARD=minized", "needs FLOW=vivado"),
    ],
)
def test_a_bad_choice_is_explained_before_any_step(built, choice, message):
    result = built.make("bitstream", choice)
    assert result.returncode and message in result.stdout
    assert steps_run(result) == []


def test_the_isolated_signer_needs_a_board_with_its_pins(built):
    result = built.make("bitstream", "CORE=isolated", "BOARD=zybo-z7-10")
    assert result.returncode and "a board file that gives its pins" in result.stdout


def test_the_board_variable_of_a_pynq_shell_is_ignored(built):
    assert "pynq-z2 bluespec open" in built.make("-n", "bitstream", BOARD="Pynq-Z2").stdout


@pytest.mark.parametrize(
    ("core", "flow"), [*((x, "open") for x in CORES), *((x, "vivado") for x in ACCELERATORS)]
)
def test_a_release_requires_the_proofs_and_its_own_checks(core, flow):
    required = release.required(Build(Board.read("pynq-z2"), DESIGNS[core], flow))
    of_ci = catalogue.claim_folders(catalogue.of_goals(CI_GOALS))
    proofs = [name for name in of_ci if name.startswith(("cbmc.", "coq.", "equiv.", "formal."))]
    assert {*proofs, "formal.axi", "sanity.axi.bugs.hls", "board.sources"} <= set(required)
    assert (
        ("coq.p256.ecdsa.sign" in required) == ("formal.axi.p256" in required) == (core == "p256")
    )
    for x in ("wide", "b233"):
        assert (f"formal.{x}.timing" in required) == (f"formal.axi.{x}" in required) == (core == x)
    assert ("formal.isolated.mailbox" in required) == (core == "isolated")
    assert "hls.testbench" not in required
    assert ("board.timing" in required) != ("vivado.timing" in required) == (flow == "vivado")
    of_netlist = [name for name in required if "board.netlist" in name]
    assert bool(of_netlist) == (flow == "open")
    for other in CALCULATORS:
        assert all(name.endswith(other.claim_suffix) == (core == other.name) for name in of_netlist)


class TestTheFasmAgainstTheNetlist:
    @pytest.fixture(scope="class")
    @staticmethod
    def design(built):
        build = Build(Board.read(BOARD), DESIGNS["bluespec"], root=built.folder / "build/board")
        die = Die(Part(build.board.part))
        texts = [(build.work / name).read_text() for name in ("design.fasm", "added.fasm")]
        return read_blocks(build, die), die, *map(fasm.parse, texts)

    @staticmethod
    def check_changed(design, name, change):
        blocks, die, routed, added = design
        changed = [change(block) if name in block.name else block for block in blocks]
        assert changed != blocks
        Agreement(changed, die).check(by_tile(routed | added))

    def test_nextpnrs_own_input_register_setting_is_refused(self, design):
        blocks, die, routed, added = design
        Agreement(blocks, die).check(by_tile(routed | added))
        with pytest.raises(FlowError, match=r"ZAREG_2_ACASCREG_1\[0\] should be on"):
            Agreement(blocks, die).check(by_tile(routed))

    def test_a_block_that_the_netlist_lacks_is_refused(self, design):
        blocks, die, routed, added = design
        fewer = [block for block in blocks if "small_rom" not in block.name]
        with pytest.raises(FlowError, match="should be off"):
            Agreement(fewer, die).check(by_tile(routed | added))

    @pytest.mark.parametrize(
        ("name", "parameter", "value", "fault"),
        [
            ("$mul", "DREG", "1", "ZDREG"),
            ("$mul", "BREG", "10", "BREG_2"),
            ("$mul", "IS_ALUMODE_INVERTED", "0100", "ALUMODE2 is not the constant 1"),
            ("$mul", "A_INPUT", "CASCADE", "no block drives it"),
            ("$mul", "USE_PATTERN_DETECT", "PATDET", "cannot be checked"),
            ("large_rom", "INIT_7F", "1" * 256, "RAMB18_Y0.INIT_3F"),
            ("large_rom", "READ_WIDTH_A", "1001", "BRAM36_READ_WIDTH_A_1"),
            ("large_ram", "WRITE_WIDTH_B", "100100", "SDP_WRITE_WIDTH_36"),
            ("small_rom", "SRVAL_A", "1", "cannot be checked"),
            ("small_ram", "IS_CLKBWRCLK_INVERTED", "1", "wrong polarity"),
        ],
    )
    def test_another_parameter_is_refused(self, design, name, parameter, value, fault):
        def change(block):
            return replace(block, parameters=block.parameters | {parameter: value})

        with pytest.raises(FlowError, match=fault):
            self.check_changed(design, name, change)

    @pytest.mark.parametrize(
        ("name", "port", "net", "fault"),
        [
            ("$mul", "CARRYINSEL", "1", "CARRYINSEL0 is not the constant 1"),
            ("$mul", "B", "0", "B0 is not the constant 0"),
            ("large_rom", "WEA", "1", "WEAU3 is not the constant 1"),
            ("small_rom", "ENARDEN", 10**9, "should be a signal"),
        ],
    )
    def test_another_input_is_refused(self, design, name, port, net, fault):
        def change(block):
            return replace(block, inputs=block.inputs | {port: [net] * len(block.inputs[port])})

        with pytest.raises(FlowError, match=fault):
            self.check_changed(design, name, change)
