"""A transport that passes accesses on to the simulated core and spoils chosen ones."""

import ctypes

from tests.host.registers import Hook, R, Read, TransportStruct, Unlock, Write

POLL_LIMIT = 200


class FaultyTransport:
    """`on_read(offset, value)` and `on_write(offset, value)` give the value to pass on, or None
    for a bus error. `accesses` lists those made, with whether the lock was held."""

    def __init__(self, bus):
        self.bus = bus
        self.heal()
        self.accesses = []
        self.commands = []
        self.held = 0
        self.struct = TransportStruct(
            read=Read(self._read),
            write=Write(self._write),
            wait=Hook(lambda _: self.can_wait and bus.wait()),
            lock=Hook(self._lock),
            unlock=Unlock(self._unlock),
            poll_limit=POLL_LIMIT,
            uses_interrupt=True,
        )
        self.address = ctypes.addressof(self.struct)

    def heal(self):
        self.on_read = self.on_write = lambda offset, value: value
        self.can_wait = self.can_lock = True
        self.loses_commands = False

    def close(self):
        """The `bus` fixture closes the simulator."""

    def spoil_read(self, target, spoil):
        self.on_read = lambda offset, value: spoil(value) if offset == target else value

    def fail_access(self, number):
        """A bus error at that access, counted from now."""
        self.accesses.clear()
        self.on_read = self.on_write = lambda _, value: (
            None if len(self.accesses) == number + 1 else value
        )

    def force_outcome(self, outcome):
        def spoil(status):
            if not status & R.STATUS_DONE_MASK:
                return status
            return status & ~R.STATUS_OUTCOME_MASK | outcome << R.STATUS_OUTCOME_SHIFT

        self.spoil_read(R.REG_STATUS, spoil)

    def _read(self, _, offset, result):
        self.accesses.append(("read", offset, self.held))
        value = self.on_read(offset, self.bus.read(offset))
        result[0] = value or 0
        return value is not None

    def _write(self, _, offset, value):
        self.accesses.append(("write", offset, self.held))
        if self.loses_commands and offset == R.REG_COMMAND:
            return True
        value = self.on_write(offset, value)
        if value is not None:
            self.bus.write(offset, value)
            if offset == R.REG_COMMAND:
                self.commands.append(value & R.COMMAND_CODE_MASK)
        return value is not None

    def _lock(self, _):
        self.held += self.can_lock
        return self.can_lock

    def _unlock(self, _):
        self.held -= 1
