"""What the isolated signer is made of. board/isolated builds and checks it."""

from pathlib import Path

FOLDER = Path("build/isolated")
SOFT_CORE = FOLDER / "k1_soft_core.v"
FIRMWARE = FOLDER / "k1_firmware.v"
MODULE, ENCLAVE = "k1_isolated", "k1_enclave"
PATTERNS = ("board/isolated/rtl/*.v", str(SOFT_CORE), str(FIRMWARE))
# Its AXI4-Stream, which the board design has on package pins: each port's direction and width.
PORTS = (
    ("output", 1, "stream_aclk"),
    ("input", 1, "stream_tvalid"),
    ("output", 1, "stream_tready"),
    ("input", 1, "stream_tlast"),
    ("input", 8, "stream_tdata"),
)
# The package of tools/toolchain/requirements.txt that has the soft core.
PACKAGE = "pythondata-cpu-picorv32"
SOURCE_SHA256 = "0836050971b3c6cdd28ac3b1e5719a67fb645161912bef1e472e63995ceb0622"
