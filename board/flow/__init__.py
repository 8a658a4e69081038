"""The open Zynq flow: Yosys, nextpnr, and a timing analysis that leaves no cell out."""

from evidence import Refuted


class FlowError(Refuted):
    """The design is one that the flow cannot build or time faithfully, or a tool failed."""
