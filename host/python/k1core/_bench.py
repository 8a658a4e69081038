"""Cycles per operation, with and without bus transfers, and operations a second through Python."""

import hashlib
import time
from collections.abc import Callable
from typing import TypedDict, TypeVar

from ._core import Core
from ._deploy.fabric_lock import deployed_manifest
from ._deploy.manifest import Manifest
from ._errors import DeviceError
from ._signature import Signature
from ._transports import Hardware, Simulator

SECRET = hashlib.sha256(b"k1core benchmark key").digest()
DIGEST = hashlib.sha256(b"k1core benchmark message").digest()
SECONDS = 0.5

_Result = TypeVar("_Result")


class Figures(TypedDict):
    cycles: int
    per_second: float
    cycles_with_bus: int | None  # None on a board whose clock is not known.


def design_of(core: Core) -> Manifest | None:
    """What `k1core deploy` loaded into a board. It cannot change while the core is open."""
    return deployed_manifest() if isinstance(core._connection.transport, Hardware) else None


class _Meter:
    """Adds up the calls of one operation."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._transport = core._connection.transport
        self._calls = self._edges = self._cycles = 0
        self.seconds = 0.0

    def _clock_edges(self) -> int:
        return self._transport.clock_edges if isinstance(self._transport, Simulator) else 0

    def run(self, operation: Callable[[], _Result]) -> _Result:
        edges, start = self._clock_edges(), time.perf_counter()
        result = operation()
        self.seconds += time.perf_counter() - start
        self._edges += self._clock_edges() - edges
        self._calls += 1
        self._cycles = self._core.last_cycles
        return result

    def figures(self) -> Figures:
        """A board has no counter that runs between commands, so wall time stands in."""
        design = design_of(self._core)
        edges = self.seconds * design.clock_mhz * 1e6 if design else self._edges
        return {
            "cycles": self._cycles,
            "per_second": round(self._calls / self.seconds, 1),
            "cycles_with_bus": round(edges / self._calls) if edges else None,
        }


def _repeat(core: Core, name: str, operation: Callable[[], object], seconds: float) -> Figures:
    """A marginal clock shows as a result that changes, so each is compared with the first."""
    meter = _Meter(core)
    first = meter.run(operation)
    while meter.seconds < seconds:
        if meter.run(operation) != first:
            raise DeviceError(f"the core gave two different answers for the same {name}")
    return meter.figures()


def _load_and_erase(core: Core, seconds: float) -> tuple[Figures, Figures]:
    loading, erasing = _Meter(core), _Meter(core)
    while True:
        key = loading.run(lambda: core.load_key(SECRET))
        erasing.run(key.erase)
        if loading.seconds + erasing.seconds >= seconds:
            return loading.figures(), erasing.figures()


def _checked(core: Core, seconds: float, unchecked: Signature) -> dict[str, Figures]:
    with core.load_key(SECRET) as key:
        if key.sign(DIGEST) != unchecked:
            raise DeviceError("the core gave two different answers for the same sign")
        operations: dict[str, Callable[[], object]] = {
            "checked_sign": lambda: key.sign(DIGEST),
            "checked_sign_with_entropy": lambda: key.sign(DIGEST, entropy=DIGEST),
        }
        return {name: _repeat(core, name, run, seconds) for name, run in operations.items()}


def measure(core: Core, seconds: float) -> dict[str, Figures]:
    """Repeats each operation for `seconds`, and at least once. Needs a free slot."""
    # This also keeps the self test out of the figures.
    with core.load_key(SECRET, checked=False) as key:
        public_key, signature = key.public_key, key.sign(DIGEST)
        if not core.verify(public_key, DIGEST, signature):
            raise DeviceError("the core rejected its own signature")
        operations: dict[str, Callable[[], object]] = {
            "public_key": lambda: key.public_key,
            "sign": lambda: key.sign(DIGEST),
            "sign_with_entropy": lambda: key.sign(DIGEST, entropy=DIGEST),
            "verify": lambda: core.verify(public_key, DIGEST, signature),
            "ecdh": lambda: key.exchange(public_key),
        }
        measured = {name: _repeat(core, name, run, seconds) for name, run in operations.items()}
    measured |= _checked(core, seconds, signature)
    load, erase = _load_and_erase(core, seconds)
    return {"load_key": load, **measured, "erase_key": erase}
