"""FASM, frames, the containers and the overlay, each on its own."""

import subprocess

import pytest

from board.bitstream import database, fasm, frames, overlay, packing, readback
from board.bitstream.bitfile import BitFile, check_containers
from board.bitstream.boards import Board, board_names
from board.bitstream.build import Build
from board.bitstream.database import Part
from board.bitstream.fasm import Feature
from board.design import DESIGNS
from board.flow import FlowError

BRAM = "BRAM_L_X4Y0"

# The nodes of Linux's zynq-7000.dtsi that the overlay refers to.
BASE_TREE = """/dts-v1/;
/ {
    #address-cells = <1>; #size-cells = <1>;
    fpga_full: fpga-region {
        compatible = "fpga-region"; #address-cells = <1>; #size-cells = <1>; ranges;
    };
    intc: interrupt-controller { interrupt-controller; #interrupt-cells = <3>; };
    clkc: clkc { #clock-cells = <1>; };
};
"""


@pytest.fixture(scope="module")
def part():
    return Part("xc7z010clg400-1")


def test_fasm_gives_the_bits_that_are_on():
    text = "# A comment\nT.A.B\nT.C[5]  # another\nT.D[7:4] = 4'b1001\nT.E[7:0]=8'h10\nT.F = 0\n"
    wanted = [("A.B", 0), ("C", 5), ("D", 4), ("D", 7), ("E", 4)]
    assert fasm.parse(text) == {Feature("T", *feature) for feature in wanted}


@pytest.mark.parametrize("line", ["T", "T.A B", "T.A[1:0] = 3'b100", "T.A[0:1]", "T.A = 1'b2"])
def test_bad_fasm_is_refused_with_its_line(line):
    with pytest.raises(FlowError, match="line 2"):
        fasm.parse(f"T.A\n{line}\n")


def test_a_feature_lands_where_the_database_says(part):
    """Its row is `27_99 27_100`, and its tile starts at word 0."""
    frame = int(part.tiles[BRAM]["bits"]["CLB_IO_CLK"]["baseaddr"], 16) + 27
    bits = frames.assemble([Feature(BRAM, "RAMB18_Y0.IN_USE")], part)
    address, words = frames.as_text(bits).split()
    assert int(address, 16) == frame
    assert [int(word, 16) for word in words.split(",")] == [0, 0, 0, 0b11000] + [0] * 97


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("NOWHERE_X0Y0.A", "no such tile"),
        (f"{BRAM}.RAMB18_Y0.IN_USED", "unknown feature"),
        (f"{BRAM}.RAMB18_Y0.INIT_00[256]", "unknown feature"),
        (f"{BRAM}.RAMB18_Y0.READ_WIDTH_A_9\n{BRAM}.RAMB18_Y0.READ_WIDTH_A_18", "conflicting"),
    ],
)
def test_features_that_cannot_be_built_are_refused(part, text, fault):
    with pytest.raises(FlowError, match=fault):
        frames.assemble(fasm.parse(text), part)


def test_a_feature_that_others_add_up_to_is_refused(part):
    """Each of a switch's two bits is shared with others, so two switches can make up a third."""
    tile = "INT_L_X0Y0"
    table = database.encodings("INT_L")
    first, second = next(
        (Feature(tile, *a), Feature(tile, *b))
        for a in table
        for b in table
        if a[0].split(".")[0] == b[0].split(".")[0]
        and not table[a].zeros + table[b].zeros
        and not set(table[a].ones) & set(table[b].ones)
    )
    with pytest.raises(FlowError, match="also turn on"):
        readback.check_features(frames.assemble([first, second], part), {first, second}, part)


@pytest.mark.parametrize("name", [n for n in board_names() if "open" in Board.read(n).flows])
def test_each_open_board_packs_with_its_idcode_and_required_features(name, tmp_path):
    board = Board.read(name)
    part = Part(board.part)
    bits = frames.assemble(part.required_features(), part)
    packing.write_outputs(
        packing.frames_to_bit(bits, part, tmp_path), Build(board, DESIGNS["bluespec"]), tmp_path
    )
    bit, bin_ = ((tmp_path / f"k1core.{kind}").read_bytes() for kind in ("bit", "bin"))
    check_containers(bit, bin_, board.idcode)
    assert readback.read_bits(bit, part) == bits != set()
    assert bytes.fromhex("665599aa") in bin_[:256]
    assert b"design.frames" not in bit and b"0000/00/00" in bit
    with pytest.raises(FlowError, match="cut short"):
        BitFile.parse(bit[:-4])


def test_the_overlay_applies_to_a_zynq_tree(tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    def value(node, name, kind="u"):
        return run("fdtget", "-t", kind, "merged.dtb", node, name)

    overlay.write_overlay(Build(Board.read("pynq-z2"), DESIGNS["bluespec"]), tmp_path)
    (tmp_path / "base.dts").write_text(BASE_TREE)
    run("dtc", "-q", "-@", "-o", "base.dtb", "base.dts")
    run("fdtoverlay", "-i", "base.dtb", "-o", "merged.dtb", "k1core.dtbo")
    core, clock = "/fpga-region/k1core@43c00000", "/fpga-region/k1core-clock"
    assert value("/fpga-region", "firmware-name", "s") == "k1core.bin"
    assert value(core, "compatible", "s") == "generic-uio"
    assert value(core, "reg", "x") == "43c00000 1000"
    assert value(core, "interrupts") == "0 29 4"
    assert value(core, "interrupt-parent") == value("/interrupt-controller", "phandle")
    assert value(clock, "compatible", "s") == "xlnx,fclk"
    fclk0 = f"{value('/clkc', 'phandle')} 15"
    assert value(clock, "clocks") == value(clock, "assigned-clocks") == fclk0
    assert value(clock, "assigned-clock-rates") == "125000000"
