"""A copy of the sources, in which make runs small stand-ins for the proofs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.audit.conftest import ROOT, Checkout
from tools.audit import tree

KEPT = ("extracted/checks.py", "board/bitstream/checks.py")


class Clone(Checkout):
    def make(self, *arguments, **variables):
        """Whether it succeeded, and the steps that it ran."""
        environment = {x: y for x, y in os.environ.items() if "MAKE" not in x and "GIVEN" not in x}
        stand_ins = ["RUN=tests/evidence/stand_in.sh", "TOOLS_READY=no-tools", "-o", "no-tools"]
        done = subprocess.run(
            ["make", "JOBS=2", *stand_ins, *arguments],
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.output = done.stdout
        print(self.output)
        lines = [line.split() for line in done.stdout.splitlines()]
        return done.returncode == 0, [words[1] for words in lines if words[:1] == ["run"]]

    def recorded(self, claim_id):
        return json.loads(Path(f"build/claims/{claim_id}.json").read_bytes())


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in tree.sources(ROOT):
        if name in KEPT or Path(name).name != "checks.py":
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    monkeypatch.chdir(tmp_path / "clone")
    shutil.copy("tests/evidence/stand_in.py", "formal/checks.py")
    return Clone()
