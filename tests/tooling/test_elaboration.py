"""Only Verilog that every tool reads alike is elaborated."""

import re
from pathlib import Path

import pytest

from bluespec.microcode.isa import SLOT_KEY
from bluespec.regmap import COMMANDS, OPERANDS, OUTCOMES
from board.cores import B233, SIGNER, WIDE
from board.joins.checks import families
from evidence import Refuted, catalogue
from evidence.elaboration import describe, elaborate
from formal import sby

PLAIN = """\
`default_nettype none
// No `ifdef, $display or assume here counts.
module part (input wire clock, input wire [3:0] a$b, output wire y);
  (* ASYNC_REG = "TRUE" *) reg [3:0] held;
  always @(posedge clock) held <= $signed(a$b);
  reg odd;
  always @(*) odd = ^held;
  inner child (.x(odd), .y(y));
  // here
endmodule
"""


@pytest.mark.parametrize("text", [PLAIN, PLAIN.replace("\n", "\r\n")])
def test_a_module_is_described_from_its_elaboration(text):
    module = describe("part.v", text)
    assert (module.inputs, module.outputs) == (["clock", "a$b"], ["y"])
    assert (module.registers, module.children) == (["held"], {"child": "inner"})
    assert module.widths["held"] == 4


@pytest.mark.parametrize(
    "line",
    [
        "`ifdef SYNTHESIS",
        '`include "other.v"',
        "// synthesis translate_off",
        "/* verilator lint_off */",
        "(* keep *) wire z;",
        '(* ram_style = "block", blackbox *) wire z;',
        'initial $readmemh("words", held);',
        "wire \\child.x ;",
        'initial begin held = "//"; assume (0); end',
        "other port (.x(child.secret[1:0]));",
        "defparam child.W = 1;",
        "endmodule module BUFG;",
    ],
)
def test_what_tools_read_differently_is_refused_with_its_line(line):
    with pytest.raises(Refuted, match=r"part\.v:9 is not plain Verilog"):
        elaborate("part.v", PLAIN.replace("// here", line))


def test_an_instance_beside_a_memory_is_kept():
    memory = "reg [3:0] words[0:1]; always @(posedge clock) words[odd] <= held;"
    assert "cell \\inner \\child" in elaborate("part.v", PLAIN.replace("// here", memory))


def test_the_ledger_has_every_family_of_lemmas_that_assumes_anything():
    makers = [make for core in (SIGNER, WIDE, B233) for make in families(core).values()]
    listed = {getattr(make, "func", make).__module__ for make in makers}
    listed |= {"board.bus.checks", "board.shell.checks", "board.joins.checks", "formal.hls.checks"}
    for module in {x.module for x in catalogue.checks().values() if x.trust is sby.TRUST} - listed:
        templates = Path(*module.split(".")).parent.glob("templates/*")
        assert not any("assume (" in path.read_text() for path in templates), module


def test_coq_numbers_the_operands_and_the_codes_as_the_register_map_does():
    text = "".join(Path("proofs/Spec", name).read_text() for name in ("Codes.v", "Commands.v"))
    numbers = {name: int(x) for name, x in re.findall(r"Definition ([A-Z_]+) := (\d+)\.", text)}
    wanted = OPERANDS | COMMANDS | OUTCOMES | {"SLOT_KEY": SLOT_KEY}
    assert numbers | {"OK": 0} == wanted | {"WIPE": 0}
