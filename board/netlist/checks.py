"""The claims about each netlist. They take minutes, so only `make bitstream` needs them."""

from collections.abc import Iterator
from functools import partial

from board import sim
from board.bitstream.build import TRUST, builds, netlist_folder
from board.design import BUILDS, DECLARED, BoardDesign
from board.netlist.equivalence import Comparison
from board.netlist.known_answers import Examination
from board.netlist.obligations import Part
from evidence import Check, Claim
from evidence.bugs import planted

ANSWERS = {
    "mkK1Core": (
        "The synthesised netlist of the board design passes the driver's self test, and gives "
        "OpenSSL's public key, signature, verdicts and ECDH secret for another key."
    ),
    "mkWideCore": (
        "The synthesised netlist of the board design passes the driver's self test. If it has "
        "MODEXP, it gives Python's powers at one word and at two."
    ),
    "k1_isolated": (
        "In the synthesised netlist of the board design, the firmware passes the core's self test, "
        "takes a key and locks. It then posts a frame's hash in a batch that OpenSSL verifies."
    ),
    "k1_field_axi": (
        "The synthesised netlist of the board design multiplies, squares, adds and subtracts "
        "modulo p, and refuses bad operands and operations."
    ),
}
PARTS: dict[Part, str] = {
    "pins": "every input of the PS7 has the RTL's value, and all state is on the RTL's one clock",
    "flip-flops": (
        "every flip-flop and bit of LUT RAM corresponds again after the clock edge, and so do the "
        "RTL's invariants that synthesis used. Initial values that the RTL gives are kept"
    ),
    "dsp": "every register inside a DSP48E1 corresponds again after the clock edge",
    "block-ram": (
        "every block RAM gets the RTL's addresses, enables and data. Each starts with every bit "
        "that the Verilog gives it"
    ),
}
ABSTRACTIONS = (
    "One step of an induction: the parts together, and only together, show that the designs agree "
    "for ever once their states correspond. That they correspond after configuration is not "
    "proved. Trusted: Yosys's front end and cell models, this project's block RAM model and "
    "comparison, and ABC. Both designs' products are expanded by one definition of multiplication."
)


def _checks(design: BoardDesign) -> Iterator[Check]:
    netlist, suffix = netlist_folder(design) / "netlist.json", design.claim_suffix
    own_goal = f"netlist-{design.label}"
    goals = [own_goal, *(build.goal for build in builds("open") if build.design == design)]
    check = partial(Check, __name__, trust=TRUST, goals=goals, is_shown=True)
    answers = Claim(
        f"board.netlist.known-answers{suffix}",
        " ".join(dict.fromkeys(ANSWERS[core.module] for core in design.cores)),
        Examination.judge,
        abstractions="No delays. The block RAM model is this project's, after UG473. DSP registers "
        "start at zero. The cells that hold planted bugs are followed by a switch, which is off.",
        link="synthesis",
        summary="In simulation, the netlist gives known answers through the C driver.",
    )
    noticed = "The known answers notice each bug that is planted in the netlist."
    yield check(
        f"board-known-answers-{design.label}",
        partial(Examination, design, netlist),
        [answers],
        bugs=[planted(f"sanity.{answers.id}", noticed, Examination.bugs, in_turn=True)],
        method="Verilator runs the netlist that goes to place and route, with Yosys's models of "
        "the cells. The C driver reaches it through the AXI3 pins of a stand-in for the PS7.",
        tools=["yosys", "verilator", "clang"],
        inputs=[netlist, *design.inputs, *sim.INPUTS],
        work=BUILDS / f"known-answers-{design.label}",
    )
    has_block_ram = any(core.has_block_ram for core in design.cores)
    parts = [part for part in PARTS if has_block_ram or part != "block-ram"]
    claims = [
        Claim(
            f"board.netlist.equivalence.{part}{suffix}",
            "Whenever the state of the synthesised netlist corresponds to a state of the RTL, and "
            f"for any inputs, {PARTS[part]}.",
            partial(Comparison.judge, part=part),
            abstractions=ABSTRACTIONS,
            reach="proved",
            link="synthesis",
            summary="From any state in which they correspond, the netlist and the Verilog agree on "
            "every pin and correspond again a cycle later. The start is only tested.",
        )
        for part in parts
    ]
    noticed = "The comparison with the RTL notices each bug that is planted in the netlist."
    yield check(
        f"board-equivalence-{design.label}",
        partial(Comparison, design, netlist, parts),
        claims,
        bugs=[
            planted(
                f"sanity.board.netlist.equivalence{suffix}", noticed, Comparison.bugs, in_turn=True
            )
        ],
        method="Structural hashing, then ABC's SAT sweeping, BDDs and Kissat.",
        tools=["yosys"],
        inputs=[netlist, *design.inputs],
        # That leaves the other processor to place and route.
        after=[f"board-known-answers-{design.label}"],
        work=BUILDS / f"equivalence-{design.label}",
    )


CHECKS = [check for design in DECLARED for check in _checks(design)]
