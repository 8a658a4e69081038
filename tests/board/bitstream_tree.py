"""A small checkout in which `make bitstream` runs for real, on a small core and stand-in proofs."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
CORE = "bluespec/verilog/mkK1Core.v"
ELABORATED = "build/cache/elaborated"

COPIED = ["board", "evidence", "extracted", "hls", "host"]
COPIED += [f"bluespec/{name}" for name in ("regmap", "field", "wide", "b233")]
STAND_IN_PROOF = """\
import os
from board.design import DESIGNS
from evidence import Check, Claim, Finding

STATUS = os.environ.get("PROOF_STATUS", "proved")
decide = lambda _: Finding(STATUS, DESIGNS["bluespec"].record())
CHECKS = [
    Check(
        __name__,
        f"{goal}-stand-in",
        claims=[Claim(f"{goal}.stand-in", "", decide, reach="proved")],
        inputs=["bluespec/verilog/*.v"],
        settings={"status": STATUS},
        goals=[goal],
    )
    for goal in ("prove", "equiv")
]
"""


@dataclass(frozen=True)
class Tree:
    folder: Path

    @classmethod
    def create(cls, folder):
        for name in COPIED:
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("checks.py"))
        for name in ("Makefile", "board/bitstream/checks.py", "board/vivado/checks.py"):
            shutil.copy(ROOT / name, folder / name)
        shutil.copytree(ROOT / "tools/toolchain", folder / "tools/toolchain")
        for name in ("tools/step.sh", "bluespec/engines.py", "bluespec/memories.py"):
            shutil.copy(ROOT / name, folder / name)
        (folder / CORE).parent.mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("bitstream_core.v"), folder / CORE)
        (folder / "bluespec/checks.py").write_text(STAND_IN_PROOF)
        # What is kept there is found by its hash, so every tree can share it.
        (ROOT / ELABORATED).mkdir(parents=True, exist_ok=True)
        (folder / ELABORATED).parent.mkdir(parents=True)
        (folder / ELABORATED).symlink_to(ROOT / ELABORATED)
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
        large = shutil.ignore_patterns("chipdb.bin")
        shutil.copytree(self.folder, other.folder, symlinks=True, ignore=large)
        return other


def steps_run(result):
    return [line.split()[1] for line in result.stdout.splitlines() if line.startswith("  run  ")]
