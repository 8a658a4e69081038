"""ECDSA, ECDH and BIP-340 on the k1core accelerator. Start with `k1core.open`."""

from ._core import Core, Info, Key, open
from ._errors import (
    BadKeyError,
    ClosedError,
    DeviceError,
    Error,
    FaultError,
    InputError,
    NoFreeSlotError,
    NotPermittedError,
    UnsupportedError,
)
from ._keyfiles import read_private_key, read_public_key
from ._signature import Signature

__version__ = "0.1.0"

__all__ = [
    "BadKeyError",
    "ClosedError",
    "Core",
    "DeviceError",
    "Error",
    "FaultError",
    "Info",
    "InputError",
    "Key",
    "NoFreeSlotError",
    "NotPermittedError",
    "Signature",
    "UnsupportedError",
    "open",
    "read_private_key",
    "read_public_key",
]
