"""The isolated signer's mailbox, through its C driver: host/isolated/k1isolated.h."""

import contextlib
import ctypes
import functools
import secrets
import time
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_int, c_uint32, c_void_p
from dataclasses import dataclass

from . import _abi, _driver, _native
from ._abi import NUMBER_BYTES, Status
from ._abi import IsolatedPhase as Phase
from ._curves import SECP256K1
from ._driver import check
from ._errors import BadKeyError, DeviceError, InputError, UnsupportedError
from ._libcrypto.curves import domain, public_key_of
from ._machine import chosen_device
from ._secrets import wiping
from ._transports import Hardware

BUILD = "isolated"
_PROTOTYPES: _driver.Prototypes = {
    "k1isolated_get_state": (c_int, [c_void_p, POINTER(_abi.IsolatedState)]),
    "k1isolated_provision": (c_int, [c_void_p, POINTER(_abi.IsolatedProvisions)]),
    "k1isolated_peek": (c_int, [c_void_p, POINTER(_abi.IsolatedMessage), POINTER(c_uint32)]),
    "k1isolated_acknowledge": (c_int, [c_void_p, c_uint32]),
}
_PAUSE_SECONDS = 0.02
# The firmware's self test takes a few milliseconds.
_PAUSES = 500


@functools.cache
def library() -> ctypes.CDLL:
    return _driver.bind(_native.isolated_library(), _PROTOTYPES)


@dataclass(frozen=True)
class Batching:
    frames: int = _abi.ISOLATED_MAX_BATCH_FRAMES
    """A batch closes with this many, or when its first has waited for `seconds`."""
    seconds: float = 1.0
    segment_frames: int = 0


class Mailbox:
    def __init__(self, transport: int, pause: Callable[[], object]) -> None:
        """`transport` is the address of a k1core_transport, and `pause` lets some time pass."""
        self._transport, self.pause = transport, pause
        self.state()

    def state(self) -> _abi.IsolatedState:
        state = _abi.IsolatedState()
        status = library().k1isolated_get_state(self._transport, state)
        if status == Status.ERROR_IDENTITY:
            raise UnsupportedError(f"the device is not the isolated signer; deploy CORE={BUILD}")
        check(status)
        return state

    def require_working(self) -> None:
        if (state := self.state()).phase == Phase.FAILED:
            cause = _driver.library().k1core_status_text(state.failure).decode()
            raise DeviceError(f"the isolated signer has stopped: {cause}; deploy it again")

    def await_phase(self, phase: Phase) -> None:
        for _ in range(_PAUSES):
            self.require_working()
            if self.state().phase >= phase:
                return
            self.pause()
        raise DeviceError("the isolated signer's firmware does not answer")

    def require_provisionable(self, secret: bytearray) -> bytes:
        """Gives the public key."""
        if self.state().locked:
            raise InputError("the isolated signer is locked; only `k1core deploy` opens it again")
        order = domain(SECP256K1).order.to_bytes(NUMBER_BYTES, "big")
        if not bytes(NUMBER_BYTES) < secret < order:
            raise BadKeyError(f"the key is not in the range of {SECP256K1.name}")
        self.await_phase(Phase.READY)
        return public_key_of(secret, SECP256K1)

    def provision(self, secret: bytearray, batching: Batching) -> bytes:
        """Locks it until it is configured again. Gives the public key that it then signs with."""
        wanted = self.require_provisionable(secret)
        with wiping(bytearray(ctypes.sizeof(_abi.IsolatedProvisions))) as memory:
            given = _abi.IsolatedProvisions.from_buffer(memory)
            memoryview(given.key).cast("B")[:] = secret
            memoryview(given.seed).cast("B")[:] = secrets.token_bytes(NUMBER_BYTES)
            given.time_us, given.segment_frames = time.time_ns() // 1000, batching.segment_frames
            given.batch_frames, given.batch_age_us = batching.frames, round(batching.seconds * 1e6)
            check(library().k1isolated_provision(self._transport, given))
        self.await_phase(Phase.SIGNING)
        first = self.oldest()
        # A drain may have taken the message already, and checks each signature itself.
        if first and bytes(first[1].head.public_key) != wanted:
            raise DeviceError("the isolated signer has another key than the one that was sent")
        return wanted

    def oldest(self) -> tuple[int, _abi.IsolatedMessage] | None:
        """With its number. It stays there until it is acknowledged."""
        message, number = _abi.IsolatedMessage(), c_uint32()
        if (status := library().k1isolated_peek(self._transport, message, number)) == Status.BUSY:
            return None
        check(status)
        return number.value, message

    def acknowledge(self, number: int) -> None:
        check(library().k1isolated_acknowledge(self._transport, number))


@contextlib.contextmanager
def opened(device: str | None, *, deploying: bool = False) -> Iterator[Mailbox]:
    if not (name := chosen_device(device)).startswith(("uio:", "mem:")):
        raise UnsupportedError(
            f"the device '{name}' is not the isolated signer; deploy CORE={BUILD} on a board, "
            "or simulate it with `make demo-isolated`"
        )
    with contextlib.closing(Hardware(name, deploying=deploying)) as transport:
        yield Mailbox(transport.address, functools.partial(time.sleep, _PAUSE_SECONDS))
