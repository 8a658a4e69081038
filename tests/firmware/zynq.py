"""A Zynq for the firmware: Unicorn's Cortex-A9, with the board design's RTL on GP0 and GP1.

The peripherals and the system registers are models, written from the same sources as the firmware.
"""

import hashlib
import random
import subprocess
from dataclasses import dataclass

import unicorn
from unicorn import arm_const as arm

from board.firmware import GP_PORTS, build
from tests.firmware import flash
from tests.firmware.xadc import Timer, Xadc

MEMORY_BYTES = 0x10000
UARTS, SYSTEM, PRIVATE = 0xE000_0000, 0xF800_0000, 0xF8F0_0000
LOCK, UNLOCK, CLOCK_GATE, RESETS, LEVEL_SHIFTERS, DEVCFG_STATUS = 4, 8, 0x178, 0x240, 0x900, 0x700C
# What a loader leaves after it has configured the fabric.
CONFIGURED = {CLOCK_GATE: 0, RESETS: 0, LEVEL_SHIFTERS: 0xF, DEVCFG_STATUS: 0x5002_0004}

# Coprocessor, 64 bits wide, secure, CRn, CRm, opc1, opc2.
SCTLR, VBAR = (15, 0, 0, 1, 0, 0, 0), (15, 0, 0, 12, 0, 0, 0)
HIGH_VECTORS, THUMB_EXCEPTIONS = 1 << 13, 1 << 30
# From the ARMv7-A manual, B1.8: the vector's offset, the mode, and how far lr is past the address.
EXCEPTIONS = {
    "undefined instruction": (0x04, 0x1B, 4),
    "supervisor call": (0x08, 0x13, 4),
    "prefetch abort": (0x0C, 0x17, 4),
    "data abort": (0x10, 0x17, 8),
    "interrupt": (0x18, 0x12, 4),
    "fast interrupt": (0x1C, 0x11, 4),
}
REGISTERS = [getattr(arm, f"UC_ARM_REG_R{number}") for number in range(13)]

THUMB_STATE, IT_STATE = 1 << 5, 0x0600_FC00

MARK, SEED = b"K1SD", hashlib.sha256(b"a seed for the tests").digest()

INSTRUCTION_LIMIT = 5_000_000
# The fabric runs ahead while the processor polls, which spares most of the polls.
CYCLES_PER_POLL = 512


class Firmware:
    """The raw image is what runs. The ELF file gives only its symbols."""

    def __init__(self, folder, settings, **options):
        self.settings = settings
        self.elf, path = build(folder, settings, **options)
        self.image = path.read_bytes()
        rows = subprocess.check_output(["llvm-nm", self.elf], text=True).splitlines()
        self.symbols = {name: int(value, 16) for value, _, name in map(str.split, rows)}


@dataclass(frozen=True)
class Access:
    writes: bool
    address: int
    size: int
    value: int


class Uart:
    CONTROL, STATUS, FIFO = 0x00, 0x2C, 0x30

    def __init__(self):
        self.control = 0x128  # As after reset: disabled.
        self.full = False
        self.sent = bytearray()

    def read(self, offset):
        if offset == self.CONTROL:
            return self.control
        assert offset == self.STATUS
        # Each character fills the FIFO for one poll.
        full, self.full = self.full, False
        return 0x10 if full else 0

    def write(self, offset, value):
        if offset == self.CONTROL:
            self.control = value
            return
        assert offset == self.FIFO
        if self.control & 0x30 == 0x10 and not self.full:
            self.sent.append(value)
        self.full = True


class Zynq:
    """Fails the test on an unaligned or stray access, or one that would hang a real processor."""

    def __init__(self, firmware, board, system=None):
        self.firmware, self.board, self.symbols = firmware, board, firmware.symbols
        self.system = CONFIGURED | (system or {})
        self.locked = True
        self.resets = 0
        self.uarts = [Uart(), Uart()]
        self.timer = Timer()
        self.xadc = Xadc(self.timer)
        self.flash = flash.Flash(dict(enumerate(MARK + SEED, firmware.settings.seed_address)))
        self.bus = []
        # Given an address and the value that the RTL gave, what the processor gets.
        self.tamper = lambda address, value: value
        self.lowest_stack_pointer = self.symbols["stack_top"]

        self.cpu = cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
        cpu.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_A9)
        self.base = firmware.settings.load_address
        cpu.mem_map(self.base, MEMORY_BYTES)
        cpu.mem_write(self.base, random.Random(0).randbytes(MEMORY_BYTES))
        cpu.mem_write(self.base, firmware.image)
        self._map(GP_PORTS.start, len(GP_PORTS), self._read_fabric, self._write_fabric)
        self._map(UARTS, 0x2000, self._read_uart, self._write_uart)
        self._map(flash.BASE, 0x1000, self.flash.read, self.flash.write)
        self._map(SYSTEM, 0x8000, self._read_system, self._write_system)
        self._map(PRIVATE, 0x1000, self.timer.read, self.timer.write)
        cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self._check_access)
        # The least convenient state that a loader could leave.
        control = cpu.reg_read(arm.UC_ARM_REG_CP_REG, SCTLR) | HIGH_VECTORS | THUMB_EXCEPTIONS
        cpu.reg_write(arm.UC_ARM_REG_CP_REG, (*SCTLR, control))
        self.pc = self.base

    def run(self, until="halt", when=lambda: True):
        """Stops at a symbol, the first time that `when` holds there. Gives r0."""
        address = self.symbols[until]

        def stop(cpu, *_):
            if when():
                cpu.emu_stop()

        hook = self.cpu.hook_add(unicorn.UC_HOOK_CODE, stop, begin=address, end=address)
        # Code that is already translated would miss the new hook.
        self.cpu.ctl_flush_tb()
        in_thumb = bool(self.cpu.reg_read(arm.UC_ARM_REG_CPSR) & THUMB_STATE)
        self.cpu.emu_start(self.pc | in_thumb, 0, count=INSTRUCTION_LIMIT)
        self.cpu.hook_del(hook)
        self.pc = self.cpu.reg_read(arm.UC_ARM_REG_PC)
        assert self.pc == address, f"{until} was not reached: {self.lines}"
        return self.cpu.reg_read(arm.UC_ARM_REG_R0)

    def take_exception(self, name):
        """Unicorn does not enter exceptions, so this does what the processor would."""
        offset, mode, distance = EXCEPTIONS[name]
        assert not self.cpu.reg_read(arm.UC_ARM_REG_CP_REG, SCTLR) & (
            HIGH_VECTORS | THUMB_EXCEPTIONS
        )
        self.cpu.reg_write(arm.UC_ARM_REG_CPSR, 0x1C0 | mode)
        self.cpu.reg_write(arm.UC_ARM_REG_LR, self.pc + distance)
        self.pc = self.cpu.reg_read(arm.UC_ARM_REG_CP_REG, VBAR) + offset

    @property
    def lines(self):
        return self.uarts[self.firmware.settings.uart].sent.decode().split("\r\n")[:-1]

    @property
    def memory(self):
        return bytes(self.cpu.mem_read(self.base, MEMORY_BYTES))

    @property
    def registers(self):
        return [self.cpu.reg_read(register) for register in REGISTERS]

    def _map(self, start, length, read, write):
        def on_read(_cpu, offset, size, _data):
            return read(offset, size)

        def on_write(_cpu, offset, size, value, _data):
            write(offset, size, value)

        self.cpu.mmio_map(start, length, on_read, None, on_write, None)

    def _check_access(self, cpu, kind, address, size, _value, _data):
        # For this hook Unicorn stores the state of an IT block, and would go on in it afterwards.
        if (status := cpu.reg_read(arm.UC_ARM_REG_CPSR)) & IT_STATE:
            cpu.reg_write(arm.UC_ARM_REG_CPSR, status & ~IT_STATE)
        assert address % size == 0, f"unaligned access to {address:#x}"
        if not self.base <= address < self.base + MEMORY_BYTES:
            assert size == 4, f"narrow access to the register at {address:#x}"
        elif kind == unicorn.UC_MEM_WRITE:
            # A push stores before it lowers the stack pointer.
            pointer = cpu.reg_read(arm.UC_ARM_REG_SP)
            lowest = address if pointer - 64 <= address < pointer else pointer
            self.lowest_stack_pointer = min(self.lowest_stack_pointer, lowest)
            assert lowest >= self.symbols["stack_bottom"], "stack overflow"
            assert self.symbols["data_start"] <= address < self.symbols["stack_top"], hex(address)

    def _check_fabric_answers(self):
        assert self.system == CONFIGURED, "this access would hang the processor"

    def _read_fabric(self, offset, size):
        self._check_fabric_answers()
        address = GP_PORTS.start + offset
        if self.bus and self.bus[-1].address == address:
            self.board.wait(CYCLES_PER_POLL)
        value = self.tamper(address, self.board.read(address, size))
        self.bus.append(Access(False, address, size, value))
        return value

    def _write_fabric(self, offset, size, value):
        self._check_fabric_answers()
        self.bus.append(Access(True, GP_PORTS.start + offset, size, value))
        self.board.write(GP_PORTS.start + offset, value, size)

    def _read_uart(self, offset, _size):
        return self.uarts[offset >> 12].read(offset & 0xFFF)

    def _write_uart(self, offset, _size, value):
        self.uarts[offset >> 12].write(offset & 0xFFF, value)

    def _read_system(self, offset, _size):
        return self.xadc.read(offset) if offset in Xadc.PORT else self.system[offset]

    def _write_system(self, offset, _size, value):
        if offset in Xadc.PORT:
            self.xadc.write(offset, value)
            return
        if (offset, value) in [(LOCK, 0x767B), (UNLOCK, 0xDF0D)]:
            self.locked = offset == LOCK
            return
        assert offset == RESETS and not self.locked
        if self.system[RESETS] & ~value & 1:
            self.board.reset()
            self.resets += 1
        self.system[RESETS] = value
