"""The steps of the open flow for each build, and the claims about what they make."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from board.bitstream import route, sources, synthesis
from board.bitstream.boards import FLOWS, FOLDER
from board.bitstream.build import OUTPUTS, SYNTHESIS_RECORD, TRUST, Build, builds, netlist_folder
from board.bitstream.packed import Packed
from board.bitstream.timing import Analysis
from board.design import DECLARED, BoardDesign
from evidence import Check, Claim
from evidence.bugs import Trial, planted


def _synthesis(design: BoardDesign) -> Check:
    folder = netlist_folder(design)
    return Check(
        synthesis.__name__,
        f"board-netlist-{design.label}",
        partial(synthesis.synthesise_design, design),
        inputs=design.inputs,
        products=[folder / "netlist.json", folder / SYNTHESIS_RECORD],
        work=folder,
    )


def _refused(claim: Claim, bugs: Callable[[Any], list[Trial]]) -> Claim:
    statement = f"The check behind {claim.id} refuses each planted bug."
    method = "The same check, on damaged copies of this build's files."
    return planted(f"sanity.{claim.id}", statement, bugs, method, in_turn=True)


def _open_flow(build: Build) -> Iterator[Check]:
    routed = [build.work / name for name in (route.RECORD, "routing.json", "design.fasm")]
    yield Check(
        route.__name__,
        build.step("route"),
        partial(route.route, build),
        inputs=[build.netlist, "board/flow/anneal/*"],
        settings=route.settings(build),
        products=routed,
        work=build.work,
    )
    check = partial(
        Check,
        __name__,
        trust=TRUST,
        inputs=[build.netlist, *routed, *build.design.inputs, FOLDER / f"{build.board.name}.toml"],
        goals=[build.goal],
        command=build.command,
        work=build.work,
        records=build.records,
    )
    timing = Claim(
        "board.timing",
        f"Routed, {build} meets an estimated {build.clock_mhz} MHz.",
        Analysis.judge,
        abstractions="An estimate from the open tools' delay models, calibrated against neither "
        "Vivado nor hardware. Hold times, clock jitter, fan-out load and speed grade are not "
        "modelled. The pins listed as asynchronous are not timed.",
        method="Yosys and nextpnr, then static timing analysis of the routed design with the cell "
        "delays of prjxray's database, through fabric, DSP, LUT RAM, block RAM and the PS7.",
        link="routing",
        gaps=["G5"],
        summary="The routed design meets the board's clock, by an estimate.",
    )
    yield check(
        build.step("timing"),
        partial(Analysis, build),
        [timing],
        bugs=[_refused(timing, Analysis.bugs)],
        products=[build.summary],
        is_shown=True,
    )
    fasm = Claim(
        "board.fasm",
        f"In the FASM of {build}, every DSP48E1 and block RAM has the netlist's registers, modes, "
        "widths and contents. Each of their inputs has the netlist's constant, or is a signal of "
        "the right polarity, from the right pin if another such block drives it.",
        Packed.compare,
        "Every block. LUTs, flip-flops and which of them drives an input are not compared.",
        "The meaning of each feature is taken from prjxray's database.",
        "The features are derived again from the netlist's parameters, and each input is traced "
        "through the FASM's switches to its source.",
        link="routing",
        gaps=["G5"],
        summary="The routed DSP blocks and memories have the netlist's settings.",
    )
    readback = Claim(
        "board.readback",
        f"The .bit of {build} holds the features of the FASM and no other bit. The .bin holds the "
        "same words, with the sync word and the part's IDCODE.",
        Packed.read_back,
        "Every bit of every frame, apart from the frames' check bits.",
        "Writing and reading use the same database, so this checks the encoding and not what the "
        "bits mean to the device.",
        "prjxray's bitread, and a decoder that matches the bits against every feature.",
        link="packing",
        gaps=["G5"],
        summary="The bitstream holds the routed design's settings, and no other bit.",
    )
    yield check(
        build.step("pack"),
        partial(Packed, build),
        [fasm, readback],
        bugs=[_refused(fasm, Packed.fasm_bugs), _refused(readback, Packed.readback_bugs)],
        products=[build.work / name for name in OUTPUTS],
        after=[build.step("timing")],
    )


def sources_check(build: Build) -> Check:
    """Publishing runs it, after whichever proofs were asked for."""
    claim = Claim(
        sources.CLAIM,
        f"Each Verilog file of {build} was built exactly as the required equiv. and formal. proofs "
        "read it, and has the elaboration that they started from.",
        lambda _: sources.compare(build),
        "Every file.",
        link="synthesis",
        summary="The Verilog that was built is the Verilog that the proofs read.",
    )
    return Check(
        __name__,
        build.step(f"sources-{build.flow}"),
        claims=[claim],
        method="SHA-256 hashes taken at synthesis, against those in the proofs' records.",
        inputs=build.design.inputs,
        goals=[build.goal],
        command=build.command,
        is_external=True,
        records=build.records,
    )


CHECKS = [
    *map(_synthesis, DECLARED),
    *(check for build in builds("open") for check in _open_flow(build)),
    *(sources_check(build) for flow in FLOWS for build in builds(flow)),
]
