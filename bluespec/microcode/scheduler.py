"""Turn a block into instructions: list scheduling by critical path, then register allocation."""

import heapq
from collections.abc import Callable, Iterable
from graphlib import TopologicalSorter

from bluespec.microcode.block import Block, Number, Operand
from bluespec.microcode.isa import (
    LATENCY,
    MULTIPLIER_INTERVAL,
    MULTIPLIER_OPCODES,
    Instruction,
    Opcode,
)

# For each instruction: those that it must follow, and by how many cycles.
type Constraints = dict[Number, list[tuple[Number, int]]]


def _latency(instruction: Number) -> int:
    """Zero for an instruction that writes no register."""
    return LATENCY.get(instruction.opcode or Opcode.NOP, 0)


def _computed_operands(instruction: Number) -> list[Number]:
    return [x for x in instruction.operands if isinstance(x, Number) and x.opcode is not None]


def _constraints(block: Block) -> Constraints:
    """Those of the instructions that the block's effects need, in program order."""
    needed = set(block.effects)
    constraints: Constraints = {}
    for instruction in reversed(block.instructions):
        if instruction in needed:
            data = [(operand, _latency(operand)) for operand in _computed_operands(instruction)]
            constraints[instruction] = data + instruction.after
            needed.update(earlier for earlier, _ in constraints[instruction])
    constraints = dict(reversed(constraints.items()))

    # A variable is overwritten only after the last use of its entry value.
    for writer in block.effects:
        assert writer.variable not in block.gathered, "a block may not assign what it gathers"
        if writer.variable in block.entry_values:
            old = block.entry_values[writer.variable]
            readers = [x for x in constraints if old in x.operands and x is not writer]
            constraints[writer] += [(reader, 1) for reader in readers]
    return constraints


def _path_lengths(constraints: Constraints) -> dict[Number, int]:
    """The fewest cycles from each instruction's issue to the end of the block."""
    graph = {later: [x for x, _ in earlier] for later, earlier in constraints.items()}
    lengths = {instruction: _latency(instruction) for instruction in constraints}
    for later in reversed(list(TopologicalSorter(graph).static_order())):
        for earlier, delay in constraints[later]:
            lengths[earlier] = max(lengths[earlier], delay + lengths[later])
    return lengths


def _issue_cycles(constraints: Constraints) -> dict[Number, int]:
    """Each cycle, issue the most urgent instruction that has its operands, unit and write slot."""
    lengths = _path_lengths(constraints)
    position = {instruction: i for i, instruction in enumerate(constraints)}
    order = TopologicalSorter({x: [y for y, _ in earlier] for x, earlier in constraints.items()})
    order.prepare()

    issued: dict[Number, int] = {}
    earliest: dict[Number, int] = {}
    write_slots: set[int] = set()
    cycle = multiplier_free = 0
    while order.is_active():
        for ready in order.get_ready():
            earliest[ready] = max((issued[x] + wait for x, wait in constraints[ready]), default=0)
        candidates = [
            x
            for x, first in earliest.items()
            if first <= cycle
            and (x.opcode not in MULTIPLIER_OPCODES or multiplier_free <= cycle)
            and (not _latency(x) or cycle + _latency(x) not in write_slots)
        ]
        if candidates:
            chosen = max(candidates, key=lambda x: (lengths[x], -position[x]))
            issued[chosen] = cycle
            del earliest[chosen]
            order.done(chosen)
            write_slots.add(cycle + _latency(chosen))
            if chosen.opcode in MULTIPLIER_OPCODES:
                multiplier_free = cycle + MULTIPLIER_INTERVAL
        cycle += 1
    return issued


def _allocate(issued: dict[Number, int], scratch: Iterable[int]) -> dict[Number, int]:
    """Give each temporary a register, from its issue to its last use."""
    last_reader = {operand: x for x in issued for operand in _computed_operands(x)}
    free = sorted(scratch)
    registers: dict[Number, int] = {}
    for instruction in issued:
        for operand in dict.fromkeys(_computed_operands(instruction)):
            if last_reader[operand] is instruction and operand in registers:
                heapq.heappush(free, registers[operand])
        if _latency(instruction) and instruction.variable is None:
            if not free:
                raise ValueError("the block needs more scratch registers than there are")
            registers[instruction] = heapq.heappop(free)
    return registers


def schedule(
    block: Block, scratch: Iterable[int], constant_register: Callable[[int], int]
) -> list[Instruction]:
    """The block as a routine. When it ends, every write has landed and every unit is free."""
    issued = _issue_cycles(_constraints(block))
    temporaries = _allocate(issued, scratch)

    def register(operand: Operand) -> int:
        if isinstance(operand, int):
            return constant_register(operand)
        return operand.variable.register if operand.variable else temporaries.get(operand, 0)

    end = max(cycle + max(1, _latency(x)) for x, cycle in issued.items())
    following = [*list(issued.values())[1:], end]
    routine = []
    for (x, cycle), next_cycle in zip(issued.items(), following, strict=True):
        assert x.opcode is not None
        sources = [register(operand) for operand in x.operands]
        routine.append(
            Instruction(
                x.opcode,
                last=next_cycle == end,
                pause=next_cycle - cycle - 1,
                destination=register(x),
                a=sources[0] if sources else 0,
                b=sources[1] if len(sources) > 1 else x.immediate,
            )
        )
    return routine
