"""An open core and the slots that it holds, which are freed however their keys are let go."""

import contextlib
import ctypes
import itertools
import os
import threading
import weakref
from collections.abc import Iterator, Sequence

from . import _driver
from ._abi import Key as KeyHandle
from ._abi import Status
from ._curves import BUILDS, WIDE_BUILDS
from ._driver import check
from ._errors import ClosedError
from ._transports import Hardware, Transport

_calls = itertools.count(1)
_PERHAPS_ISOLATED = "; the isolated signer takes only `provision` and `log drain`"


class Connection:
    """It is apart from `Core`, so that a finaliser can hold it.

    Ctrl-C may raise between any two statements here. So a handle is listed before its slot is
    filled, and the list is all that `_sweep` needs to free the slots of keys that are gone.
    """

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.closed = False
        self.last_cycles = 0
        """Of the caller's last operation; freeing a dropped key's slot is none."""
        self.last_call = 0
        """That operation's place among those of all connections."""
        self.callers: set[int] = set()
        """The threads that are in a call, or wait for their turn."""
        self._keys: dict[weakref.ref[object], KeyHandle] = {}
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._in_driver = False
        try:
            self._device = _driver.new_device()
            owners = transport.owners if isinstance(transport, Hardware) else None
            for build, number in BUILDS.items():
                self.build = build
                arguments = transport.address, owners, number
                status = self._enter_driver("k1core_init_curve", *arguments)
                if status != Status.ERROR_UNSUPPORTED:
                    break
            check(status, _PERHAPS_ISOLATED * (status == Status.ERROR_IDENTITY))
        except BaseException:
            transport.close()
            raise

    @property
    def inherited(self) -> bool:
        """After a fork the keys are the parent's, and a thread that is gone may hold the lock."""
        return os.getpid() != self._process

    def require_open(self) -> None:
        if self.inherited:
            raise ClosedError("the core was opened before a fork; open it again in this process")
        if self.closed:
            raise ClosedError("the core has been closed")

    def _enter_driver(self, function: str, *arguments: object) -> int:
        try:
            self._in_driver = True
            return int(getattr(_driver.library(), function)(self._device, *arguments))
        finally:
            self._in_driver = False

    def call(self, function: str, *arguments: object) -> int:
        """Runs a function of the driver on the k1core_device, for one thread at a time."""
        self.require_open()
        try:
            self.callers.add(threading.get_ident())
            with self._lock:
                self.require_open()
                self._sweep()
                status = self._enter_driver(function, *arguments)
                if function != "k1core_get_info":  # It runs no command.
                    self._note_cycles()
                return status
        finally:
            self.callers.discard(threading.get_ident())
            self._sweep_unless_busy()

    def _note_cycles(self) -> None:
        self.last_cycles = _driver.library().k1core_last_cycles(self._device)
        self.last_call = next(_calls)

    @contextlib.contextmanager
    def lent(self) -> Iterator[int]:
        """The address of its k1core_device, for one call that uses several. Every thread must take
        them in the device's order."""
        self.require_open()
        try:
            self.callers.add(threading.get_ident())
            with self._lock:
                self.require_open()
                yield ctypes.addressof(self._device)
                self._note_cycles()
        finally:
            self.callers.discard(threading.get_ident())
            self._sweep_unless_busy()

    def self_test(self) -> None:
        step = ctypes.c_char_p()
        function = "k1wide_self_test" if self.build in WIDE_BUILDS else "k1core_self_test"
        status = self.call(function, step)
        check(status, f" (step: {step.value.decode()})" if step.value else "")

    def adopt(self, key: object, handle: KeyHandle) -> None:
        """The handle's slot is freed once `key` is gone."""
        self._keys[weakref.ref(key, self._sweep_unless_busy)] = handle

    def _dropped(self) -> list[weakref.ref[object]]:
        return [key for key in list(self._keys) if key() is None]

    def _sweep(self) -> None:
        """A slot that a fault keeps from being erased is tried again next time."""
        for key in self._dropped():
            handle = self._keys.get(key, KeyHandle())
            if self._enter_driver("k1core_erase_key", handle) == Status.OK:
                self._keys.pop(key, None)

    def _sweep_unless_busy(self, _: object = None) -> None:
        """The garbage collector calls this from anywhere, so it must not wait for the lock. A
        thread that has the lock calls it again afterwards."""
        if self.inherited or self.closed or not self._dropped():
            return
        acquired: list[bool] = []
        try:
            # No interrupt can come between taking the lock and noting that, as C does both.
            acquired.extend(map(self._lock.acquire, [False]))
            if any(acquired) and not (self._in_driver or self.closed):
                self._sweep()
        finally:
            if acquired == [True]:
                self._lock.release()

    def erase(self, handle: KeyHandle) -> None:
        with contextlib.suppress(ClosedError):
            check(self.call("k1core_erase_key", handle))
            for key, listed in list(self._keys.items()):
                if listed is handle:
                    self._keys.pop(key, None)

    def close(self) -> None:
        if self.inherited:
            return
        with self._lock:
            if self.closed:
                return
            handles = list(self._keys.values())
            statuses = [self._enter_driver("k1core_erase_key", key) for key in handles]
            self.closed = True
            self.transport.close()
        for status in statuses:
            check(status, " while erasing a key")


def least_busy(connections: Sequence[Connection]) -> Connection:
    """Of those with the fewest callers, the one that has rested longest. Other processes are not
    counted, but since each takes the cores in turn, they too end up on different ones."""
    return min(connections, key=lambda x: (len(x.callers), x.last_call))
