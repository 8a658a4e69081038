"""What a host got from a signing with a flip, against what it gets without."""

from enum import StrEnum

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from k1core._abi import Status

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


def is_valid(signing: Signing, signature: bytes) -> bool:
    key = ec.derive_private_key(int.from_bytes(signing.keys[signing.slot]), ec.SECP256K1())
    r, s = int.from_bytes(signature[:32]), int.from_bytes(signature[32:64])
    scheme = ec.ECDSA(utils.Prehashed(hashes.SHA256()))
    try:
        key.public_key().verify(utils.encode_dss_signature(r, s), signing.digest, scheme)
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
