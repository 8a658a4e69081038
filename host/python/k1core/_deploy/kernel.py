"""The kernel's files that tell about the board. Failures are left as `OSError`."""

import contextlib
import os
import tempfile
from pathlib import Path

from .._errors import DeviceError
from .._machine import DEVICE_TREE, system_root


def path(name: str) -> Path:
    return system_root() / name


def read(attribute: Path) -> str:
    return attribute.read_text(errors="replace").strip("\0\n ")


def write(attribute: Path, value: str) -> None:
    """In one call, whose error is the kernel's verdict."""
    descriptor = os.open(attribute, os.O_WRONLY | os.O_TRUNC)
    try:
        os.write(descriptor, value.encode())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(attribute)) from None
    finally:
        os.close(descriptor)


def crystal_hz() -> int:
    """The processor's input clock, which no register tells."""
    for rate in path(DEVICE_TREE).glob("*/slcr@f8000000/clkc@100/ps-clk-frequency"):
        if hertz := int.from_bytes(rate.read_bytes(), "big"):
            return hertz
    raise DeviceError("the device tree gives no ps-clk-frequency, so no clock can be set safely")


def install(name: str, content: bytes) -> Path:
    """A file that anyone may read. By a rename, so no link is followed and no half is seen."""
    target = path(name)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as private:
        fresh = Path(private, target.name)
        fresh.write_bytes(content)
        fresh.chmod(0o644)
        return fresh.replace(target)


def uio_addresses() -> dict[str, int]:
    """Of each UIO device that has registers, by its name in /dev."""
    maps = sorted(path("sys/class/uio").glob("*/maps/map0/addr"))
    return {address.parents[2].name: int(read(address), 16) for address in maps}


def processes_mapping(addresses: range) -> list[str]:
    """The ids of those that have registers at such an address mapped."""
    devices = {f"/dev/{name}" for name, address in uio_addresses().items() if address in addresses}
    found = []
    for maps in sorted(path("proc").glob("[0-9]*/maps")):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            # Each line: range, permissions, offset, device, inode, and a path if there is one.
            mappings = [line.split() for line in read(maps).splitlines()]
            if any(
                fields[-1] in devices
                or (fields[-1] == "/dev/mem" and int(fields[2], 16) in addresses)
                for fields in mappings
            ):
                found.append(maps.parent.name)
    return found
