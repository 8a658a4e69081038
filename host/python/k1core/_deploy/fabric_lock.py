"""Keeps deployments and the fabric's users apart. Their side is host/linux/k1core_locks.c."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from typing import BinaryIO

from .._errors import DeviceError
from .._machine import DEPLOYED_DEVICE, RUN_FOLDER
from . import kernel, manifest
from .zynq import FABRIC

_LOCK = f"{RUN_FOLDER}/fabric.lock"
_DEPLOYED = f"{RUN_FOLDER}/manifest.json"
_MODE = 0o660


def _exclude_users(lock: BinaryIO | None) -> None:
    # Programs that drive the fabric without k1core take no lock, but do map its registers.
    if processes := kernel.processes_mapping(FABRIC):
        raise DeviceError(f"the loaded design is in use by process {', '.join(processes)}")
    if lock is not None:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DeviceError("the loaded design is in use, or is being replaced") from None


def require_unused() -> None:
    """Creates nothing."""
    lock = kernel.path(_LOCK)
    with lock.open("rb") if lock.exists() else contextlib.nullcontext() as file:
        _exclude_users(file)


@contextlib.contextmanager
def replacing_design() -> Iterator[None]:
    """Unless the block ends well, even if this process is killed, users stay locked out."""
    lock = kernel.path(_LOCK)
    lock.parent.mkdir(mode=0o770, exist_ok=True)
    descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, _MODE)
    with os.fdopen(descriptor, "wb", buffering=0) as file:
        os.fchmod(descriptor, _MODE)
        _exclude_users(file)
        file.write(b"A deployment began, and has not succeeded.\n")
        lenders = lock.parent.glob("*.interrupt")
        for record in [kernel.path(DEPLOYED_DEVICE), kernel.path(_DEPLOYED), *lenders]:
            record.unlink(missing_ok=True)
        yield
        file.truncate(0)


def note_lender(address: int, uio_number: int) -> None:
    """For host/linux/k1core_window.c."""
    kernel.install(f"{RUN_FOLDER}/{address:x}.interrupt", b"%d\n" % uio_number)


def note_success(manifest_text: bytes, device: str) -> None:
    kernel.install(_DEPLOYED, manifest_text)
    kernel.install(DEPLOYED_DEVICE, f"{device}\n".encode())


def deployed_manifest() -> manifest.Manifest | None:
    """Of the last successful deployment since the board started."""
    record = kernel.path(_DEPLOYED)
    return manifest.parse(record.read_bytes()) if record.exists() else None
