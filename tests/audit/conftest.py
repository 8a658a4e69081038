"""A copy of the sources, with a stand-in record for every required claim."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import hls
from board.bitstream import release
from board.bitstream.boards import Board
from board.bitstream.build import OUTPUTS, Build
from board.design import DESIGNS
from evidence import CI_GOALS, RECORDS, catalogue, runner
from evidence.inputs import hashes, sha256
from tools.audit import tree
from tools.audit.__main__ import main

ROOT = Path(__file__).parents[2]


def due_status(claim_id):
    proofs = ("coq.", "cbmc.", "equiv.", "formal.", "board.netlist.equivalence.")
    return "proved" if claim_id.startswith(proofs) else "tested"


class Checkout:
    """The current folder."""

    C = Path("build/extracted/kernels.c")
    GENERATOR = Path("extracted/fiat/pin.toml")
    VERILOG = Path("bluespec/verilog/mkAdder.v")
    BOARD = Path("build/board/pynq-z2")

    def write(self, path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)

    def edit(self, path):
        self.write(path, Path(path).read_text() + "\n")

    def record(self, claim_id, folder=RECORDS, reads=(), **fields):
        default = self.C if claim_id.startswith("coq.") else self.VERILOG
        record = {
            **dict.fromkeys(["statement", "method", "bounds", "abstractions", "rerun"], "Words."),
            "id": claim_id,
            "status": due_status(claim_id),
            "inputs": hashes(map(Path, reads or [default])),
            "tools": {"coq": "1.2"},
            "seconds": 1.5,
            "finished": "2020-01-01T00:00:00+00:00",
            "evidence": {},
        }
        self.write(folder / f"{claim_id}.json", json.dumps(record | fields))

    def note(self, step, **fields):
        note = {"inputs": {}, "patterns": [], "outcome": None, "passed": True}
        self.write(runner.NOTES / f"{step}.json", json.dumps(note | fields))

    def prove(self):
        self.write(self.C, "extracted")
        self.note("extract", inputs=hashes([self.GENERATOR]))
        for claim_id in catalogue.claim_folders(catalogue.of_goals(CI_GOALS)):
            self.record(claim_id)
        self.record("sim.cycles", evidence={"cycles": {"sign": 12345, "verify": 23456}})

    def build_bitstream(self, core="bluespec", flow="open", **fields):
        build = Build(Board.read("pynq-z2"), DESIGNS[core], flow)
        self.write(hls.RTL, "made by Calyx")
        self.note("calyx-fast")
        for name in OUTPUTS:
            for folder in (build.work, self.BOARD):
                self.write(folder / name, f"the contents of {name}")
        for claim_id in release.required(build):
            if not (release.is_of_board(claim_id) or (RECORDS / f"{claim_id}.json").exists()):
                self.record(claim_id)  # It is of the build's own curve.
        for claim_id in filter(release.is_of_board, release.required(build)):
            packs = claim_id in ("board.readback", "vivado.bitstream")
            reads = [build.work / name for name in OUTPUTS] if packs else ["LICENSE"]
            self.record(claim_id, self.BOARD / "claims", reads)
        manifest = {
            **{"format": 1, "board": "pynq-z2", "part": build.board.part},
            **{"core": core, "flow": flow, "clock_mhz": 100, "estimated_mhz": 125.0},
            "resources": {"dsp": 55, "lut": 1000, "ff": 2000, "bram36": 1.5},
            "sources": hashes(build.design.sources),
            "outputs": {name: sha256(self.BOARD / name) for name in OUTPUTS},
            "tools": {"yosys": "3.4"},
            "claims": {name: due_status(name) for name in release.required(build)},
        }
        self.write(self.BOARD / "manifest.json", json.dumps(manifest | fields))

    def audit(self, *options):
        result = CliRunner().invoke(main, options, catch_exceptions=False)
        report = json.loads(Path("build/audit/report.json").read_bytes())
        assert result.exit_code == {"pass": 0, "fail": 1}[report["verdict"]]
        return report

    @property
    def page(self):
        return Path("build/audit/report.html").read_text()


@pytest.fixture(scope="session")
def source_names():
    return list(tree.sources(ROOT))


@pytest.fixture
def checkout(source_names, tmp_path, monkeypatch):
    for name in source_names:
        (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "checkout" / name)
    monkeypatch.chdir(tmp_path / "checkout")
    made = Checkout()
    made.prove()
    return made
