"""Memory for secrets that is zeroed when they are done with."""

import contextlib
import ctypes
from collections.abc import Iterator

BytesLike = bytes | bytearray | memoryview
Buffer = ctypes.Array[ctypes.c_char]


@contextlib.contextmanager
def wiping(secret: bytearray) -> Iterator[bytearray]:
    try:
        yield secret
    finally:
        secret[:] = bytes(len(secret))


@contextlib.contextmanager
def secret_buffer(content: BytesLike) -> Iterator[Buffer]:
    """A copy for C to read or overwrite. Its repr does not show what it holds."""
    with wiping(bytearray(memoryview(content))) as copy:
        yield (ctypes.c_char * len(copy)).from_buffer(copy)
