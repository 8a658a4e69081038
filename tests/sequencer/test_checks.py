"""What surrounds the proofs: the reading of the memories, and the simulated runs."""

import pytest

from bluespec.memories import VERILOG, Memory, UnreadableMemory
from formal.sby import Job
from formal.sequencer import mutants
from formal.sequencer.simulation import Run, simulate

MEMORY = """module m (input [1:0] address, output [4:0] data);
  reg [4:0] memory[0:2];
  assign data = memory[address];
  initial memory[0] = 5'h3; // a label
  initial memory[1] = 5'h10;
  initial memory[2] = 5'h1e;
endmodule
"""


def test_a_memory_gives_its_words_and_can_lose_some():
    memory = Memory.parse(MEMORY)
    assert list(memory.stored_words) == [0x3, 0x10, 0x1E]
    assert memory.with_only({0, 2}) == MEMORY.replace("  initial memory[1] = 5'h10;\n", "")


def test_a_word_of_odd_parity_is_found():
    assert Memory.parse(MEMORY).odd_words() == [1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  initial memory[2] = 5'h1e;\n", ""),
        ("memory[1]", "memory[0]"),
        ("5'h10", "5'h20"),
        ("5'h10", "5'hx"),
        ("5'h10;", "5'h10; memory[0] = 0;"),
        ("endmodule", "  initial data = 0;\nendmodule"),
    ],
)
def test_other_contents_are_refused(old, new):
    with pytest.raises(UnreadableMemory):
        Memory.parse(MEMORY.replace(old, new))


@pytest.mark.parametrize(
    ("values", "reached", "failed", "kept"),
    [
        ([1, 0], {"one"}, set(), True),
        ([0, 2], set(), {"not_two"}, True),
        ([2, 3, 1], set(), {"not_two"}, False),
        ([3, 2], set(), set(), False),
    ],
)
def test_a_run_counts_only_until_it_breaks_an_assumption(values, reached, failed, kept, tmp_path):
    harness = """module proof (input wire CLK, input wire [1:0] x);
      always @* begin assume (x != 3); not_two: assert (x < 2); one: cover (x == 1); end
    endmodule"""
    script = ["read_verilog -formal -sv proof.sv", "proc", "check -assert"]
    job = Job("toy", {"proof.sv": harness}, script, depth=1)
    seen = simulate(job, Run([{"x": x} for x in values]), tmp_path)
    assert (seen.reached, seen.failed, seen.kept_assumptions) == (reached, failed, kept)


def test_a_mutant_of_the_hash_unit_is_refuted(tmp_path):
    (tmp_path / VERILOG).mkdir(parents=True)
    text = (VERILOG / "mkSha256.v").read_text()
    (tmp_path / VERILOG / "mkSha256.v").write_text(text.replace("rg_next + 6'd1", "rg_next - 6'd1"))
    result = mutants.examine(mutants.claim_about("mkSha256.v"), tmp_path, mutants.by_its_run)
    assert result.verdict == "fail"
    assert "hash_counter" in result.failed


def test_each_file_is_judged_by_its_own_proof():
    assert mutants.claim_about("mkFetch.v") == "equiv.sequencer.engine"
    assert mutants.claim_about("mkK1Core.v") == "equiv.sequencer.core"
    assert mutants.claim_about("mkAdder.v") is None
