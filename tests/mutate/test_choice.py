"""Which mutants a seed gives."""

import re
from itertools import islice
from pathlib import Path

import pytest

from bluespec.microcode.image import read_image
from bluespec.microcode.isa import Instruction, Opcode
from extracted.curves import SECP256K1
from tools.mutate import rom
from tools.mutate.mutant import shuffled
from tools.mutate.operators import c_sites, verilog_sites

VERILOG = """\
// y = a + 4'd1;
module m (input wire clk, input wire [3:0] a, output reg [3:0] y);
  wire [3:0] sum;
  assign sum = a + 4'd1;
  always @(posedge clk) if (a[2]) y <= sum;
  initial begin
    y = 4'd0;
  end
  initial memory[1] = 4'h3;
endmodule
"""
C = """\
void used(uint64_t out[2], uint64_t a) {
  uint64_t x1 = 0u;
  carry(&x1, a >> 3); /* 1 + 1 */
  out[1] = a + x1;
}
void unused(uint64_t *out) {
  *out = 1;
}
"""


def written(path, text):
    path.write_text(text)
    return path


def test_only_logic_is_mutated(tmp_path):
    assert [x.line for x in verilog_sites(written(tmp_path / "m.v", VERILOG))] == [4, 5]
    assert [x.line for x in c_sites(written(tmp_path / "f.c", C), ["used"])] == [3, 4]


def test_the_seed_alone_decides():
    def first(seed):
        files = sorted(Path("bluespec/verilog").glob("module_*.v"))
        return list(islice(shuffled(files, verilog_sites, seed), 50))

    assert first(1) == first(1) != first(2)
    assert len({mutant.id for mutant in first(1)}) == 50
    for mutant in first(1):
        assert mutant.text != mutant.file.read_text().splitlines()[mutant.line - 1]


def test_a_mutant_outlives_edits_to_other_lines_and_files(tmp_path):
    files = [written(tmp_path / "m.v", VERILOG), written(tmp_path / "other.v", VERILOG)]
    before = {mutant.id for mutant in shuffled(files[:1], verilog_sites, 1)}
    written(files[0], VERILOG.replace("wire [3:0] sum;", "wire [3:0] sum;\n  wire z = a[1];"))
    assert before < {mutant.id for mutant in shuffled(files, verilog_sites, 1)}


@pytest.fixture(scope="module")
def image():
    return read_image(SECP256K1)


def test_every_word_of_every_routine_is_a_site(image):
    lines = rom.MICROCODE.read_text().splitlines()
    chosen = {lines[site.line - 1].split()[1] for site in rom.instruction_sites(rom.MICROCODE)}
    for address in range(min(image.routines.values()), len(image.microcode)):
        is_filler = Instruction.decode(image.microcode[address]).opcode == Opcode.HALT
        assert (f"memory[{address}]" in chosen) != is_filler


def test_a_mutant_word_has_the_right_parity_so_that_no_alarm_catches_it():
    for path, sites in zip(
        rom.MEMORIES, [rom.instruction_sites, *[rom.number_sites] * 2], strict=True
    ):
        lines = path.read_text().splitlines()
        for mutant in islice(shuffled([path], sites, 1), 20):
            old, new = (
                re.search(r"(\d+)'h(\w+)", x) for x in (lines[mutant.line - 1], mutant.text)
            )
            assert (new[1], int(new[2], 16).bit_count() % 2) == (old[1], 0)
            assert new[2] != old[2]
