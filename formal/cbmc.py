"""Prove one file of the extracted C free of undefined behaviour, and record the claims."""

import json
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

import click

from extracted.frontend.reader import Source, UnsupportedC
from formal.bug import Bug, c_function, verdict_on
from formal.sby import TEMPLATES
from tools.claims import Claim, Status, hashes

EXTRACTED = Path("build/extracted")
WORK = Path("build/cbmc")
TIMEOUT_SECONDS = 900
ALL_HOLD, SOME_FAIL = 0, 10  # CBMC's exit statuses
UNDEFINED_BEHAVIOUR = [
    *("--bounds-check", "--pointer-check", "--pointer-overflow-check", "--pointer-primitive-check"),
    *("--signed-overflow-check", "--undefined-shift-check", "--div-by-zero-check"),
]
CHECKS = [
    *UNDEFINED_BEHAVIOUR,
    # There is no loop or recursion; were one added, this would fail instead of bounding it.
    *("--unwind", "1", "--unwinding-assertions"),
    *("--slice-formula", "--object-bits", "16"),
]

DEFINITION = re.compile(r"^[\w ]*\bvoid (\w+)\(([^)]*)\) \{", re.M)
PARAMETER = re.compile(r"(?:const )?(.+?) ?(\*)? ?\b(\w+)(\[\d+\])?")

_FIAT_BUGS = [
    ("a limb past the end", r"out1\[0\] =", "out1[64] =", "pointer_dereference", r"\w*_opp"),
    ("a shift by the full width", r">> \d+", ">> 128", "undefined-shift", r"\w*mulx_u\d+"),
    (
        "a signed overflow",
        r"\*out1 = ",
        "*out1 = (int)arg2 * (int)arg3 + ",
        "overflow",
        r"\w*cmovznz_u\d+",
    ),
]
_KERNEL_BUGS = [
    ("a number past the end", r"&out\[1\]", "&out[2]", "pointer", "k1_mul_wide"),
    ("a shift by the full width", r">> \d+", ">> 256", "undefined-shift", "k1_mul_advance"),
]
_HLS_BUGS = [
    ("a limb past the end", r"limbs\[9\] =", "limbs[10] =", "pointer", "k1_field_unpack"),
    ("a shift by the full width", ">> 10", ">> 32", "undefined-shift", "k1_field_unpack"),
]
_BUGS = {"kernels": _KERNEL_BUGS, "k1_field": _HLS_BUGS}


def run(arguments: list[str], folder: Path) -> dict[str, str]:
    """The status of each property, by `name: description`. Empty if CBMC gave no verdict."""
    command = ["cbmc", "--json-ui", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return {}
    (folder / "cbmc.json").write_bytes(done.stdout)
    if done.returncode not in (ALL_HOLD, SOME_FAIL):
        return {}
    rows = [row for message in json.loads(done.stdout) for row in message.get("result", [])]
    return {f"{row['property']}: {row['description']}": row["status"] for row in rows}


def with_status(properties: dict[str, str], status: str, *, covers: bool) -> list[str]:
    """A cover is an assertion of the harness. Its failure shows that its case is reached."""
    return [
        name
        for name, found in properties.items()
        if found == status and (": cover: " in name) == covers
    ]


def verdict(properties: dict[str, str]) -> Status:
    """Proved only if every property holds, and there are covers, all of them reached."""
    if with_status(properties, "FAILURE", covers=False):
        return "failed"
    holding = with_status(properties, "SUCCESS", covers=False)
    reached = with_status(properties, "FAILURE", covers=True)
    return "proved" if reached and len(holding) + len(reached) == len(properties) else "unknown"


def kinds(names: list[str]) -> dict[str, int]:
    """How many properties there are of each kind, such as `overflow`."""
    return dict(Counter(name.partition(":")[0].split(".")[1] for name in names))


def _harness(name: str, text: str, chosen: str) -> tuple[str, list[str]]:
    """Each argument is an object of its own, of just the declared size, with arbitrary contents."""
    functions: dict[str, list[tuple[str, str]]] = {}
    for function, parameters in DEFINITION.findall(text):
        if not re.fullmatch(chosen, function):
            continue
        functions[function] = []
        for parameter in re.split(r",\s+", parameters):
            parsed = PARAMETER.fullmatch(parameter)
            if not parsed:
                raise click.ClickException(f"cannot read `{parameter}` of {function}")
            kind, pointer, variable, size = parsed.groups("")
            functions[function].append(
                (f"{kind} {variable}{size}", ("&" if pointer else "") + variable)
            )
    return TEMPLATES.get_template("cbmc.c.j2").render(file=name, functions=functions), list(
        functions
    )


def check(
    name: str, text: str, folder: Path, chosen: str = ".*"
) -> tuple[list[str], dict[str, str]]:
    """The functions called, and the status of each property. Empty if CBMC gave no verdict."""
    shutil.copytree(EXTRACTED, folder, dirs_exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    harness, functions = _harness(name, text, chosen)
    (folder / "harness.c").write_text(harness, encoding="utf-8")
    return functions, run(["harness.c", *CHECKS], folder)


def _prove(path: Path, claim: partial[Claim]) -> bool:
    began = time.monotonic()
    work = WORK / path.stem
    functions, properties = check(path.name, path.read_text(encoding="utf-8"), work)
    failing = with_status(properties, "FAILURE", covers=False)
    holding = with_status(properties, "SUCCESS", covers=False)
    returning = with_status(properties, "FAILURE", covers=True)
    # Clang's list of the file's functions shows that the harness has left none out. Those of the
    # files that the HLS kernel includes are checked where it calls them.
    names = Source(path).names
    own = [name for name in names if path.stem != "k1_field" or name.startswith(path.stem)]
    status = verdict(properties)
    if status == "proved" and not (holding and len(returning) == len(own)):
        status = "unknown"
    if status != "proved":
        print(f"{path.name}: {', '.join(failing) or 'no whole verdict'}; see {work}/cbmc.json")
    return claim(
        id=f"cbmc.{path.stem}",
        statement=f"No function of {path.name}, nor any that it calls, has an out-of-bounds "
        "access, a signed overflow, an undefined shift or a division by zero, and each returns.",
        bounds="All argument values; there is no loop. Pointers are to distinct, whole objects.",
        status=status,
        seconds=time.monotonic() - began,
        evidence={
            "functions": functions,
            "properties": kinds(holding),
            "failing": failing,
        },
    ).record()


def _catch_bugs(path: Path, claim: partial[Claim]) -> bool:
    began = time.monotonic()
    text = path.read_text(encoding="utf-8")
    rows = []
    bugs = _BUGS.get(path.stem, _FIAT_BUGS)
    for number, (description, pattern, replacement, kind, function) in enumerate(bugs):
        bug = Bug(description, path.name, pattern, replacement, kind, c_function(function))
        work = WORK / f"{path.stem}.bug{number}"
        _, properties = check(path.name, bug.plant(text), work, function)
        failing = with_status(properties, "FAILURE", covers=False)
        by = [name for name in failing if kind in name.partition(":")[0]]
        rows.append(bug.outcome(bool(by), by))
    return claim(
        id=f"sanity.cbmc.bugs.{path.stem}",
        statement=f"CBMC finds each kind of undefined behaviour planted in {path.name}.",
        seconds=time.monotonic() - began,
        **verdict_on(rows),
    ).record()


@click.command(help=__doc__)
@click.argument("stem")
def main(stem: str) -> None:
    path = EXTRACTED / f"{stem}.c"
    harness = [Path("formal/cbmc.py"), Path("formal/templates/cbmc.c.j2")]
    names = re.findall(r'^#include "(.*)"', path.read_text(encoding="utf-8"), re.M)
    included = [EXTRACTED / name for name in names]
    claim = partial(
        Claim,
        method=f"cbmc {' '.join(CHECKS)}",
        rerun="make prove",
        inputs=hashes([path, *included, *harness]),
        tools=["cbmc"],
    )
    try:
        sys.exit(not (_prove(path, claim) and _catch_bugs(path, claim)))
    except UnsupportedC as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
