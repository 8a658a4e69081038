"""A built design, read once and checked. What is loaded later is these bytes, not the files."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._errors import InputError
from . import bitstream, manifest, overlays
from .manifest import BIN, BIT, OVERLAY, Manifest

_OUTPUT_LIMIT = 16 << 20  # The xc7z020's bitstream has 4 MB.


@dataclass(frozen=True)
class Design:
    manifest: Manifest
    manifest_text: bytes
    files: dict[str, bytes]


@contextlib.contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"refusing {path}: {error}") from None


def _read(path: Path, limit: int) -> bytes:
    if not stat.S_ISREG(path.stat().st_mode):
        raise InputError("it is not a regular file")
    with path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"it is larger than {limit >> 20} MiB")
    return content


def _read_output(path: Path, described: Manifest) -> bytes:
    content = _read(path, _OUTPUT_LIMIT)
    if hashlib.sha256(content).hexdigest() != described.outputs[path.name]:
        raise InputError("its SHA-256 hash does not match the manifest's")
    if path.name in (BIT, BIN):
        bitstream.require_part(content, "bit" if path.name == BIT else "bin", described.part)
    if path.name == OVERLAY and not (
        content.startswith(overlays.cells(overlays.MAGIC)) and f"{BIN}\0".encode() in content
    ):
        raise InputError(f"it is not a device tree overlay that loads {BIN}")
    return content


def read(path: Path) -> Design:
    """`path` is the manifest, with its outputs beside it."""
    if not os.path.lexists(path):
        raise InputError(f"there is no {path}; `make bitstream` writes a design and its manifest")
    with _refusing(path):
        text = _read(path, manifest.SIZE_LIMIT)
        described = manifest.parse(text)
        manifest.require_claims(described)
    files = {}
    for name in manifest.OUTPUTS:
        with _refusing(path.with_name(name)):
            files[name] = _read_output(path.with_name(name), described)
    return Design(described, text, files)
