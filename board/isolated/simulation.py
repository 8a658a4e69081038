"""The whole board design with the isolated signer, under Verilator: its mailbox and its stream."""

import ctypes

from k1core._isolated import Mailbox

from board.design import CORE_ADDRESS

_PAUSE_CYCLES = 5000


class Simulation:
    def __init__(self, library: ctypes.CDLL, board: int) -> None:
        """`library` is from board.sim.load, and `board` from its k1board_sim_open."""
        self.library, self.board = library, board
        self.mailbox = Mailbox(library.k1board_sim_transport(board, CORE_ADDRESS), self.wait)

    @property
    def cycle(self) -> int:
        return int(self.library.k1board_sim_clock_edges(self.board))

    @property
    def unsent(self) -> int:
        return int(self.library.k1board_sim_unsent(self.board))

    def wait(self, cycles: int = _PAUSE_CYCLES) -> bool:
        """Gives the interrupt's level."""
        return bool(self.library.k1board_sim_wait(self.board, cycles))

    def send(self, frame: bytes, start_cycle: int = 0) -> None:
        self.library.k1board_sim_send(self.board, frame, len(frame), start_cycle)
