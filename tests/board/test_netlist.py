"""The checks of a netlist, on a small design."""

import copy
import random
import subprocess
from pathlib import Path

import pytest

from board.flow.synthesis import Design, synthesise
from board.netlist import UnsupportedError, block_ram, bugs, simulation
from board.netlist.aig import FALSE, PATTERNS, Aig
from board.netlist.equivalence import objections, planted_bugs
from board.netlist.proof import Proof
from board.netlist.solver import Solver

SOURCE = Path(__file__).with_suffix(".v")
DESIGN = Design("sample", {"sample.v": SOURCE.read_text()})
SECONDS = 300
WARM_UP = 1000

# The stand-in for the PS7 makes the clock and random writes, and prints what it is given.
BENCH = """
module BUFG (input I, output O); assign O = I; endmodule
module PS7 (
    output reg [3:0] FCLKCLK = 0, input MAXIGP0ACLK, output reg MAXIGP0WVALID = 0,
    output reg [31:0] MAXIGP0WDATA = 0, input [31:0] MAXIGP0RDATA
);
  initial repeat (2000) begin
    #1 {MAXIGP0WVALID, MAXIGP0WDATA} = {$random, $random};
    if ($random % 8 == 0) MAXIGP0WDATA[10:0] = 2047;
    #1 FCLKCLK = 1;
    #1 FCLKCLK = 0;
    $display("%b", MAXIGP0RDATA);
  end
endmodule
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("netlist")


@pytest.fixture(scope="module")
def netlist(folder):
    made = synthesise(DESIGN, folder)
    assert {"DSP48E1", "RAMB18E1", "RAM32M"} <= made.cell_counts().keys()
    return made


@pytest.fixture(scope="module")
def proof(netlist, folder):
    return Proof(DESIGN, netlist, (folder / "yosys.log").read_text(), folder)


def compiled(sources, folder):
    (folder / "bench.v").write_text(BENCH)
    verilog = [path for path in sources if path.suffix == ".v"]
    command = ["iverilog", "-g2012", "-s", DESIGN.top, "-o", "bench", "bench.v", *verilog]
    subprocess.run(command, cwd=folder, check=True, timeout=SECONDS)
    return lambda: subprocess.check_output(["vvp", "bench"], cwd=folder, timeout=SECONDS).split()


def test_the_simulated_netlist_follows_the_rtl_unless_a_bug_is_chosen(netlist, tmp_path):
    wanted = compiled([SOURCE], tmp_path)()[WARM_UP:]
    assert len(set(wanted)) > 100 and not any(b"x" in line for line in wanted)
    planted = [bugs.inverted_lut(netlist), bugs.toggled_dsp_register(netlist)]
    planted += bugs.flipped_rom_bit(netlist)
    run = compiled(simulation.write_sources(netlist, planted, tmp_path), tmp_path)
    assert run()[WARM_UP:] == wanted
    for number, bug in enumerate(planted, 1):
        simulation.choose_bug(tmp_path, number)
        assert run()[WARM_UP:] != wanted, bug.description


def test_lut_ram_starts_with_arbitrary_contents(netlist, tmp_path):
    def lut_ram(seed):
        simulation.write_sources(netlist, [], tmp_path, seed)
        return [line for line in (tmp_path / "netlist.v").open() if "RAM32M" in line]

    assert lut_ram(1) != lut_ram(2)


@pytest.mark.parametrize(
    ("section", "name", "value"),
    [
        ("parameters", "DOA_REG", "1"),
        ("parameters", "WRITE_MODE_A", "WRITE_FIRST"),
        ("parameters", "RAM_MODE", "TDP"),
        ("parameters", "READ_WIDTH_A", "10010"),
        ("parameters", "IS_CLKARDCLK_INVERTED", "1"),
        ("connections", "RSTRAMARSTRAM", [7]),
        ("connections", "CLKBWRCLK", ["0"]),
    ],
)
def test_other_modes_of_block_ram_are_refused(netlist, section, name, value):
    cell = copy.deepcopy(netlist.cells["ram.0.0"])
    block_ram.decode(cell)
    cell[section][name] = value
    with pytest.raises(UnsupportedError):
        block_ram.decode(cell)


def test_a_block_ram_that_port_a_writes_and_port_b_reads(netlist):
    cell = netlist.cells["narrow_ram.0.0"]
    memory, pins = block_ram.decode(cell), cell["connections"]
    assert memory.write_address == pins["ADDRARDADDR"][4:] != memory.read_address
    assert [x.output for x in memory.columns] == pins["DOBDO"] + pins["DOPBDOP"]
    with pytest.raises(UnsupportedError, match="only port A written"):
        block_ram.decode(
            changed(netlist, "narrow_ram.0.0", "connections", "WEBWE", ["1"] * 4).cells[
                "narrow_ram.0.0"
            ]
        )


def test_every_part_is_proved(proof, netlist):
    results = proof.compare(netlist, SECONDS)
    parts = ("pins", "flip-flops", "dsp", "block-ram")
    assert {part: r.status for part, r in results.items()} == dict.fromkeys(parts, "proved")
    assert proof.state.recodings
    lut_ram_bits = 64
    flip_flops = sum(cell["type"].startswith("FD") for cell in netlist.cells.values())
    assert results["flip-flops"].proved.total() >= flip_flops + lut_ram_bits


def test_the_planted_bugs_are_noticed(proof, netlist):
    noticed = [bool(objections(proof, netlist, *planted)) for planted in planted_bugs(netlist)]
    assert noticed == [True] * 7


def changed(netlist, name, section, key, value):
    cell = copy.deepcopy(netlist.cells[name])
    cell[section][key] = value
    return bugs.Bug("", name, cell).plant(netlist)


def test_a_wrong_initial_value_or_clock_fails(proof, netlist):
    [name] = (n for n, c in netlist.cells_of("FDRE").items() if c["parameters"]["INIT"] == "0")
    results = proof.compare(changed(netlist, name, "parameters", "INIT", "1"), SECONDS)
    assert results["flip-flops"].violated == {"started at the start": 1}
    results = proof.compare(changed(netlist, name, "connections", "C", ["0"]), SECONDS)
    assert results["pins"].violated == {"the clock": 1}


def test_state_without_a_counterpart_leaves_no_part_proved(proof, netlist):
    results = proof.compare(bugs.stray_dsp_reset(netlist).plant(netlist), SECONDS)
    assert results["dsp"].unmatched
    assert "proved" not in {result.status for result in results.values()}


@pytest.mark.parametrize(
    ("a_bits", "b_bits", "width", "signed"),
    [(24, 17, 41, False), (26, 26, 52, False), (9, 40, 30, False), (25, 18, 43, True)],
)
def test_multiplication_is_that_of_the_integers(a_bits, b_bits, width, signed):
    aig = Aig()
    a, b = ([aig.variable() for _ in range(bits)] for bits in (a_bits, b_bits))
    product = aig.multiply(a, b, width, signed)

    def value(word, pattern):
        number = sum((aig.signature(bit) >> pattern & 1) << i for i, bit in enumerate(word))
        return number - (signed and number >> len(word) - 1 << len(word))

    for pattern in random.Random(0).sample(range(PATTERNS), 200):
        assert (value(a, pattern) * value(b, pattern) - value(product, pattern)) % 2**width == 0


def regrouped_sum(aig):
    """The differences between two groupings of one sum of six words, and its variables."""
    words = [[aig.variable() for _ in range(16)] for _ in range(6)]
    forward = backward = []
    for first, last in zip(words, reversed(words), strict=True):
        forward, backward = aig.add(forward, first, 19), aig.add(backward, last, 19)
    return list(map(aig.differ, forward, backward)), [bit for word in words for bit in word]


def test_a_regrouped_sum_is_proved_and_one_wrong_case_in_2_to_the_96_is_found(tmp_path):
    aig = Aig()
    differences, variables = regrouped_sum(aig)
    rare = variables[0]
    for index, variable in enumerate(variables[1:]):
        rare = aig.both(rare, variable ^ index % 2)
    solver = Solver(aig, tmp_path)
    solver.decide([differences, [FALSE, rare]], SECONDS)
    assert not solver.undecided(differences) and not solver.is_violated(differences)
    assert solver.is_violated([FALSE, rare])


def test_running_out_of_time_decides_nothing(tmp_path):
    aig = Aig()
    differences, _ = regrouped_sum(aig)
    solver = Solver(aig, tmp_path)
    solver.decide([differences], 0)
    assert solver.undecided(differences) and not solver.is_violated(differences)
