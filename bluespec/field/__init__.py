"""The field kernel's C, and so Fiat-Crypto's own functions, scheduled and printed as Bluespec."""

from pathlib import Path

RTL = Path("bluespec/field/verilog/k1_field.v")
