"""The HLS core's register map, as the C driver's header gives it."""

from pathlib import Path

from extracted.defines import defined_numbers

HEADER = Path("host/field/k1field_registers.h")
CONSTANTS = defined_numbers("K1FIELD", HEADER)
OFFSETS = {
    name.removeprefix("REG_"): value for name, value in CONSTANTS.items() if name.startswith("REG_")
}
