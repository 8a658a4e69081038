"""Device tree overlays, through the configfs of AMD's kernels."""

import struct
from collections.abc import Mapping

from .._errors import DeviceError
from . import kernel

FOLDER = "sys/kernel/config/device-tree/overlays"
FIRMWARE = "lib/firmware"
DESIGN, REGISTERS = "k1core", "k1core-registers"
"""This package's own two."""

Node = Mapping[str, "bytes | Node"]

# The Devicetree Specification, chapter 5
MAGIC = 0xD00DFEED
_BEGIN_NODE, _END_NODE, _PROPERTY, _END = 1, 2, 3, 9
_VERSION, _OLDEST_VERSION = 17, 16
_HEADER_BYTES, _NO_RESERVATIONS = 40, bytes(16)


def cells(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}I", *numbers)


def flattened(root: Node) -> bytes:
    """A node lists its properties before its children."""
    names = bytearray()

    def padded(data: bytes) -> bytes:
        return data + bytes(-len(data) % 4)

    def entry(name: str, value: "bytes | Node") -> bytes:
        label = name.encode() + b"\0"
        if isinstance(value, bytes):
            names.extend(label)
            return cells(_PROPERTY, len(value), len(names) - len(label)) + padded(value)
        inside = b"".join(entry(*item) for item in value.items())
        return cells(_BEGIN_NODE) + padded(label) + inside + cells(_END_NODE)

    structure = entry("", root) + cells(_END)
    start = _HEADER_BYTES + len(_NO_RESERVATIONS)
    end = start + len(structure)
    places = cells(MAGIC, end + len(names), start, end, _HEADER_BYTES)
    sizes = cells(_VERSION, _OLDEST_VERSION, 0, len(names), len(structure))
    return places + sizes + _NO_RESERVATIONS + structure + names


def are_available() -> bool:
    return kernel.path(FOLDER).is_dir()


def apply(name: str, content: bytes) -> None:
    file = kernel.install(f"{FIRMWARE}/{name}.dtbo", content).name
    overlay = kernel.path(FOLDER) / name
    overlay.mkdir()
    kernel.write(overlay / "path", file)
    # Some kernels report no error from that write, and empty the attribute instead.
    if (kernel.read(overlay / "path"), kernel.read(overlay / "status")) != (file, "applied"):
        raise DeviceError("the kernel did not apply the overlay; dmesg tells why")


def remove_own() -> None:
    """That may stop FCLK0."""
    for name in (REGISTERS, DESIGN):
        if (kernel.path(FOLDER) / name).exists():
            (kernel.path(FOLDER) / name).rmdir()
