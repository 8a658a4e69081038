import pytest

from board.design import CORE_ADDRESS
from tests.board import system


@pytest.fixture
def open_board(tmp_path_factory):
    """Gives a simulated board design that holds the named core."""
    opened = []

    def open_one(name):
        library = system.library(name, tmp_path_factory.getbasetemp())
        opened.append(system.Board(library, CORE_ADDRESS))
        return opened[-1]

    yield open_one
    for board in opened:
        board.close()
