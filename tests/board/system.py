"""The whole board design under Verilator, at the pins of the PS7."""

import functools
from ctypes import c_uint32, c_void_p

from board import sim
from board.design import DESIGNS


@functools.cache
def library(name, folder):
    """Built once a session, whichever folder of tests asks first."""
    design = DESIGNS[name]
    assert all(path.exists() for path in design.sources), "run `make hls` first"
    work = folder / f"board-{design.label}"
    return sim.load(sim.build(design, design.export(work / "sources"), work))


class Board:
    """A design just configured and reset. An access fails the test unless it is answered well."""

    def __init__(self, library, core_address):
        self.library = library
        self.handle = library.k1board_sim_open()
        self.transport = c_void_p(library.k1board_sim_transport(self.handle, core_address))

    def close(self):
        self.library.k1board_sim_close(self.handle)

    def read_burst(self, address, beats, size=4):
        words = (c_uint32 * beats)()
        assert self.library.k1board_sim_read(self.handle, address, size, beats, words), address
        return list(words)

    def write_burst(self, address, values, size=4):
        words = (c_uint32 * len(values))(*values)
        answered = self.library.k1board_sim_write(self.handle, address, size, len(words), words)
        assert answered, address

    def read(self, address, size=4):
        return self.read_burst(address, 1, size)[0]

    def write(self, address, value, size=4):
        self.write_burst(address, [value], size)

    def wait(self, cycles):
        """The levels of IRQF2P afterwards."""
        return self.library.k1board_sim_wait(self.handle, cycles)

    def reset(self):
        self.library.k1board_sim_reset(self.handle)
