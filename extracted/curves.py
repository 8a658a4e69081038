"""The curves, for the generators. Each gets an engine of its own from the same sources.

Nothing here is trusted: each curve's Parameters.v in proofs/Spec states it on its own, and the
proofs hold all that is generated to that.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from extracted import FOLDER

BITS = 256


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + a x + b modulo p, whose points are the n multiples of the generator."""

    name: str
    label: str
    """Its name in paths, in the ids of claims and in registers.toml."""
    p: int
    n: int
    a: int
    b: int
    generator: tuple[int, int]
    fiat_modules: tuple[str, str]
    """Fiat-Crypto's for p and for n."""
    reduction: Literal["crandall", "solinas"]
    """How the multiplier folds the upper half of a product: see extracted/kernels."""
    endomorphism: int | None = None
    """lambda, if multiplying a point by that cube root of one only scales its x."""
    low_s: bool = False
    """Whether a signature has the lower of s and n - s."""

    @property
    def is_default(self) -> bool:
        return self is SECP256K1

    def within(self, folder: Path) -> Path:
        """Where its own files go, of those that the default curve has in `folder`."""
        return folder if self.is_default else folder / self.label

    @property
    def extracted(self) -> Path:
        return self.within(FOLDER)

    @property
    def moduli(self) -> dict[str, int]:
        return {"p": self.p, "n": self.n}

    def claim(self, name: str) -> str:
        """Its own id for a claim about the default curve: coq.ecdh becomes coq.p256.ecdh."""
        family, _, rest = name.partition(".")
        return (
            name if self.is_default else f"{family}.{self.label}.{rest.removeprefix('bluespec.')}"
        )

    def step(self, name: str) -> str:
        """The same for the name of a check."""
        return name if self.is_default else f"{name}-{self.label}"

    def goal(self, name: str) -> str:
        """`make` proves the default curve alone. `make check` and CORE= add the others."""
        return self.step(name)


# SEC 2, section 2.4.1.
SECP256K1 = Curve(
    name="secp256k1",
    label="secp256k1",
    p=2**256 - 2**32 - 977,
    n=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
    a=0,
    b=7,
    generator=(
        0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
        0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
    ),
    fiat_modules=("secp256k1_montgomery_64", "secp256k1_montgomery_scalar_64"),
    reduction="crandall",
    endomorphism=0x5363AD4CC05C30E0A5261C028812645A122E22EA20816678DF02967C1B23BD72,
    low_s=True,
)
# SEC 2, section 2.4.2.
P256 = Curve(
    name="P-256",
    label="p256",
    p=2**256 - 2**224 + 2**192 + 2**96 - 1,
    n=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
    a=-3,
    b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
    generator=(
        0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
        0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
    ),
    fiat_modules=("p256_64", "p256_scalar_64"),
    reduction="solinas",
)
CURVES = (SECP256K1, P256)
