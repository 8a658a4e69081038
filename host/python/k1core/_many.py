"""Batches, which keep all the cores of one kind at work.

On a signing core an operation is shorter than Python's part in it, so the loop is the driver's.
"""

import contextlib
import ctypes
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from . import _abi, _driver
from ._abi import NUMBER_BYTES, SIGNATURE_BYTES
from ._connection import Connection
from ._curve_calls import fit_digest
from ._errors import InputError
from ._signature import Signature

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# For each core in one call of the driver. Ctrl-C and other threads get their turn between two.
_SHARE = 64


class Verification(NamedTuple):
    """In the driver's forms."""

    point: bytes
    digest: bytes
    pair: bytes


def each(convert: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """An item that is refused is named by its place."""
    converted = []
    for place, item in enumerate(items):
        try:
            converted.append(convert(item))
        except InputError as error:
            raise type(error)(f"item {place}: {error}") from None
    return converted


def in_threads(
    run: Callable[[_Item], _Result], items: Sequence[_Item], cores: int
) -> list[_Result]:
    with ThreadPoolExecutor(cores) as threads:
        return list(threads.map(run, items))


def _parts(items: Sequence[_Item], cores: int) -> Iterator[Sequence[_Item]]:
    return (items[at : at + _SHARE * cores] for at in range(0, len(items), _SHARE * cores))


def _call(function: str, connections: Sequence[Connection], *arguments: object) -> None:
    with contextlib.ExitStack() as stack:
        addresses = [stack.enter_context(connection.lent()) for connection in connections]
        devices = (ctypes.c_void_p * len(addresses))(*addresses)
        status = getattr(_driver.library(), function)(devices, len(devices), *arguments)
    _driver.check(status)


def sign(
    connections: Sequence[Connection], handles: Sequence[_abi.Key], digests: Sequence[bytes]
) -> list[Signature]:
    keys, made = (ctypes.c_void_p * len(handles))(*map(ctypes.addressof, handles)), []
    for part in _parts(digests, len(connections)):
        pairs = (ctypes.c_uint8 * SIGNATURE_BYTES * len(part))()
        ids, fitted = (ctypes.c_uint8 * len(part))(), b"".join(map(fit_digest, part))
        _call("k1core_sign_many", connections, pairs, ids, keys, fitted, len(part))
        for pair, recovery_id in zip(map(bytes, pairs), ids, strict=True):
            r, s = (int.from_bytes(x, "big") for x in (pair[:NUMBER_BYTES], pair[NUMBER_BYTES:]))
            made.append(Signature(r, s, recovery_id))
    return made


def verify(
    connections: Sequence[Connection], items: Sequence[Verification], strict: bool
) -> list[int]:
    """The driver's verdicts."""
    found: list[int] = []
    for part in _parts(items, len(connections)):
        verdicts = (ctypes.c_int * len(part))()
        points, digests, pairs = zip(*part, strict=True)
        arrays = b"".join(points), b"".join(map(fit_digest, digests)), b"".join(pairs)
        _call("k1core_verify_many", connections, verdicts, *arrays, len(part), strict)
        found += verdicts
    return found
