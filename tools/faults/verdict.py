"""What a host got from a signing with a flip, against what it gets without."""

import hashlib
from enum import StrEnum

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from k1core._abi import Status

from bluespec.microcode.affine import public_key, times_g
from tools.faults.bench import Answer, Signing

OK = Status.OK


class Verdict(StrEnum):
    SAME = "same"
    FAULT = "withheld: fault"
    ERROR = "withheld: other error"
    HANG = "withheld: hang"
    INVALID = "released: different"
    WRONG_NONCE = "released: valid, wrong nonce"


RELEASED = (Verdict.INVALID, Verdict.WRONG_NONCE)
_WITHHELD: dict[int, Verdict] = {
    Status.ERROR_FAULT: Verdict.FAULT,
    Status.ERROR_TIMEOUT: Verdict.HANG,
}


def _is_schnorr(signing: Signing, secret: int, r: int, s: int) -> bool:
    """The secret gives the nonce away, so no points need adding."""
    curve, tag = signing.curve, hashlib.sha256(b"BIP0340/challenge").digest()
    x, y = times_g(curve, secret)
    challenge = hashlib.sha256(2 * tag + r.to_bytes(32) + x.to_bytes(32) + signing.digest).digest()
    nonce = (s - int.from_bytes(challenge) * (-secret if y % 2 else secret)) % curve.n
    nonce_x, nonce_y = times_g(curve, nonce) if nonce else (None, 1)
    return s < curve.n and nonce_x == r and nonce_y % 2 == 0


def is_valid(signing: Signing, signature: bytes) -> bool:
    secret = int.from_bytes(signing.keys[signing.slot])
    r, s = int.from_bytes(signature[:32]), int.from_bytes(signature[32:64])
    if signing.schnorr:
        return _is_schnorr(signing, secret, r, s)
    key, scheme = public_key(signing.curve, secret), ec.ECDSA(utils.Prehashed(hashes.SHA256()))
    try:
        key.verify(utils.encode_dss_signature(r, s), signing.digest, scheme)
    except InvalidSignature:
        return False
    return True


def _stray_bits(reads: bytes, right: bytes) -> int:
    """The wrong bits in the bus's words, where zero stands for a word that it withheld."""
    words = ((reads[at : at + 4], right[at : at + 4]) for at in range(0, len(right), 4))
    return sum((int.from_bytes(x) ^ int.from_bytes(y)).bit_count() for x, y in words if any(x))


def judge(signing: Signing, fault_free: Answer, answer: Answer) -> Verdict:
    if answer.status == OK and answer.signature == fault_free.signature:
        return Verdict.SAME
    # An attacker would keep what the driver discards. That may be no more than the right signature
    # with the flip itself, which can be read in the cycle in which it happens.
    if answer.status != OK and _stray_bits(answer.reads, fault_free.reads) <= 1:
        return _WITHHELD.get(answer.status, Verdict.ERROR)
    other_nonce = answer.reads[:32] != fault_free.reads[:32] and is_valid(signing, answer.reads)
    return Verdict.WRONG_NONCE if other_nonce else Verdict.INVALID
