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

from formal.bug import Bug, c_function
from formal.sby import TEMPLATES
from tools.claims import Claim, Status, hashes

EXTRACTED = Path("build/extracted")
WORK = Path("build/cbmc")
TIMEOUT_SECONDS = 900
CHECKS = [
    *("--bounds-check", "--pointer-check", "--pointer-overflow-check", "--pointer-primitive-check"),
    *("--signed-overflow-check", "--undefined-shift-check", "--div-by-zero-check"),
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


def _harness(name: str, text: str) -> tuple[str, list[str]]:
    """Each argument is an object of its own, of just the declared size, with arbitrary contents."""
    functions = {}
    for function, parameters in DEFINITION.findall(text):
        functions[function] = []
        for parameter in parameters.split(", "):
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


def _check(name: str, text: str, folder: Path) -> tuple[list[str], dict[str, str]]:
    """The functions called, and the status of each property. Empty if CBMC gave no verdict."""
    shutil.copytree(EXTRACTED, folder, dirs_exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    harness, functions = _harness(name, text)
    (folder / "harness.c").write_text(harness, encoding="utf-8")
    command = ["cbmc", "harness.c", "--json-ui", *CHECKS]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return functions, {}
    (folder / "cbmc.json").write_bytes(done.stdout)
    rows = [row for message in json.loads(done.stdout) for row in message.get("result", [])]
    return functions, {row["property"]: row["status"] for row in rows}


def _failing(properties: dict[str, str]) -> list[str]:
    """Leaves out the harness's own assertions, which fail to show that each call returns."""
    return [
        name
        for name, status in properties.items()
        if status != "SUCCESS" and not name.startswith("main.assertion.")
    ]


@click.command(help=__doc__)
@click.argument("stem")
def main(stem: str) -> None:
    name = f"{stem}.c"
    sources = [
        EXTRACTED / name,
        EXTRACTED / "k1_types.h",
        Path("formal/cbmc.py"),
        Path("formal/templates/cbmc.c.j2"),
    ]
    claim = partial(
        Claim,
        rerun="make prove",
        inputs=hashes(sources),
        tools=["cbmc"],
        method=f"cbmc {' '.join(CHECKS)}",
    )
    text = (EXTRACTED / name).read_text(encoding="utf-8")

    began = time.monotonic()
    functions, properties = _check(name, text, WORK / stem)
    failing = _failing(properties)
    returned = [
        key
        for key, status in properties.items()
        if key.startswith("main.assertion.") and status == "FAILURE"
    ]
    status: Status = (
        "failed" if failing else "proved" if 0 < len(returned) == len(functions) else "unknown"
    )
    if status != "proved":
        print(f"{name}: {', '.join(failing) or 'no verdict'}; see {WORK / stem}/cbmc.json")
    if not claim(
        id=f"cbmc.{stem}",
        statement=f"No function of {name} has an out-of-bounds access, a signed overflow, an undefined "
        "shift or a division by zero, and each returns.",
        bounds="All argument values; the code has no loop. Pointers are to distinct, whole objects.",
        status=status,
        seconds=time.monotonic() - began,
        evidence={
            "functions": functions,
            "properties": dict(Counter(key.split(".")[1] for key in properties)),
            "failing": failing,
        },
    ).record():
        sys.exit(1)

    began = time.monotonic()
    rows = []
    for number, (description, *edit, function) in enumerate(
        _KERNEL_BUGS if stem == "kernels" else _FIAT_BUGS
    ):
        bug = Bug(description, name, *edit, scope=c_function(function))
        _, properties = _check(name, bug.plant(text), WORK / f"{stem}.bug{number}")
        by = [
            key
            for key in _failing(properties)
            if bug.caught_by in key and properties[key] == "FAILURE"
        ]
        rows.append({"file": name, "bug": description, "caught": bool(by), "by": by})
        print(f"{'caught' if by else 'MISSED'}: {name}: {description}")
    sys.exit(
        not claim(
            id=f"sanity.cbmc.bugs.{stem}",
            statement=f"CBMC finds each kind of undefined behaviour planted in {name}.",
            bounds=f"{len(rows)} chosen bugs.",
            status="tested" if all(row["caught"] for row in rows) else "failed",
            seconds=time.monotonic() - began,
            evidence={"bugs": rows},
        ).record()
    )


if __name__ == "__main__":
    main()
