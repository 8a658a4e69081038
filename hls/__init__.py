"""The HLS field accelerator: its kernel, and the ways from that to RTL."""

from pathlib import Path

# Of Calyx's RTL. The second schedule has fewer multipliers, and shares registers.
RTL_FOLDERS = {"fast": Path("build/hls/rtl"), "small": Path("build/hls/small")}
RTL = RTL_FOLDERS["fast"] / "k1_field.v"
REGISTER_BLOCK = Path("hls/bus/k1_field_axi.v")
