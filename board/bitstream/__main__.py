"""Copy a finished build's outputs to the board's folder, and write its manifest."""

import click

from board.bitstream import manifest
from board.bitstream.boards import FLOWS, Board, board_names
from board.bitstream.build import Build
from board.design import DESIGNS
from board.flow import FlowError


@click.command(help=__doc__)
@click.argument("board", type=click.Choice(board_names()))
@click.argument("core", type=click.Choice(list(DESIGNS)))
@click.argument("flow", type=click.Choice(FLOWS))
@click.option("--allow-unproved", is_flag=True, help="Report proofs that do not hold, and go on.")
def main(board: str, core: str, flow: str, allow_unproved: bool) -> None:
    try:
        build = Build(Board.read(board), DESIGNS[core], flow)
        print("Wrote", manifest.publish(build, allow_unproved=allow_unproved))
    except (FlowError, FileNotFoundError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
