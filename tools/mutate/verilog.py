"""The checks that mutants of the Bluespec core's Verilog and of the bus logic meet."""

import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

from board.bus import checks as axi
from board.cores import CALCULATOR, SIGNER, Core
from board.design import SHELL, BoardDesign
from board.shell import clocking, flows
from evidence import Refuted
from evidence.inputs import files
from formal import sby
from formal.alarm import harness as alarm
from formal.handshake import checks as handshake
from formal.isolation import lemmas
from formal.isolation.design import Design
from formal.sequencer import mutants as model_proofs
from hls import REGISTER_BLOCK
from hls.bus import registers
from tools.mutate import miter
from tools.mutate.mutant import Mutant, read
from tools.mutate.solver import unit_detectors, verdict_of
from tools.mutate.suite import GUARDS, QUICK_TESTS, SIMULATOR, SLOW_TESTS, WIPING, tests
from tools.mutate.trial import Detector, Discarded, Excuse, Steps, Verdict


def require_compiles(core: Core, tree: Path) -> None:
    """Icarus passes over the chip's own cells, for which it has no models."""
    sources = BoardDesign.of(core).export(tree / "build/sources", tree)
    command = ["iverilog", "-g2012", "-tnull", "-i", *map(str, sources)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Discarded(done.stderr)


def _same_circuit(core: Core, part: list[Path], tree: Path) -> Excuse:
    """`part` has its top module first. The pins of any other module in it count as its own."""

    def reading(root: Path) -> list[str]:
        paths = {
            x.name: x
            for x in BoardDesign.of(core).export(tree / f"build/{root.name}-sources", root)
        }
        own = [paths[path.name] for path in part]
        named = "".join(map(read, own))
        inner = [path for path in paths.values() if path not in own and path.stem in named]
        return [
            *["read_verilog -lib +/xilinx/cells_xtra.v +/xilinx/cells_sim.v"] * (part == SHELL),
            *(f'read_verilog -sv -lib "{path}"' for path in inner),
            *(f'read_verilog -sv "{path}"' for path in own),
            *(f"hierarchy -check -top {part[0].stem}", "proc", "flatten", "memory -nordff"),
            "expose -evert c:* t:$* %d",
        ]

    return Excuse(
        f"Proved by ABC: from configuration on, {part[0].stem} gives the same outputs as without "
        "the change, whatever its inputs.",
        lambda: miter.equivalent(reading(Path.cwd()), reading(tree), tree / "build/miter"),
        part,
        stands_alone=True,
    )


def clocks(core: Core) -> Detector:
    """Every other check takes the design to have one clock, so this comes first."""
    claim, design = f"formal.clocking{core.claim_suffix}", BoardDesign.of(core)

    def run(tree: Path) -> Verdict:
        try:
            objections = clocking.objections(design.verilog(tree), tree / "build/clocking")
        except Refuted as error:
            # Two drivers of one net are no circuit, so to refuse them says nothing of a proof.
            raise Discarded(str(error)) from error
        return (
            Verdict("caught", objections[0], claim, "proof") if objections else Verdict("survived")
        )

    return Detector(claim, run, design.sources)


def _bus_rules(core: Core) -> Detector:
    design = BoardDesign.of(core)

    def run(tree: Path) -> Verdict:
        job, work = partial(axi.bus_job, design, design.verilog(tree)), tree / "build"
        [proof] = sby.run_all([job(inductive=True)], "prove", work)
        if proof[1].verdict == "unknown":
            proof = sby.explained(proof, partial(job, inductive=False), work)
        return verdict_of(proof[1], f"formal.axi{core.claim_suffix}")

    return Detector(f"the bus rules with {core.module}", run, design.sources)


def _flows(tree: Path) -> Verdict:
    design = BoardDesign.of(CALCULATOR)
    job = flows.job(design, design.verilog(tree), tree / "build/shell")
    return verdict_of(
        sby.run(job, "prove", tree / "build"), f"formal.shell{CALCULATOR.claim_suffix}"
    )


def _one_step(job: sby.Job, tree: Path) -> sby.Result:
    """As for the planted bugs, a rule must break in one step from where all invariants hold."""
    result = sby.run(job, "prove", tree / "build")
    rules = [x for x in result.broken_by_a_step if not x.startswith("invariant_")]
    return replace(result, verdict="fail", failed=rules) if rules else result


def _isolation(lemma: str) -> Detector:
    def run(tree: Path) -> Verdict:
        result = _one_step(lemmas.LEMMAS[lemma](Design.read(SIGNER.curve, tree), "prove"), tree)
        is_timing = any(rule.startswith("timing_") for rule in result.failed)
        return verdict_of(result, "formal.timing" if is_timing else "formal.key-isolation")

    return Detector(f"the {lemma} lemma of isolation", run, SIGNER.files)


def _alarm(lemma: str) -> Detector:
    def run(tree: Path) -> Verdict:
        job = alarm.proof(lemma, Design.read(SIGNER.curve, tree))
        return verdict_of(_one_step(job, tree), "formal.alarm")

    return Detector(f"the {lemma} lemma of the alarm", run, SIGNER.files)


def _handshake(tree: Path) -> Verdict:
    job = handshake.job(read(tree / REGISTER_BLOCK))
    return verdict_of(sby.run(job, "prove", tree / "build"), "formal.hls.handshake")


def _model_proof(file: Path, method: model_proofs.Method) -> Steps:
    if claim := model_proofs.claim_about(file.name):
        yield Detector(
            f"{claim}, {method.__name__.replace('_', ' ')}",
            lambda tree: verdict_of(model_proofs.examine(claim, tree, method), claim),
            [*SIGNER.files, *files("proofs/Spec/*.v")],
        )


def unit_plan(mutant: Mutant, tree: Path) -> Steps:
    require_compiles(SIGNER, tree)
    has_state = "posedge CLK" in read(mutant.file)
    yield from [clocks(SIGNER)] * has_state
    yield from unit_detectors(tree)
    if has_state:
        # The proofs leave open what the registers keep between operations.
        yield _same_circuit(SIGNER, [mutant.file], tree)
        yield from (_isolation("taint"), WIPING)
    yield Excuse("Proved: the mutant still equals the C.")


def core_plan(mutant: Mutant, tree: Path) -> Steps:
    require_compiles(SIGNER, tree)
    yield clocks(SIGNER)
    solver = _model_proof(mutant.file, model_proofs.by_the_solver)
    if is_top := mutant.file.stem == SIGNER.module:
        yield from (_isolation("pair"), _isolation("core"), _bus_rules(SIGNER))
    yield from _model_proof(mutant.file, model_proofs.by_its_run)
    if not is_top:
        yield from solver
        yield from map(_isolation, ("pair", "core", "taint", "microcode"))
    yield from QUICK_TESTS
    yield _same_circuit(SIGNER, [mutant.file], tree)
    yield from map(_alarm, alarm.LEMMAS)
    yield from SLOW_TESTS + GUARDS
    if is_top:
        # Its search takes minutes, and ends before the wipe that follows a reset does.
        yield from solver


def shell_plan(_: Mutant, tree: Path) -> Steps:
    require_compiles(SIGNER, tree)
    yield clocks(CALCULATOR)
    yield Detector("the flows of data", _flows, BoardDesign.of(CALCULATOR).sources)
    yield _bus_rules(CALCULATOR)
    yield _same_circuit(SIGNER, SHELL, tree)
    design = [*SHELL, *SIMULATOR, *CALCULATOR.files, *files("board/sim/*", "host/field/*")]
    yield tests("tests/board/test_system.py", design)


def register_block_plan(mutant: Mutant, tree: Path) -> Steps:
    require_compiles(CALCULATOR, tree)
    yield clocks(CALCULATOR)
    yield Detector("the handshake", _handshake, [REGISTER_BLOCK, registers.HEADER])
    yield _bus_rules(CALCULATOR)
    # Those left out compare the Verilog's text with other files.
    design = [*CALCULATOR.files, *files("host/field/*", "host/sim/*")]
    yield tests("tests/hls/test_bus.py", design, "not agree and not same_pins and not apart")
    yield _same_circuit(CALCULATOR, [mutant.file], tree)
