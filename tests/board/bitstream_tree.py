"""A small checkout in which `make bitstream` runs for real, on a small core and stand-in proofs."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
CORE = "bluespec/verilog/mkK1Core.v"

MAKEFILE = """\
.PHONY: bitstream prove equiv
include tools/rules.mk
VERILOG := bluespec/verilog/mkK1Core.v
include board/bitstream/rules.mk
prove:
equiv:
\t@python stand_in_proof.py
build/stamps/board-netlist-checks-%: build/stamps/board-netlist-%
\t@touch $@
"""

STAND_IN_PROOF = """\
import json, os
from pathlib import Path
from tools.claims import FOLDER, hashes
FOLDER.mkdir(parents=True, exist_ok=True)
status = os.environ.get("PROOF_STATUS", "proved")
record = {"status": status, "inputs": hashes([Path("bluespec/verilog/mkK1Core.v")])}
(FOLDER / "equiv.stand-in.json").write_text(json.dumps(record))
"""


@dataclass(frozen=True)
class Tree:
    folder: Path

    @classmethod
    def create(cls, folder):
        for name in ("board", "host", "tools"):
            shutil.copytree(ROOT / name, folder / name)
        (folder / CORE).parent.mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("bitstream_core.v"), folder / CORE)
        (folder / "Makefile").write_text(MAKEFILE)
        (folder / "stand_in_proof.py").write_text(STAND_IN_PROOF)
        (folder / "tools/claims-ci.txt").write_text("equiv.stand-in\nhls.testbench\n")
        release = folder / "tools/claims-release.txt"
        lines = release.read_text().splitlines(keepends=True)
        release.write_text("".join(line for line in lines if "board.netlist" not in line))
        return cls(folder)

    def make(self, *arguments, **variables):
        """The tests already run among the tools, so make neither installs nor enters them."""
        inherited = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "ROUTE_SEED")}
        return subprocess.run(
            [
                "make",
                "JOBS=1",
                "RUN=",
                "TOOLS_READY=build/no-tools",
                "-o",
                "build/no-tools",
                *arguments,
            ],
            cwd=self.folder,
            env=inherited | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
        )

    def read(self, path):
        return json.loads((self.folder / path).read_bytes())

    def status(self, claim_id):
        return self.read(f"build/claims/{claim_id}.json")["status"]

    def published(self, board):
        return sorted(path.name for path in self.folder.glob(f"build/board/{board}/*"))

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))

    def copy_to(self, folder):
        """With the files' times, so that make sees what is already built."""
        other = Tree(folder / "tree")
        shutil.copytree(self.folder, other.folder, ignore=shutil.ignore_patterns("chipdb.bin"))
        return other


def steps_run(result):
    return [line.split()[1] for line in result.stdout.splitlines() if line.startswith("  run  ")]
