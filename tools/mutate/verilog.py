"""The checks that mutants of the Bluespec core's Verilog and of the bus logic meet."""

import subprocess
from pathlib import Path

from board.bus import checks as axi
from board.cores import CALCULATOR, SHELL, SIGNER, Core
from evidence.inputs import files
from formal import sby
from formal.handshake import checks as handshake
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
    command = ["iverilog", "-g2012", "-tnull", "-i", *(f"-D{x}" for x in core.defines)]
    done = subprocess.run(
        [*command, *core.sources], cwd=tree, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise Discarded(done.stderr)


def _same_circuit(core: Core, part: list[Path], tree: Path) -> Excuse:
    """`part` has its top module first. The pins of any other module in it count as its own."""

    def reading(root: Path) -> list[str]:
        read_verilog = f"read_verilog -sv {' '.join(f'-D{x}' for x in core.defines)}"
        named = "".join([core.module, *map(read, part)])
        inner = [path for path in core.files if path not in part and path.stem in named]
        return [
            *["read_verilog -lib +/xilinx/cells_xtra.v +/xilinx/cells_sim.v"] * (part == SHELL),
            *(f'{read_verilog} -lib "{root / path}"' for path in inner),
            *(f'{read_verilog} "{root / path}"' for path in part),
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


def _bus_rules(core: Core) -> Detector:
    def run(tree: Path) -> Verdict:
        texts = axi.texts_of(core, tree)
        result = sby.run(axi.bus_job(core, texts, inductive=True), "prove", tree / "build")
        if result.verdict == "unknown":
            # An induction that breaks is no counterexample; there may be one further from reset.
            result = sby.run(axi.bus_job(core, texts, inductive=False), "bmc", tree / "build")
            if result.verdict == "pass":
                return Verdict("unknown", "the induction fails, but no counterexample was found")
        return verdict_of(result, f"formal.axi{core.claim_suffix}")

    return Detector(f"the bus rules with {core.module}", run, axi.sources_of(core))


def _handshake(tree: Path) -> Verdict:
    job = handshake.job(read(tree / REGISTER_BLOCK))
    return verdict_of(sby.run(job, "prove", tree / "build"), "formal.hls.handshake")


def _model_proof(claim: str) -> Detector:
    def run(tree: Path) -> Verdict:
        return verdict_of(model_proofs.examine(claim, tree), claim)

    return Detector(claim, run, [*SIGNER.files, *files("proofs/Spec/*.v")])


def unit_plan(mutant: Mutant, tree: Path) -> Steps:
    require_compiles(SIGNER, tree)
    yield from unit_detectors(tree)
    if "posedge CLK" in read(mutant.file):
        # The proofs leave open what the registers keep between operations.
        yield _same_circuit(SIGNER, [mutant.file], tree)
        yield WIPING
    yield Excuse("Proved: the mutant still equals the C.")


def core_plan(mutant: Mutant, tree: Path) -> Steps:
    require_compiles(SIGNER, tree)
    if mutant.file.stem == SIGNER.module:
        yield _bus_rules(SIGNER)
    if claim := model_proofs.claim_about(mutant.file.name):
        yield _model_proof(claim)
    yield from QUICK_TESTS
    yield _same_circuit(SIGNER, [mutant.file], tree)
    yield from SLOW_TESTS + GUARDS


def shell_plan(_: Mutant, tree: Path) -> Steps:
    require_compiles(SIGNER, tree)
    yield _bus_rules(CALCULATOR)
    yield _same_circuit(SIGNER, SHELL, tree)
    design = [*SHELL, *SIMULATOR, *CALCULATOR.files, *files("board/sim/*", "host/field/*")]
    yield tests("tests/board/test_system.py", design)


def register_block_plan(mutant: Mutant, tree: Path) -> Steps:
    require_compiles(CALCULATOR, tree)
    yield Detector("the handshake", _handshake, [REGISTER_BLOCK, registers.HEADER])
    yield _bus_rules(CALCULATOR)
    # Those left out compare the Verilog's text with other files.
    design = [*CALCULATOR.files, *files("host/field/*", "host/sim/*")]
    yield tests("tests/hls/test_bus.py", design, "not agree and not same_pins and not apart")
    yield _same_circuit(CALCULATOR, [mutant.file], tree)
