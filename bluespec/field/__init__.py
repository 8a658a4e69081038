"""The field kernel's C, and so Fiat-Crypto's own functions, scheduled and printed as Bluespec."""

from pathlib import Path

RTL = Path("bluespec/field/verilog/k1_field.v")
# Those of k1_field in hls/k1_field.c, which src/Signature.bsv repeats.
PARAMETERS = ["result", "status", "operation", "a", "b"]
