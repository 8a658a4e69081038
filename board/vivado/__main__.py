"""What flow.sh does at each STAGE: before Vivado runs, and after each of its scripts."""

import sys

import click

from board.bitstream.boards import Board
from board.bitstream.build import Build
from board.design import DESIGNS
from board.vivado import project
from board.vivado.checks import checks_of
from evidence import runner


@click.command(help=__doc__)
@click.argument("board")
@click.argument("core")
@click.argument("stage", type=click.Choice(["prepare", "bitstream", "ip"]))
def main(board: str, core: str, stage: str) -> None:
    build = Build(Board.read(board), DESIGNS[core], "vivado")
    *of_bitstream, of_ip = checks = list(checks_of(build))
    if stage == "prepare":
        project.prepare(build)
        for check in checks:
            runner.begin(check, "not-run")
        print(build.work)
    else:
        judged = of_bitstream if stage == "bitstream" else [of_ip]
        sys.exit(not all(runner.run(check, resumed=True) for check in judged))


if __name__ == "__main__":
    main()
