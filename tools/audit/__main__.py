"""Write the audit report from the checks' records. Exit with status 1 if its verdict is bad."""

import sys
from pathlib import Path

import click

from board.bitstream.boards import board_names
from evidence import Json
from evidence.files import write_if_changed, write_json
from evidence.inputs import sha256
from evidence.status import holds
from evidence.text import one_line
from tools.audit import BOM, PAGE, REPORT, bom, page, signatures
from tools.audit.report import gather

FOLDER = Path("build/audit")


def _write(report: Json) -> None:
    texts = {PAGE: page.render(report), BOM: bom.cyclonedx(report)}
    for name, text in texts.items():
        write_if_changed(FOLDER / name, text)
    files = {name: sha256(FOLDER / name) for name in texts}
    write_json(FOLDER / REPORT, report | {"files": files})


def _summary(report: Json) -> list[str]:
    required = [claim for claim in report["claims"] if claim["required"]]
    lapsed = [claim for claim in required if not holds(claim)]
    others = [c for c in report["claims"] if not c["required"] and not holds(c)]
    lines = [f"{c['status']:>7}  {c['id']}  {c['reason']}".rstrip() for c in lapsed]
    lines += [f"The step {row['step']} {row['outcome']}." for row in report["steps"]]
    if others:
        lines.append("Not required: " + ", ".join(f"{c['id']} ({c['status']})" for c in others))
    listed = "release" if report["list"] == "release" else "CI"
    verdict = (
        f"{report['verdict'].upper()}: {len(required) - len(lapsed)} of the {len(required)} claims "
        f"on the {listed} list hold. The report is {FOLDER / PAGE}"
    )
    return [*lines, *report["warnings"], *report["problems"], verdict]


@click.command(help=__doc__)
@click.option("--board", type=click.Choice(board_names()), default="pynq-z2")
@click.option(
    "--release", is_flag=True, help="Require the release list, and the board's bitstream."
)
def main(board: str, release: bool) -> None:
    # Whatever happens next, nothing is left that passes for this run's report.
    signatures.withdraw(FOLDER)
    for name in (REPORT, PAGE, BOM):
        (FOLDER / name).unlink(missing_ok=True)
    report = gather(board, for_release=release)
    _write(report)
    print(*map(one_line, _summary(report)), sep="\n")
    sys.exit(report["verdict"] != "pass")


if __name__ == "__main__":
    main()
