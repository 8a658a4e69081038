"""The datapath kernels: one description, printed as C and as Bluespec."""

from extracted.kernels.adder import ADDER
from extracted.kernels.multiplier import MULTIPLIER

UNITS = (MULTIPLIER, ADDER)
