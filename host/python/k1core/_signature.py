"""An ECDSA signature and its DER form."""

from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.utils import (
    decode_dss_signature,
    encode_dss_signature,
)

from ._errors import InputError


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
        return encode_dss_signature(self.r, self.s)

    @classmethod
    def from_der(cls, der: bytes) -> "Signature":
        """Raises `InputError` for anything but minimal DER with nothing after it."""
        try:
            return cls(*decode_dss_signature(bytes(memoryview(der))))
        except ValueError:
            raise InputError(
                "the signature is not strict DER: it is truncated, padded or in another format"
            ) from None
