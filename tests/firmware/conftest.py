import functools

import pytest

from board.firmware import Settings
from tests.board.conftest import open_board
from tests.firmware.zynq import Firmware, Zynq
from tests.host.conftest import cli

__all__ = ["cli", "open_board"]


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    @functools.cache
    def build(**settings):
        return Firmware(tmp_path_factory.mktemp("firmware"), Settings(**settings))

    return build


@pytest.fixture
def zynq(firmware, open_board):
    return Zynq(firmware(), open_board("bluespec"))
