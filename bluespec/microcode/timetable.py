"""Give each job a cycle, so that the last ends early.

A pass takes the jobs in some order and puts each in the first cycle that suits it. Passes alternate
between packing to the left and to the right, each in the order that the one before left, which
closes gaps. A seeded search then shakes a stretch of the order and packs it again.

The body of a loop need not wait for its last writes. They may land in the next run, until that
reads them.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from bluespec.microcode.isa import MULTIPLIER_INTERVAL

# In cycles: at most how far from a chosen one the search shakes jobs, and how far it moves them.
GREATEST_REACH, GREATEST_SHAKE = 60, 40
# That the search goes on from an order which takes a cycle longer, and so leaves a dead end.
CHANCE_OF_A_LONGER = 0.02

type Waits = Sequence[Sequence[tuple[int, int]]]


class Job(NamedTuple):
    latency: int  # zero if it writes no register
    multiplies: bool
    after: list[tuple[int, int]]  # earlier jobs of the list, and the cycles to wait for each
    next_readers: Sequence[int] = ()  # the jobs that read its result in a loop's next run


class Timetable(NamedTuple):
    length: int
    cycles: list[int]


def _pack(
    jobs: Sequence[Job], waits: Waits, keys: Sequence[float], least: list[int], direction: int
) -> list[int]:
    """Cycles count from the start, or with a direction of -1 back from the end, as `least` does."""
    cycles = [0] * len(jobs)
    issues: set[int] = set()
    writes: set[int] = set()
    multiplier_taken: set[int] = set()
    for i in sorted(range(len(jobs)), key=lambda i: direction * keys[i]):
        latency, multiplies, _, _ = jobs[i]
        cycle = least[i]
        for other, wait in waits[i]:
            cycle = max(cycle, cycles[other] + wait)
        while (
            (multiplies and cycle in multiplier_taken)
            or cycle in issues
            or (latency and cycle + direction * latency in writes)
        ):
            cycle += 1
        cycles[i] = cycle
        issues.add(cycle)
        if latency:
            writes.add(cycle + direction * latency)
        if multiplies:
            multiplier_taken.update(
                range(cycle + 1 - MULTIPLIER_INTERVAL, cycle + MULTIPLIER_INTERVAL)
            )
    return [direction * cycle for cycle in cycles]


def _reach(job: Job, cycles: list[int]) -> int:
    """The cycles from its issue that a routine must last."""
    return max(1, job.latency - min((cycles[i] for i in job.next_readers), default=0))


def _measured(jobs: Sequence[Job], cycles: list[int]) -> Timetable:
    """From cycle 0, with the least length after which the jobs can run again."""
    first = min(cycles)
    cycles = [cycle - first for cycle in cycles]
    timed = list(zip(jobs, cycles, strict=True))
    length = max(cycle + _reach(job, cycles) for job, cycle in timed)
    if products := [cycle for job, cycle in timed if job.multiplies]:
        length = max(length, max(products) - min(products) + MULTIPLIER_INTERVAL)
    writes = {cycle + job.latency for job, cycle in timed if job.latency}
    while any(cycle - length in writes for cycle in writes):
        length += 1
    return Timetable(length, cycles)


def timetable(jobs: Sequence[Job], tries: int) -> Timetable:
    """The result is packed to the right, so that no value waits in a register for long."""
    earlier = [job.after for job in jobs]
    later: list[list[tuple[int, int]]] = [[] for _ in jobs]
    for i, job in enumerate(jobs):
        for other, wait in job.after:
            later[other].append((i, wait))

    def packed(keys: list[float], last_run: Timetable) -> Timetable:
        ready = [0] * len(jobs)
        for i, job in enumerate(jobs):  # no job may come before one that it waits for
            keys[i] = max([keys[i], *(keys[other] + 0.01 for other, _ in job.after)])
            for reader in job.next_readers:
                landing = last_run.cycles[i] + job.latency - last_run.length
                ready[reader] = max(ready[reader], landing)
        left = _pack(jobs, earlier, keys, ready, +1)
        return _measured(jobs, _pack(jobs, later, left, [_reach(x, left) for x in jobs], -1))

    # The first order is by the latest cycle in which each job could start, were no unit shared.
    latest = [0] * len(jobs)
    for i in reversed(range(len(jobs))):
        latest[i] = min([-jobs[i].latency, *(latest[other] - wait for other, wait in later[i])])
    best = packed([*latest], Timetable(0, latest))

    random = Random(0).random  # the one method whose results Python promises to keep
    current = best
    for _ in range(tries):
        centre, reach = current.length * random(), GREATEST_REACH * random()
        shake = 2 * GREATEST_SHAKE * random() ** 2
        keys = [x + shake * (random() - 0.5) * (abs(x - centre) < reach) for x in current.cycles]
        tried = packed(keys, current)
        if random() < CHANCE_OF_A_LONGER ** max(tried.length - current.length, 0):
            current = tried
        best = min(best, current, key=lambda x: x.length)
    return best
