"""Mutants of the extracted C meet Coq, the equivalence proofs and CBMC."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from evidence.inputs import files
from extracted import FOLDER
from extracted.frontend.program import with_callees
from extracted.frontend.reader import Source, UnsupportedC
from formal import cbmc
from formal.cbmc.checks import examine
from proofs import build
from proofs.build import COMPILED
from tools.mutate import coq
from tools.mutate.mutant import Mutant, Site, read
from tools.mutate.operators import c_sites
from tools.mutate.solver import KERNELS, unit_detectors
from tools.mutate.trial import Detector, Discarded, Steps, Verdict


def with_includes(name: str) -> list[Path]:
    included = re.findall(r'^#include "(.*\.c)"', read(FOLDER / name), re.M)
    return [FOLDER / x for x in (name, *included)]


def _root(path: Path) -> Path:
    """The file through which the proofs read this one."""
    return next(FOLDER / name for name in build.MODULES if path in with_includes(name))


def _functions_in_coq(root: Path) -> list[str]:
    module = COMPILED / f"Extracted/{build.MODULES[root.name]}.v"
    return re.findall(r"^Definition (\w+)", read(module), re.M)


def sites(path: Path) -> Iterator[Site]:
    """The hardware uses none of the Fiat-Crypto functions that Coq does not read."""
    return c_sites(path, _functions_in_coq(_root(path)))


def _proofs_about(root: Path, function: str) -> list[str]:
    """The files that name the function or a caller, in the order that they were compiled."""
    source = Source(root)
    callers = [
        name
        for name in _functions_in_coq(root)
        if name in source.names
        and any(callee.name == function for callee in with_callees([source.function(name)]))
    ]
    paths = [x for x in COMPILED.glob("K1/*/*.vo") if x.with_suffix(".v").exists()]
    return [
        f"{path.parent.name}/{path.stem}"
        for path in sorted(paths, key=lambda path: path.stat().st_mtime)
        if set(re.findall(r"\w+", read(path.with_suffix(".v")))) & set(callers)
    ]


def _coq(root: Path, function: str, tree: Path) -> Verdict:
    first = _proofs_about(root, function)
    try:
        return coq.recompile(tree, partial(build.import_c, tree / root), first)
    except UnsupportedC as error:
        raise Discarded(str(error)) from error


def _cbmc(root: Path, mutant: Mutant, tree: Path) -> Verdict:
    text = read(tree / mutant.file)
    _, properties = examine(mutant.file, text, tree / "build/cbmc", mutant.scope)
    if failing := cbmc.with_status(properties, "FAILURE", covers=False):
        return Verdict("caught", f"CBMC refutes {failing[0]}.", f"cbmc.{root.stem}", "proof")
    returns = cbmc.with_status(properties, "FAILURE", covers=True)
    holding = cbmc.with_status(properties, "SUCCESS", covers=False)
    whole = returns and len(returns) + len(holding) == len(properties)
    return Verdict("survived") if whole else Verdict("unknown", "no whole verdict")


def plan(mutant: Mutant, tree: Path) -> Steps:
    """Coq goes first: a slip of the generator would reach the C and the Verilog alike."""
    root = _root(mutant.file)
    sources = [*with_includes(root.name), *files(f"{FOLDER}/*.h")]
    reads = sources + coq.sources()
    yield Detector(f"Coq on {root.name}", partial(_coq, root, mutant.scope), reads)
    if root == KERNELS:
        yield from unit_detectors(tree)
    yield Detector(f"CBMC on {mutant.scope}", partial(_cbmc, root, mutant), sources)
    yield coq.ALL_HOLD
