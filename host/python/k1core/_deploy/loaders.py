"""The three ways to get a bitstream into the fabric. Each ends in the kernel's FPGA manager."""

import importlib.util
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .._errors import DeviceError
from .._machine import DEVICE_TREE
from . import kernel, overlays
from .design import Design
from .manifest import BIN, OVERLAY
from .overlays import FIRMWARE
from .zynq import Zynq

_MANAGER = "sys/class/fpga_manager/fpga0"
_TRIGGER = f"{_MANAGER}/firmware"  # It takes the name of a file to load.
_FULL_RECONFIGURATION = "0"

# PYNQ has an interpreter of its own, which need not be this one.
_PYNQ_PYTHON = "usr/local/share/pynq-venv/bin/python3"
_PYNQ_DOWNLOAD = "import sys, pynq; pynq.Bitstream(sys.argv[1]).download()"
_PYNQ_SECONDS = 300
# PYNQ reads the last file that it loaded again before every later load, so that file must stay.
_PYNQ_COPY = f"var/lib/k1core/{BIN}"


def _load_by_sysfs(design: Design, _: Zynq) -> None:
    kernel.install(f"{FIRMWARE}/{BIN}", design.files[BIN])
    kernel.write(kernel.path(_TRIGGER), BIN)


def _load_by_overlay(design: Design, chip: Zynq) -> None:
    kernel.install(f"{FIRMWARE}/{BIN}", design.files[BIN])
    # The manager's state may be left from the last design, but only a load releases this reset.
    chip.hold_reset()
    overlays.apply(overlays.DESIGN, design.files[OVERLAY])
    if chip.in_reset:
        raise DeviceError("the kernel applied the overlay but loaded nothing; try another --loader")


def _pynq_python() -> str | None:
    if kernel.path(_PYNQ_PYTHON).exists():
        return str(kernel.path(_PYNQ_PYTHON))
    return sys.executable if importlib.util.find_spec("pynq") else None


def _load_by_pynq(design: Design, _: Zynq) -> None:
    copy = kernel.install(_PYNQ_COPY, design.files[BIN])
    try:
        result = subprocess.run(
            [str(_pynq_python()), "-c", _PYNQ_DOWNLOAD, copy],
            cwd=copy.parent,
            env={"XILINX_XRT": "/usr", **os.environ},  # As PYNQ's login scripts set it.
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PYNQ_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise DeviceError(f"PYNQ did not load the design in {_PYNQ_SECONDS} seconds") from None
    if result.returncode != 0:
        cause = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
        raise DeviceError(f"PYNQ failed: {cause}")
    if (kernel.path(FIRMWARE) / BIN).read_bytes() != design.files[BIN]:
        raise DeviceError(f"PYNQ gave the kernel something other than {BIN}")


@dataclass(frozen=True)
class Loader:
    needs: str
    is_available: Callable[[], bool]
    load: Callable[[Design, Zynq], None]


# In order of preference. Where PYNQ is installed, its record of the loaded design must stay true.
LOADERS = {
    "pynq": Loader("PYNQ", lambda: _pynq_python() is not None, _load_by_pynq),
    "overlay": Loader(f"/{overlays.FOLDER}", overlays.are_available, _load_by_overlay),
    "sysfs": Loader(f"/{_TRIGGER}", lambda: kernel.path(_TRIGGER).exists(), _load_by_sysfs),
}


def choose(wanted: str | None) -> str:
    if not kernel.path(_MANAGER).exists():
        raise DeviceError(f"this kernel has no FPGA manager: /{_MANAGER} is missing")
    names = [wanted] if wanted else list(LOADERS)
    for name in names:
        if LOADERS[name].is_available():
            return name
    needs = " or ".join(LOADERS[name].needs for name in names)
    raise DeviceError(f"there is no way to load a design: that needs {needs}")


def _folders_searched_first() -> list[Path]:
    """Where the kernel looks for firmware before /lib/firmware."""
    release = platform.release()
    folders = [kernel.path(FIRMWARE) / name for name in (f"updates/{release}", "updates", release)]
    setting = kernel.path("sys/module/firmware_class/parameters/path")
    if setting.exists() and (custom := kernel.read(setting)):
        folders.append(kernel.path(custom.lstrip("/")))
    return [folder for folder in folders if folder.resolve() != kernel.path(FIRMWARE).resolve()]


def require_clear_way() -> None:
    for folder in _folders_searched_first():
        for name in (BIN, OVERLAY):
            if (folder / name).exists():
                raise DeviceError(f"the kernel would load {folder / name} instead; remove it")
    for owner in kernel.path(DEVICE_TREE).glob("fpga-*/firmware-name"):
        if (name := kernel.read(owner)) != BIN:
            raise DeviceError(
                f"an overlay holds the fabric for {name}, whose drivers would hang without it; "
                f"remove it from /{overlays.FOLDER}"
            )


def load(name: str, design: Design, chip: Zynq) -> None:
    """Returns only once the kernel confirms that the fabric is configured."""
    manager = kernel.path(_MANAGER)
    if (manager / "flags").exists():
        kernel.write(manager / "flags", _FULL_RECONFIGURATION)
    LOADERS[name].load(design, chip)
    if (state := kernel.read(manager / "state")) != "operating":
        raise DeviceError(f"the FPGA manager's state is '{state}' after the load; dmesg tells why")
