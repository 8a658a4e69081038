"""What PYNQ 3.0.1 and 3.1 do to the kernel's files and to their own record, to load a design.

This follows their bitstream.py, pl_server/embedded_device.py and pl_server/global_state.py.
"""

import os
from pathlib import Path

ROOT = Path(os.environ["K1CORE_SYSROOT"])
MANAGER = ROOT / "sys/class/fpga_manager/fpga0"
RECORD = ROOT / "usr/local/share/pynq-venv/global_pl_state"


class Bitstream:
    def __init__(self, name):
        if not isinstance(name, str):
            raise TypeError("the name must be a string")
        self.path = Path(name).absolute()

    def download(self):
        firmware = ROOT / "lib/firmware" / f"{self.path.stem}.bin"
        firmware.write_bytes(self.path.read_bytes())
        is_cold = (MANAGER / "state").read_text().startswith("unknown")
        if RECORD.exists() and not is_cold:
            Path(RECORD.read_text()).read_bytes()  # The record hashes its file whenever it is read.
        RECORD.write_text(str(self.path))
        (MANAGER / "flags").write_text("0")
        (MANAGER / "firmware").write_text(firmware.name)


class Overlay(Bitstream):
    def __init__(self, name):
        super().__init__(name)
        self.download()
