"""The Coq proofs as a check on a mutant of something that they import."""

import re
import shutil
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from bluespec.regmap import DECLARED
from evidence.inputs import files
from extracted.curves import SECP256K1
from proofs import build
from proofs.build import COMPILED
from proofs.report import claim_id
from tools.mutate.mutant import read
from tools.mutate.trial import Excuse, Verdict

# A checker of the ROM has a lemma for each command, which is named after its entry.
ROM_CHECKERS = ("RomChecked", "Bip340Checked")
ROM_CLAIMS = {"wipe": "coq.ecdsa.wipe"} | {x.entry: x.theorem for x in DECLARED}
# The first of these patterns that matches, for a lemma about a checked key's entry.
CHECKED_CLAIMS = {
    "RomConfirmed.sign*": "coq.ecdsa.checked",
    "RomConfirmed.*": "coq.ecdsa.checked-keys",
    "Bip340Checked.checked_schnorr": "coq.bip340.checked",
    "Bip340Checked.checked_*": "coq.bip340.checked-tweak",
}
ALL_HOLD = Excuse("Proved: every theorem holds of the mutant too, so it gives the same results.")


def sources() -> list[Path]:
    return files(f"{COMPILED}/K1/**/*.v")


def _claim_resting_on(module: str) -> str:
    """The first headline theorem whose proof uses the module, directly or through others."""
    headlines = "".join(map(read, build.headline_files(SECP256K1)))
    theorems = re.findall(r"^Theorem (\w+)(.*?)Qed", headlines, re.M | re.S)
    users = [module]
    for user in users:
        for name, text in theorems:
            if re.search(rf"\b{user}\.\w", text):
                return claim_id(name)
        users += [
            path.stem
            for path in sorted(COMPILED.glob("K1/*/*.v"))
            if path.stem not in users and re.search(rf"Require .*\.{user}\b", read(path))
        ]
    return "coq.recheck"


def _claim_of(failed: str) -> str:
    for pattern, claim in CHECKED_CLAIMS.items():
        if fnmatchcase(failed, pattern):
            return claim
    module, _, lemma = failed.partition(".")
    return ROM_CLAIMS[lemma] if module in ROM_CHECKERS else _claim_resting_on(module)


def recompile(tree: Path, import_mutant: Callable[[Path], None], first: Iterable[str]) -> Verdict:
    """Compile the modules that are likeliest to fail, and then all the theorems."""
    work = shutil.copytree(COMPILED, tree / COMPILED)
    import_mutant(work)
    for module in (*first, build.top_module(SECP256K1)):
        if failure := build.compile_module(module, work):
            if not failure.lemma or re.search("Stack overflow|Out of memory", failure.output):
                return Verdict("unknown", failure.output[-200:])
            claim = _claim_of(failure.lemma)
            return Verdict("caught", f"Coq rejects {failure.lemma}.", claim, "proof")
    return Verdict("survived")
