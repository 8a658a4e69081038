"""RFC 6962's tree over leaf hashes, for verifying.

Signing uses host/log/k1core_tree.c. This is apart from it, so that a verifier needs no compiler.
"""

import hashlib
from collections.abc import Sequence


def _parent(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\x01" + left + right).digest()


def _split(count: int) -> int:
    """The largest power of two below `count`."""
    return 1 << (count - 1).bit_length() - 1


def root(leaves: Sequence[bytes]) -> bytes:
    """Section 2.1, for one leaf or more."""
    if len(leaves) == 1:
        return leaves[0]
    split = _split(len(leaves))
    return _parent(root(leaves[:split]), root(leaves[split:]))


def path(leaves: Sequence[bytes], index: int) -> list[bytes]:
    """Section 2.1.1: the siblings, from the leaf upwards."""
    if len(leaves) == 1:
        return []
    split = _split(len(leaves))
    if index < split:
        return [*path(leaves[:split], index), root(leaves[split:])]
    return [*path(leaves[split:], index - split), root(leaves[:split])]


def root_from_path(leaf: bytes, index: int, count: int, siblings: Sequence[bytes]) -> bytes | None:
    """None unless the path has the shape of that leaf's, in a tree of `count` leaves."""
    if count == 1 or not siblings:
        return leaf if (index, count, len(siblings)) == (0, 1, 0) else None
    split, (*lower, top) = _split(count), siblings
    if index < split:
        left = root_from_path(leaf, index, split, lower)
        return left and _parent(left, top)
    right = root_from_path(leaf, index - split, count - split, lower)
    return right and _parent(top, right)
