"""The UIO devices through which users reach a loaded core, and wait for it."""

import contextlib

from .._abi import WINDOW_BYTES
from .._errors import DeviceError
from . import kernel, overlays
from .manifest import Window

_CLASS = "sys/class/uio"
_NODE_PREFIX = "k1core"  # As in host/linux/k1core_window.c.
_SHARED_PERIPHERAL, _FIRST_SHARED_INTERRUPT = 0, 32


def _others() -> set[str]:
    """The devices whose names show that they describe something else."""
    names = kernel.path(_CLASS).glob("*/name")
    return {name.parent.name for name in names if not kernel.read(name).startswith(_NODE_PREFIX)}


def _own_device(address: int) -> str | None:
    """An address alone does not tell: PYNQ's device tree has an audio codec at the core's."""
    for device, found in kernel.uio_addresses().items():
        if found == address and device not in _others() and kernel.path(f"dev/{device}").exists():
            return device
    return None


def provide_registers(addresses: list[int]) -> list[str | None]:
    """Each core's own device, by its name in /dev. If the load brought none, this adds one that has
    no interrupt, and so cannot clash with another's. None if the kernel does not take it."""
    added = {
        f"{overlays.REGISTERS}@{address:x}": {
            "compatible": b"generic-uio\0",
            "reg": overlays.cells(address, WINDOW_BYTES),
        }
        for address in addresses
        if not _own_device(address)
    }
    if added and overlays.are_available():
        tree: overlays.Node = {"fragment@0": {"target-path": b"/\0", "__overlay__": added}}
        with contextlib.suppress(DeviceError, OSError):
            overlays.apply(overlays.REGISTERS, overlays.flattened(tree))
    return list(map(_own_device, addresses))


def interrupt_lender(window: Window) -> int | None:
    """The number of another device that has the core's interrupt, as PYNQ's `fabric` does."""
    if window.interrupt is None:
        return None
    line = overlays.cells(_SHARED_PERIPHERAL, window.interrupt - _FIRST_SHARED_INTERRUPT)
    for interrupts in kernel.path(_CLASS).glob("uio*/device/of_node/interrupts"):
        device = interrupts.parents[2].name
        if interrupts.read_bytes().startswith(line) and device in _others():
            return int(device.removeprefix("uio"))
    return None
