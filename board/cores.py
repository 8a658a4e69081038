"""The cores that the board design can hold."""

from dataclasses import dataclass, replace
from pathlib import Path

import hls
from bluespec import b233, engines, field, wide
from board import enclave
from evidence.inputs import files
from extracted.curves import CURVES, SECP256K1, Curve

USUAL_MHZ = 100


@dataclass(frozen=True)
class Core:
    name: str
    title: str
    module: str
    datapath: str
    """The part of it that has no say in the bus's handshakes."""
    patterns: tuple[str, ...]
    """Of its Verilog. A file takes the place of an earlier one with its name."""
    claim_suffix: str
    """It ends the id of each claim about the board design with this core alone."""
    alarms: tuple[str, ...] = ()
    """The wires that its parity checks drive."""
    has_block_ram: bool = False
    wide_sums: tuple[str, ...] = ()
    """The modules whose sums of many terms are better made of carry chains."""
    mhz: int = USUAL_MHZ
    """The clock that its netlist is made for. A faster one costs more LUTs."""
    curve: Curve = SECP256K1
    """A signer's own, or that whose field a calculator has."""
    proofs: str = ""
    """If `make` alone does not prove it, the value of CORE= that does."""
    ports: tuple[tuple[str, int, str], ...] = ()
    """The direction, width and name of each port that goes to package pins."""

    def goal(self, name: str) -> str:
        """Its own form of the goal `prove` or `equiv`."""
        return f"{name}-{self.proofs}" if self.proofs else name

    @property
    def files(self) -> list[Path]:
        """A file that a step has yet to make is among them."""
        paths = (path for x in self.patterns for path in (files(x) if "*" in x else [Path(x)]))
        return list({path.name: path for path in paths}.values())

    @property
    def datapath_file(self) -> Path:
        return next(path for path in self.files if path.stem == self.datapath)


def _calculator(name: str, title: str, kernel: Path) -> Core:
    """The field kernel's C, made into Verilog in one way or another, behind one register block."""
    patterns = str(hls.REGISTER_BLOCK), str(kernel)
    return Core(name, title, hls.REGISTER_BLOCK.stem, kernel.stem, patterns, f".{name}")


def _signer(curve: Curve) -> Core:
    """The default curve's is named for its language, and each other for its curve."""
    return Core(
        "bluespec" if curve.is_default else curve.label,
        "Signing core" if curve.is_default else f"{curve.name} core",
        module="mkK1Core",
        datapath="mkEngine",
        patterns=engines.patterns(curve),
        claim_suffix="" if curve.is_default else f".{curve.label}",
        alarms=("rg_alarm$D_IN",),
        has_block_ram=True,
        wide_sums=("module_mul_columns", "module_mul_gather"),
        mhz=125 if curve.is_default else USUAL_MHZ,
        curve=curve,
        proofs="" if curve.is_default else curve.label,
    )


# The Makefile reads the names of all but the signers from these declarations.
SIGNERS = {curve: _signer(curve) for curve in CURVES}
SIGNER = SIGNERS[SECP256K1]
WIDE = Core(
    name="wide",
    title="Wide core",
    module=wide.MODULE,
    datapath="mkWideEngine",
    patterns=wide.PATTERNS,
    claim_suffix=".wide",
    alarms=("rg_alarm$D_IN",),
    has_block_ram=True,
    wide_sums=("module_wide_columns",),
    proofs="wide",
)
B233 = replace(
    WIDE,
    name="b233",
    title="B-233 core",
    patterns=b233.PATTERNS,
    claim_suffix=".b233",
    proofs="b233",
)
CALCULATOR = _calculator(name="hls", title="HLS core", kernel=hls.RTL)
FIELD = _calculator(name="field", title="Field core", kernel=field.RTL)
ISOLATED = Core(
    name="isolated",
    title="Isolated signer",
    module=enclave.MODULE,
    datapath=enclave.ENCLAVE,
    patterns=(*enclave.PATTERNS, *SIGNER.patterns),
    claim_suffix=".isolated",
    has_block_ram=True,
    wide_sums=SIGNER.wide_sums,
    proofs="isolated",
    ports=enclave.PORTS,
)
# Those that a processor drives itself.
ACCELERATORS = {core.name: core for core in (*SIGNERS.values(), WIDE, B233, CALCULATOR, FIELD)}
CORES = ACCELERATORS | {ISOLATED.name: ISOLATED}
CALCULATORS = [core for core in CORES.values() if core.module == CALCULATOR.module]
