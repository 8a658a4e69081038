"""FLOW=vivado against a stand-in, which shows that the scripts run and that failures count.

It shows nothing about what Vivado itself makes of them.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from board.bitstream import packing
from board.bitstream.boards import Board
from board.bitstream.build import OUTPUTS, Build
from board.bitstream.database import Part
from board.cores import ACCELERATORS
from board.design import BoardDesign
from board.vivado import project
from tests.board.bitstream_tree import Tree, steps_run

BOARD = "zybo-z7-10"
WORK = f"build/board/vivado-{BOARD}-bluespec"
CLAIMS = ["vivado.timing", "vivado.bitstream", "vivado.ip"]


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    """The variables that put it on PATH. Its bitstream is an empty one of the board's part."""
    folder = tmp_path_factory.mktemp("stand-in")
    shutil.copy(Path(__file__).with_name("stand_in_vivado.tcl"), folder / "vivado")
    packing.frames_to_bit([(0, 0)], Part(Board.read(BOARD).part), folder)
    return {"PATH": f"{folder}:{os.environ['PATH']}", "VIVADO_BIT": str(folder / "design.bit")}


@pytest.fixture
def tree(tmp_path):
    return Tree.create(tmp_path)


def build(tree, board=BOARD, **variables):
    return tree.make("bitstream", f"BOARD={board}", "FLOW=vivado", **variables)


def test_it_gives_the_outputs_the_ip_and_a_manifest(tree, stand_in):
    result = build(tree, **stand_in)
    assert result.returncode == 0, result.stdout
    assert tree.published(BOARD) == sorted([*OUTPUTS, "claims", "ip", "manifest.json"])
    manifest = tree.read(f"build/board/{BOARD}/manifest.json")
    assert (manifest["flow"], manifest["estimated_mhz"]) == ("vivado", 125)
    assert manifest["resources"] == {"dsp": 62, "lut": 9000, "ff": 8000, "bram36": 26.5}
    assert manifest["tools"]["vivado"] == "stand-in"
    assert set(manifest["claims"]) == {"prove.stand-in", "equiv.stand-in", "board.sources", *CLAIMS}

    calls = (tree.folder / WORK / "calls.txt").read_text()
    assert "create_clock -name fclk0 -period 10.000" in calls
    assert "get_pins {processor/FCLKCLK[0]}" in calls
    assert "-top k1_board -part xc7z010clg400-1" in calls
    order = ["read_xdc", "synth_design", "place_design", "route_design", "write_bitstream"]
    assert sorted(order, key=calls.index) == order
    assert steps_run(build(tree, **stand_in)) == ["board-manifest"]

    tree.edit("board/vivado/ip.tcl", "close_project", "no_such_command")
    assert build(tree, **stand_in).returncode
    assert tree.published(BOARD) == []


@pytest.mark.parametrize(
    ("fault", "failing", "message"),
    [
        ("synth_design", "vivado.timing", "ERROR: synth_design failed"),
        ("too-large", "vivado.timing", "99 of 80 dsp"),
        ("empty", "vivado.timing", "optimised the core away"),
        ("late-setup", "vivado.timing", "-0.25 ns for setup"),
        ("late-hold", "vivado.timing", "-0.25 ns for hold"),
        ("no-paths", "vivado.timing", "no setup path"),
        ("unconstrained", "vivado.timing", "not constrained"),
        ("write_bitstream", "vivado.bitstream", "write_bitstream failed"),
        ("no-bitstream", "vivado.bitstream", "wrote no"),
        ("ipx::check_integrity", "vivado.ip", "check_integrity failed"),
        ("no-irq", "vivado.ip", "lacks the interfaces irq"),
    ],
)
def test_a_failure_fails_its_claim_and_publishes_nothing(tree, stand_in, fault, failing, message):
    result = build(tree, VIVADO_FAULT=fault, **stand_in)
    assert result.returncode and message in result.stdout, result.stdout
    before = CLAIMS.index(failing)
    wanted = ["tested"] * before + ["failed"] + ["not-run"] * (len(CLAIMS) - before - 1)
    assert [tree.status(claim) for claim in CLAIMS] == wanted
    assert tree.published(BOARD) == []
    if fault.startswith("late"):
        assert "write_bitstream" not in (tree.folder / WORK / "calls.txt").read_text()


def test_a_bitstream_of_another_part_is_refused(tree, stand_in):
    result = build(tree, "minized", **stand_in)
    assert result.returncode and "the part's is 0x03723093" in result.stdout


@pytest.mark.skipif(shutil.which("vivado") is not None, reason="Vivado is installed")
def test_without_vivado_it_says_what_to_install(tree):
    result = build(tree, "minized")
    assert result.returncode and "Install AMD Vivado" in result.stdout
    assert [tree.status(claim) for claim in CLAIMS] == ["not-run"] * 3
    assert not (tree.folder / "build/claims/equiv.stand-in.json").exists()


@pytest.mark.parametrize("core", ACCELERATORS.values(), ids=ACCELERATORS)
def test_the_ips_top_level_fits_the_real_core(core, tmp_path, monkeypatch):
    if not all(path.exists() for path in core.files):
        pytest.skip("`make hls` has not made the core")
    # It would elaborate every word of the ROMs.
    monkeypatch.setattr(BoardDesign, "record", lambda _: {})
    vivado = Build(Board.read("minized"), BoardDesign.of(core), "vivado", root=tmp_path)
    project.prepare(vivado)
    sources = " ".join(f"sources/{path.name}" for path in core.files)
    script = (
        f"read_verilog -sv -lib {sources}; read_verilog k1core_ip.v; "
        "hierarchy -check -top k1core_ip; check -assert"
    )
    # A port of another width would only be a warning.
    subprocess.run(
        ["yosys", "-q", "-e", "Resizing cell port", "-p", script], cwd=vivado.work, check=True
    )
