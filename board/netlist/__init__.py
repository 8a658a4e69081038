"""Checks of the synthesised netlist: known answers, and equivalence to the RTL."""

from evidence import Unknown


class UnsupportedError(Unknown):
    """A cell or a mode that has no model here. Nothing is claimed about such a design."""
