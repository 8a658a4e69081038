"""Which machine this is, which device serves a user who names none, and what a name lists.

C programs get the same answer from host/linux/k1core_default.c. This one needs no compiler.
"""

import os
import re
from pathlib import Path

from . import _abi
from ._errors import DeviceError, InputError

DEVICE_TREE = "sys/firmware/devicetree/base"
RUN_FOLDER = _abi.RUN_FOLDER.removeprefix("/")
DEPLOYED_DEVICE = f"{RUN_FOLDER}/device"


def system_root() -> Path:
    """The folder that holds the board's dev, sys, run, proc, lib and var."""
    return Path(os.environ.get("K1CORE_SYSROOT") or "/").absolute()


def _content(name: str) -> bytes:
    try:
        return (system_root() / name).read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise DeviceError(f"/{name}: {error.strerror}") from None


def is_zynq() -> bool:
    """Containers hide the device tree, but not the chip's family."""
    return (
        b"xlnx,zynq-7000" in _content(f"{DEVICE_TREE}/compatible")
        or _content("sys/devices/soc0/family") == b"Xilinx Zynq\n"
    )


def chosen_device(named: str | None) -> str:
    if named is not None:
        return named
    if found := os.environ.get("K1CORE_DEVICE") or os.fsdecode(_content(DEPLOYED_DEVICE).strip()):
        return found
    if is_zynq():
        raise DeviceError(
            "no core is loaded on this board; run k1core deploy, or name a device in K1CORE_DEVICE"
        )
    return "sim"


def within_limit(cores: list[str]) -> list[str]:
    if len(cores) > _abi.MAX_CORES:
        raise InputError(f"a device has at most {_abi.MAX_CORES} cores, not {len(cores)}")
    return cores


def core_names(device: str) -> list[str]:
    """Of a board. A path may have a comma of its own, so only one before a name parts the list."""
    return within_limit(re.split(",(?=uio:|mem:)", device))
