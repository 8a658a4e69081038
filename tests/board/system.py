"""The whole board design under Verilator, at the pins of the PS7."""

import functools
from ctypes import c_uint32, c_void_p

from board import sim
from board.cores import CORES


@functools.cache
def library(name, folder):
    """Built once a session, whichever folder of tests asks first."""
    core = CORES[name]
    assert all(path.exists() for path in core.sources), "run `make hls` first"
    work = folder / f"board-{name}"
    return sim.load(sim.build(core.export(work / "sources"), work))


class Board:
    """A design just configured and reset. An access fails the test unless it is answered well."""

    def __init__(self, library, core_address):
        self.library = library
        self._handle = library.k1board_sim_open(core_address)
        self.transport = c_void_p(library.k1board_sim_transport(self._handle))

    def close(self):
        self.library.k1board_sim_close(self._handle)

    def read_burst(self, address, beats, size=4):
        words = (c_uint32 * beats)()
        assert self.library.k1board_sim_read(self._handle, address, size, beats, words), address
        return list(words)

    def write_burst(self, address, values, size=4):
        words = (c_uint32 * len(values))(*values)
        answered = self.library.k1board_sim_write(self._handle, address, size, len(words), words)
        assert answered, address

    def read(self, address, size=4):
        return self.read_burst(address, 1, size)[0]

    def write(self, address, value, size=4):
        self.write_burst(address, [value], size)

    def wait(self, cycles):
        """The level of IRQF2P[0] afterwards."""
        return self.library.k1board_sim_wait(self._handle, cycles)

    def reset(self):
        self.library.k1board_sim_reset(self._handle)
