"""Turn a block into instructions: find each one a cycle, and then a register."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from graphlib import TopologicalSorter

from bluespec.microcode.block import Block, Number, Operand, Variable
from bluespec.microcode.isa import FIELD_BITS, LATENCY, MULTIPLIER_OPCODES, Instruction, Opcode
from bluespec.microcode.timetable import Job, timetable

LONGEST_PAUSE = 2 ** FIELD_BITS["pause"] - 1
# How many orders are tried for a routine that runs once, and for the body of a loop.
TRIES, TRIES_FOR_A_LOOP = 100, 6000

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


def _issue_cycles(block: Block, tries: int, *, loops: bool) -> tuple[dict[Number, int], int]:
    """In their order, and the routine's length."""
    constraints = _constraints(block)
    graph = {later: [x for x, _ in earlier] for later, earlier in constraints.items()}
    ordered = list(TopologicalSorter(graph).static_order())
    position = {x: i for i, x in enumerate(ordered)}

    def readers(variable: Variable | None) -> list[int]:
        old = block.entry_values.get(variable) if variable and loops else None
        return [position[x] for x in ordered if old in x.operands]

    jobs = [
        Job(
            _latency(x),
            x.opcode in MULTIPLIER_OPCODES,
            [(position[earlier], wait) for earlier, wait in constraints[x]],
            readers(x.variable),
        )
        for x in ordered
    ]
    length, cycles = timetable(jobs, tries)
    return dict(sorted(zip(ordered, cycles, strict=True), key=lambda row: row[1])), length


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


def overhang(routine: Sequence[Instruction]) -> int:
    """The cycles after its end until every write has landed."""
    left = 0
    for x in routine:
        left = max(left, LATENCY.get(x.opcode, 0)) - 1 - x.pause
    return max(left, 0)


def schedule(
    block: Block, scratch: Iterable[int], constant_register: Callable[[int], int], *, loops: bool
) -> list[Instruction]:
    """The block as a routine. When it ends, every write has landed, unless it `loops`."""
    issued, end = _issue_cycles(block, TRIES_FOR_A_LOOP if loops else TRIES, loops=loops)
    used = [*block.entry_values, *(x.variable for x in block.effects if x.variable)]
    temporaries = _allocate(issued, {*scratch} - block.reserved - {x.register for x in used})

    def register(operand: Operand) -> int:
        if isinstance(operand, int):
            return constant_register(operand)
        return operand.variable.register if operand.variable else temporaries.get(operand, 0)

    following = [*list(issued.values())[1:], end]
    routine = []
    for (x, cycle), next_cycle in zip(issued.items(), following, strict=True):
        assert x.opcode is not None
        sources = [register(operand) for operand in x.operands]
        long_waits, pause = divmod(next_cycle - cycle - 1, LONGEST_PAUSE + 1)
        routine.append(
            Instruction(
                x.opcode,
                last=next_cycle == end,
                pause=pause,
                destination=register(x),
                a=sources[0] if sources else 0,
                b=sources[1] if len(sources) > 1 else x.immediate,
            )
        )
        routine += [Instruction(pause=LONGEST_PAUSE)] * long_waits
    return routine
