"""What keys of every kind share: write-only slots, which are freed when the keys are let go."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, Generic, NoReturn, Protocol, TypeVar

from ._abi import Key as KeyHandle
from ._abi import Status
from ._connection import Connection, least_busy
from ._curve_calls import Call


class _HasHandle(Protocol):
    handle: KeyHandle


_Copy = TypeVar("_Copy", bound=_HasHandle)
_Key = TypeVar("_Key", bound="Slot[Any]")


class Slot(Generic[_Copy]):
    """A key cannot be read back, so it is loaded at once into each core that could use it."""

    def __init__(
        self, core: object, connections: Sequence[Connection], new_copy: Callable[[], _Copy]
    ) -> None:
        self._core = core  # Keeps the core from being finalised.
        self._copies = {connection: new_copy() for connection in connections}
        for connection, copy in self._copies.items():
            connection.adopt(self, copy.handle)

    def _holders(self) -> list[Connection]:
        """Once the key is erased, the first core, which then says so."""
        loaded = [connection for connection, copy in self._copies.items() if copy.handle.loaded]
        return loaded or [next(iter(self._copies))]

    def _fill(self, call: Callable[[Connection, _Copy], Call]) -> int:
        """A core that has no free slot goes without, unless none has one."""
        verdict: int = Status.ERROR_NO_FREE_SLOT
        for connection, copy in self._copies.items():
            status = connection.call(*call(connection, copy))
            if status == Status.ERROR_SELF_TEST:
                connection.self_test()  # Repeats the verdict, with the name of the step.
            if status not in (Status.OK, Status.ERROR_NO_FREE_SLOT):
                return status
            verdict = Status.OK if status == Status.OK else verdict
        return verdict

    def _run(self, call: Callable[[_Copy], Call]) -> int:
        connection = least_busy(self._holders())
        return connection.call(*call(self._copies[connection]))

    def _erase_copies(self) -> None:
        with contextlib.ExitStack() as each:  # Each is tried, whatever became of the last.
            for connection, copy in self._copies.items():
                if copy.handle.loaded:
                    each.callback(connection.erase, copy.handle)

    def erase(self) -> None:
        """Zeroes the slot and frees it. May be repeated, also after the core has closed."""
        try:
            self._erase_copies()
        except KeyboardInterrupt:
            self._erase_copies()
            raise

    def __enter__(self: _Key) -> _Key:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self.erase()
        except KeyboardInterrupt:  # It came before `erase` had begun.
            self.erase()
            raise

    def __repr__(self) -> str:
        handle = self._copies[self._holders()[0]].handle
        state = f"in slot {handle.slot}" if handle.loaded else "erased"
        return f"<k1core.{type(self).__name__} {state}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a k1core.{type(self).__name__} cannot be copied or pickled")
