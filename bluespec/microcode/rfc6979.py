"""The first two nonces of RFC 6979, section 3.2, with HMAC-SHA-256."""

from collections.abc import Sequence

from bluespec.microcode.block import Block, Number, Operand
from bluespec.microcode.sha256 import INITIAL_STATE, compress
from extracted.curves import BITS

WORD_BYTES = BITS // 8
BLOCK_BYTES = 2 * WORD_BYTES


def _repeated(byte: int) -> int:
    return int.from_bytes(bytes([byte]) * WORD_BYTES)


def padded(words: Sequence[Operand], last_byte: Operand | None) -> list[Operand]:
    """Pad a message that follows one whole block. A last byte stands at the top of its word."""
    spare = bytes(last_byte is not None)
    length = BLOCK_BYTES + len(words) * WORD_BYTES + len(spare)
    tail = spare + b"\x80" + bytes(-(length + 9) % BLOCK_BYTES) + (8 * length).to_bytes(8)
    first, *rest = (
        int.from_bytes(tail[i : i + WORD_BYTES]) for i in range(0, len(tail), WORD_BYTES)
    )
    return [*words, first if last_byte is None else last_byte ^ first, *rest]


class _Hmac:
    """HMAC under one 32-byte key, whose two key blocks are compressed once: now, if it is known."""

    def __init__(self, block: Block, key: Operand) -> None:
        self._block = block
        self._inner, self._outer = (
            compress(INITIAL_STATE, key ^ pad, pad)
            if isinstance(key, int)
            else block.compress(INITIAL_STATE, [key ^ pad, pad])
            for pad in (_repeated(0x36), _repeated(0x5C))
        )

    def __call__(self, words: Sequence[Operand], last_byte: Operand | None = None) -> Number:
        inner = self._block.compress(self._inner, padded(words, last_byte))
        return self._block.compress(self._outer, padded([inner], None))


def nonce_candidate(block: Block, seed: Sequence[Number], *, second: bool) -> Number:
    """The seed is the key, the digest reduced modulo n, and any extra entropy."""
    # A separator byte comes before the seed, so each of its words straddles two of the message.
    last_bytes, bodies = zip(*(block.mul_wide(word, 2 ** (BITS - 8)) for word in seed), strict=True)
    straddling = [byte ^ body for byte, body in zip(last_bytes, bodies[1:], strict=False)]

    hmac = _Hmac(block, 0)
    v: Operand = _repeated(0x01)
    for separator in (0x00, 0x01):  # steps d and e, then f and g
        opening = bodies[0] ^ (separator << (BITS - 8))
        hmac = _Hmac(block, hmac([v, opening, *straddling], last_bytes[-1]))
        v = hmac([v])
    candidate = hmac([v])  # step h
    if not second:
        return candidate
    hmac = _Hmac(block, hmac([candidate], 0))  # step h.3
    return hmac([hmac([candidate])])
