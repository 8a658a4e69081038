"""An ECDSA signature and its DER form."""

import contextlib
from dataclasses import dataclass

from asn1crypto.algos import DSASignature

from ._errors import ASN1_ERRORS, InputError


@dataclass(frozen=True)
class Signature:
    """r and s, and the recovery id (0 to 3) where it is known. Ranges are `verify`'s business."""

    r: int
    s: int
    recovery_id: int | None = None

    def to_der(self) -> bytes:
        """The form that OpenSSL reads. It has no room for the recovery id."""
        if self.r < 0 or self.s < 0:
            raise InputError("a signature with a negative r or s has no encoding")
        return bytes(DSASignature({"r": self.r, "s": self.s}).dump())

    @classmethod
    def from_der(cls, der: bytes) -> "Signature":
        """Raises `InputError` for anything but minimal DER with nothing after it."""
        der = bytes(memoryview(der))
        with contextlib.suppress(*ASN1_ERRORS):
            pair = DSASignature.load(der)
            signature = cls(pair["r"].native, pair["s"].native)
            if signature.to_der() == der:  # The library reads every form, and writes the one.
                return signature
        raise InputError(
            "the signature is not strict DER: it is truncated, padded or in another format"
        )
