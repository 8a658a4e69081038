"""Guess the invariant with which the real microcode leaves no taint. The solver checks the guess.

Most of a command, its body, may taint everything, and needs only to say where the fetcher can be.
Its tail, from a little before it begins to wipe, gets one row of facts for each cycle.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from bluespec.microcode import isa
from bluespec.microcode.isa import LATENCY, MULTIPLIER_OPCODES, Instruction, Opcode
from formal.isolation.taint import TAINTS

# None stands for "not known".
type Facts = dict[str, int | None]

HALTED, ISSUING, PAUSING = range(3)
HASH_IDLE, HASH_PRIME = range(2)
ADDER_OPCODES = {op for op, cycles in LATENCY.items() if cycles == LATENCY[Opcode.FP_ADD]}
DIRECT_OPCODES = {op for op, cycles in LATENCY.items() if cycles == 1}
UNITS = {"multiplier": MULTIPLIER_OPCODES, "adder": ADDER_OPCODES}
UNIT_DEPTHS = {"multiplier": LATENCY[Opcode.FP_MUL] - 1, "adder": LATENCY[Opcode.FP_ADD] - 1}
# After so many cycles, all that is in the pipelines was issued during them.
LEAD_IN = max(LATENCY.values()) + 3
EVERY_REGISTER = 2**isa.WRITABLE_REGISTERS - 1


@dataclass(frozen=True)
class Cycle:
    """The fetcher in one cycle. `site` is the word of the entry that it is at, or was called by."""

    site: int
    address: int
    word: int
    paused: int
    reruns: int | None = None  # in a routine

    @property
    def instruction(self) -> Instruction:
        return Instruction() if self.paused else Instruction.decode(self.word)


@dataclass(frozen=True)
class Call:
    """A word of an entry, and the part of its routine that belongs to the body."""

    site: int
    word: int
    first: int
    last: int
    until: Cycle | None


@dataclass
class Row:
    facts: Facts
    taints: set[str]
    ram: int  # one bit for each tainted register
    is_final: bool = False


@dataclass
class Certificate:
    """Row 0 stands for every body. A tail begins with its entry, or when the fetcher gets there."""

    rows: list[Row] = field(default_factory=lambda: [Row({}, set(TAINTS), EVERY_REGISTER)])
    calls: list[Call] = field(default_factory=list)
    at_entry: dict[int, int] = field(default_factory=dict)
    at_cycle: dict[Cycle, int] = field(default_factory=dict)

    @property
    def fact_names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.facts))

    def columns(self) -> dict[str, list[int]]:
        """Each bit of each column, as a number with a bit for each row. Yosys is quickest so."""
        table = {
            "is_final": [int(row.is_final) for row in self.rows],
            "may_taint_ram": [row.ram for row in self.rows],
            "may_taint": [_number(x in row.taints for x in TAINTS) for row in self.rows],
        }
        for name in self.fact_names:
            table[f"knows_{name}"] = [row.facts.get(name) is not None for row in self.rows]
            table[f"known_{name}"] = [row.facts.get(name) or 0 for row in self.rows]
        return {
            name: [_number(x >> i & 1 for x in values) for i in range(max(1, *values).bit_length())]
            for name, values in table.items()
        }


def _number(bits: Iterable[int]) -> int:
    return sum(bit << place for place, bit in enumerate(bits))


def routine_of(rom: list[int], call: Instruction) -> range:
    first = call.a << isa.FIELD_BITS["b"] | call.b
    return range(first, next(x for x in count(first) if Instruction.decode(rom[x]).last) + 1)


def _cycles(rom: list[int], entry: int) -> Iterator[Cycle]:
    def stay(site: int, address: int, reruns: int | None = None) -> Iterator[Cycle]:
        for paused in range(Instruction.decode(rom[address]).pause + 1):
            yield Cycle(site, address, rom[address], paused, reruns)

    for site in count(entry * isa.ENTRY_WORDS):
        yield from stay(site, site)
        outer = Instruction.decode(rom[site])
        if outer.opcode == Opcode.HALT:
            return
        if outer.opcode == Opcode.CALL:
            for reruns in range(outer.destination, -1, -1):
                for address in routine_of(rom, outer):
                    yield from stay(site, address, reruns)


def _tail_start(cycles: list[Cycle]) -> int:
    """Before the last write to each register, and before the hash unit is last set."""
    latest: dict[int | None, int] = {}
    for time, cycle in enumerate(cycles):
        instruction = cycle.instruction
        if instruction.opcode in LATENCY:
            latest[instruction.destination] = time
        elif instruction.opcode == Opcode.HASH_SET:
            latest[None] = time
    start = max(min(latest.values()) - LEAD_IN, 0)
    return start - cycles[start].paused


def _fetch_facts(rom: list[int], cycle: Cycle) -> Facts:
    facts: Facts = {"phase": ISSUING, "address": cycle.address, "word": cycle.word, "halted": 0}
    if cycle.paused:
        left = Instruction.decode(cycle.word).pause + 1 - cycle.paused
        facts |= {"phase": PAUSING, "pause_left": left}
    if cycle.reruns is not None:
        facts |= {"called": 1, "return_to": cycle.site + 1, "reruns": cycle.reruns}
    if cycle.reruns:
        facts["routine"] = routine_of(rom, Instruction.decode(rom[cycle.site])).start
    return facts


def _is(value: int | None, *choices: int) -> bool | None:
    return None if value is None else value in choices


def _write(facts: Facts, taints: set[str]) -> tuple[bool | None, int | None, bool]:
    """Whether a register is written in this cycle, which, and whether the value may be tainted."""
    for unit, result in (("multiplier", "product"), ("adder", "sum")):
        done = facts.get(f"{unit}_started_{UNIT_DEPTHS[unit] - 1}")
        if done is None:
            return None, None, True
        if done:
            return True, facts.get(f"{unit}_tag_{UNIT_DEPTHS[unit] - 1}"), result in taints
    opcode = facts.get("executing")
    tainted = True
    if opcode in (Opcode.XOR, Opcode.AND):
        tainted = "a" in taints or "b" in taints
    elif opcode == Opcode.HASH_GET:
        tainted = "hash" in taints
    return _is(opcode, *DIRECT_OPCODES), facts.get("executing_destination"), tainted


def _step(row: Row, issued: Instruction | None, sources: list[int]) -> Row:
    """The next row, less the fetcher's facts. This follows templates/monitor.sv.j2."""
    facts, known = row.facts, row.facts.get
    opcode, hash_phase = known("executing"), known("hash_phase")
    writes, destination, value = _write(facts, row.taints)
    pending = known("pending_destination")

    now = dict.fromkeys(row.taints, True) | {"value": value}
    now["sign"] = "digit" in now and opcode in (None, Opcode.FP_ADD_SIGNED)
    now["fed"] = "working" in now and hash_phase is None
    for port in "ab":
        source = known(f"reading_{port}")
        now[f"read_{port}"] = now[f"next_{port}"] = source is None or bool(row.ram >> source & 1)
        if source is not None and source < isa.WRITABLE_REGISTERS:
            if writes is None or known("pending") is None:
                now[f"next_{port}"] = True
            elif writes and source == destination:
                now[f"next_{port}"] = value
            elif source == pending:
                now[f"next_{port}"] = "newest" in now

    conditions = {
        "": False,
        "multiplies": _is(opcode, *MULTIPLIER_OPCODES),
        "restarts_total": _is(known("multiplier_started_2"), 1),
        "restarts_lower": _is(known("multiplier_started_3"), 1),
        "adds": _is(opcode, *ADDER_OPCODES),
        "inverts": _is(opcode, Opcode.FP_INVERT, Opcode.FN_INVERT),
        "sets_cursor": _is(opcode, Opcode.CURSOR),
        "takes_digit": _is(opcode, Opcode.WINDOW, Opcode.COMB),
        "reads_table": _is(opcode, Opcode.TABLE),
        "sets_hash": _is(opcode, Opcode.HASH_SET),
        "takes_block": _is(opcode, Opcode.HASH_BLOCK),
        "primes": _is(hash_phase, HASH_PRIME) and opcode != Opcode.HASH_BLOCK,
        "writes": writes,
    }
    taints = set()
    for name, taint in TAINTS.items():
        holds = conditions[taint.when]
        inflow = taint.then.split() * (holds is not False) + taint.sources.split() * (not holds)
        if any(map(now.get, inflow)):
            taints.add(name)

    ram = row.ram
    if pending is not None:
        ram = ram & ~(1 << pending) | ("newest" in now) << pending
    elif known("pending") != 0:
        ram = EVERY_REGISTER

    after: Facts = {
        "executing": known("reading"),
        "executing_destination": known("reading_destination"),
        "pending": writes,
        "pending_destination": destination if writes else None,
    }
    if issued:
        after["reading"] = issued.opcode
        if issued.opcode in LATENCY:
            after["reading_destination"] = issued.destination
        if issued.opcode not in (Opcode.NOP, Opcode.GATHER):
            after |= {
                f"reading_{x}": getattr(issued, x) for x in "ab" if getattr(issued, x) in sources
            }
    for unit, opcodes in UNITS.items():
        after[f"{unit}_started_0"] = starts = _is(opcode, *opcodes)
        after[f"{unit}_tag_0"] = known("executing_destination") if starts else None
        for i in range(1, UNIT_DEPTHS[unit]):
            after |= {f"{unit}_{x}_{i}": known(f"{unit}_{x}_{i - 1}") for x in ("started", "tag")}
    if opcode == Opcode.HASH_BLOCK:
        after["hash_phase"] = HASH_PRIME
    elif opcode == Opcode.HASH_SET or (opcode is not None and hash_phase == HASH_IDLE):
        after["hash_phase"] = HASH_IDLE
    return Row(after, taints, ram)


def _tail(rom: list[int], cycles: list[Cycle], row: Row, sources: list[int]) -> Iterator[Row]:
    for cycle in cycles:
        row.facts |= _fetch_facts(rom, cycle) | {"halting": 0}
        yield row
        row = _step(row, cycle.instruction, sources)
    # The ROM goes on showing the HALT, whose sources go on being read.
    halt, halted = cycles[-1], False
    while not row.is_final:
        row.facts |= _fetch_facts(rom, halt) | {"phase": HALTED, "halted": halted}
        row.facts |= {"reading_a": halt.instruction.a, "reading_b": halt.instruction.b}
        after = _step(row, Instruction(), sources)
        settled = all(row.facts.get(name) == value for name, value in after.facts.items())
        is_final = halted and settled and (after.taints, after.ram) == (row.taints, row.ram)
        yield replace(row, is_final=is_final)
        halted |= row.facts["executing"] == Opcode.HALT
        row = replace(after, is_final=is_final)


def certificate(
    rom: list[int], entries: list[int], from_rest: int, sources: list[int]
) -> Certificate:
    """Entry 0 may start at any time. The entry `from_rest` wipes only what it uses itself."""
    result = Certificate()
    for entry in entries:
        cycles = list(_cycles(rom, entry))
        first = Row({}, set(TAINTS), EVERY_REGISTER)
        start = 0 if entry in (0, from_rest) else _tail_start(cycles)
        if entry == from_rest:
            idle = {f"{unit}_started_{i}": 0 for unit in UNITS for i in range(UNIT_DEPTHS[unit])}
            first = Row({**idle, "pending": 0}, {"a", "b", "ram_a", "ram_b"}, 0)
        if start == 0:
            first.facts |= {"reading": Opcode.NOP, "executing": Opcode.NOP}
            result.at_entry[entry] = len(result.rows)
        else:
            result.at_cycle[cycles[start]] = len(result.rows)
        result.rows += _tail(rom, cycles[start:], first, sources)
        for site in dict.fromkeys(cycle.site for cycle in cycles[:start]):
            routine = routine_of(rom, Instruction.decode(rom[site]))
            until = cycles[start] if cycles[start].site == site else None
            result.calls.append(Call(site, rom[site], routine[0], routine[-1], until))
    return result
