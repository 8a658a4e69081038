"""A guess at the state of the netlist, as a function of the state of the RTL.

Nothing here is trusted: obligations.py asks the solver whether a clock edge preserves the guess.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from typing import NamedTuple

from board.netlist.aig import FALSE, TRUE, Aig, Word
from board.netlist.circuit import Circuit, Column, Cycle, Net
from board.netlist.solver import Solver

# For each state machine that synthesis recoded: its codes, and what each became. High bit first.
type Recodings = Mapping[str, Mapping[str, str]]

_SECONDS_FOR_MERGING = 60


class Counterpart(NamedTuple):
    """A function of the RTL's state, before and after the clock edge."""

    now: int
    next: int


class UnmatchedError(Exception):
    """Some state of the netlist has no counterpart."""


def read_recodings(log: str) -> Recodings:
    tables = re.findall(r"Recoding FSM `\$fsm\$\\(\S+)\$\d+'.*\n((?:  .*\n)+)", log)
    return {name: dict(re.findall(r"(\S+) -> (\S+)", table)) for name, table in tables}


def wrong_contents(rtl: Column, netlist: Column) -> int:
    """How many of the bits that the RTL defines are otherwise in the netlist."""
    if netlist.contents.startswith(rtl.contents):
        return 0
    pairs = zip(rtl.contents, netlist.contents.ljust(len(rtl.contents), "x"), strict=False)
    return sum(wanted not in ("x", found) for wanted, found in pairs)


class RtlState:
    """Any state of the RTL that meets the invariants on which synthesis relies.

    Some registers equal a constant or another register, and recoded ones hold one of their codes.
    """

    def __init__(
        self, rtl: Circuit, netlist: Circuit, recodings: Recodings, solver: Solver
    ) -> None:
        self.rtl, self.aig, self.recodings, self._solver = rtl, solver.aig, recodings, solver
        self.inputs: dict[tuple[str, int], int] = {}
        self.copies: dict[Net, Net] = {}
        self._literals = {0: FALSE, 1: TRUE}
        self._literals |= {net: self.aig.variable() for net in [*rtl.registers, *rtl.columns]}
        for name, codes in recodings.items():
            self._restrict(rtl.wires[name], list(codes))
        self._coded = {net for name in recodings for net in rtl.wires[name]}

        # The first register of the RTL to have each constant or register of the netlist by name.
        owners = {0: 0, 1: 1}
        for ours, theirs in self._namesakes(netlist):
            if (owner := owners.setdefault(theirs, ours)) != ours:
                self.copies[ours] = owner
        self._merge_unnamed(self._coded | set(owners.values()))

    def named(self, netlist: Circuit) -> dict[Net, Counterpart]:
        """The registers of `netlist` whose names give their counterparts away."""
        named = {theirs: self.counterpart(ours) for ours, theirs in self._namesakes(netlist)}
        for name, codes in self.recodings.items():
            words = [list(map(value, self.rtl.wires[name])) for value in (self.literal, self.next)]
            for index, theirs in enumerate(map(netlist.source, netlist.wires.get(name, []))):
                hot = [old for old, new in codes.items() if new[~index] == "1"]
                named[theirs] = Counterpart(*(self.is_among(word, hot) for word in words))
        return {net: counterpart for net, counterpart in named.items() if net in netlist.registers}

    def counterpart(self, net: Net) -> Counterpart:
        return Counterpart(self.literal(net), self.next(net))

    def literal(self, net: Net) -> int:
        while net in self.copies:
            net = self.copies[net]
        return self._literals[net]

    def next(self, net: Net) -> int:
        """Of a register or a constant."""
        return self.cycle[self.rtl.registers[net].next if net > 1 else net]

    def is_among(self, word: Word, codes: list[str]) -> int:
        def equals(code: str) -> int:
            bits = (bit ^ (digit == "0") for bit, digit in zip(word, code[::-1], strict=True))
            return reduce(self.aig.both, bits)

        return reduce(self.aig.either, map(equals, codes), FALSE)

    def _namesakes(self, netlist: Circuit) -> Iterator[tuple[Net, Net]]:
        """Registers of the RTL, each with the register or constant that has its name."""
        seen = set(self._coded)
        for name in sorted(self.rtl.wires.keys() & netlist.wires.keys()):
            sources = map(netlist.source, netlist.wires[name])
            for ours, theirs in zip(self.rtl.wires[name], sources, strict=False):
                held = theirs in (0, 1) or theirs in netlist.registers
                if held and ours in self.rtl.registers and ours not in seen:
                    seen.add(ours)
                    yield ours, theirs

    def _restrict(self, nets: list[Net], codes: list[str]) -> None:
        """Every code stays possible, and any other value becomes the first code."""
        legal = self.is_among([self._literals[net] for net in nets], codes)
        for net, digit in zip(nets, codes[0][::-1], strict=True):
            self._literals[net] = self.aig.choose(legal, self._literals[net], int(digit))

    def _rule(self, net: Net) -> tuple[int, int]:
        """When a register is loaded, and with what."""
        match self.rtl.gates.get(self.rtl.registers[net].next) if net > 1 else None:
            case ("$_MUX_", [enable, data, otherwise]) if otherwise == net:
                return self.cycle[enable], self.cycle[data]
        return TRUE, self.next(net)

    def _merge_unnamed(self, kept: set[Net]) -> None:
        """A register without a name in the netlist copies any other that is loaded alike.

        One that is only ever loaded with a constant copies that constant.
        """
        while True:
            self.cycle = Cycle(self.rtl, self.aig, self.inputs, self.literal)
            unnamed = sorted(self.rtl.registers.keys() - kept - self.copies.keys())
            first: dict[tuple[int, int], Net] = {}
            # A register, the one that it seems to copy, and the literal that would refute this.
            guesses = []
            for net in [*sorted(kept), *unnamed]:
                enable, data = self._rule(net)
                signature = self.aig.signature(data)
                constant = signature in map(self.aig.signature, (FALSE, TRUE))
                original = first.setdefault((TRUE if constant else enable, signature), net)
                if original != net and net not in kept and self.rtl.registers[net].initial == "x":
                    guesses.append((net, original, self.aig.differ(data, self._rule(original)[1])))
            self._solver.decide([[violation] for *_, violation in guesses], _SECONDS_FOR_MERGING)
            merged = {net: to for net, to, bit in guesses if not self._solver.undecided([bit])}
            if not merged:
                return
            self.copies |= merged


class _Candidates:
    def __init__(self, aig: Aig, counterparts: Iterable[Counterpart]) -> None:
        self._aig, self._all = aig, list(counterparts)
        self._by_next = {counterpart.next: counterpart for counterpart in self._all}
        self._by_signature: dict[int, dict[int, list[Counterpart]]] = {}

    def find(self, low: int, high: int) -> Counterpart | None:
        """One that behaves like a register whose next value is `low` if it is 0, else `high`."""
        if low == high and low in self._by_next:
            return self._by_next[low]
        signature = self._aig.signature
        if_low, if_high = signature(low), signature(high)
        loaded = ~(if_low ^ if_high)
        if loaded not in self._by_signature:
            self._by_signature[loaded] = defaultdict(list)
            for candidate in self._all:
                self._by_signature[loaded][signature(candidate.next) & loaded].append(candidate)
        for candidate in self._by_signature[loaded][if_low & loaded]:
            now = signature(candidate.now)
            if signature(candidate.next) == now & if_high | ~now & if_low:
                return candidate
        return None


class Correspondence:
    """Matches the state of the netlist as `cycle` comes upon it, so unused state is left out."""

    def __init__(self, state: RtlState, netlist: Circuit) -> None:
        self.state, self.netlist, self.aig = state, netlist, state.aig
        self.cycle = Cycle(netlist, state.aig, state.inputs, self._match)
        self.registers: dict[Net, Counterpart] = {}
        # The RTL's column for each of the netlist's.
        self.columns: dict[Net, Net] = {}
        self.unmatched: set[Net] = set()
        # Constants come last: a register that only seems constant is free in the RTL's state.
        nets = [*(net for net in state.rtl.registers if net not in state.copies), 0, 1]
        self._held = _Candidates(self.aig, map(state.counterpart, nets))
        self._named = state.named(netlist)
        self._columns_by_name = {
            theirs: ours
            for name in sorted(state.rtl.wires.keys() & netlist.wires.keys())
            for ours, theirs in zip(
                map(state.rtl.source, state.rtl.wires[name]), netlist.wires[name], strict=False
            )
            if ours in state.rtl.columns
        }
        # A DSP's input register often repeats a flip-flop that has kept its name.
        self._named_by_input = {
            netlist.source(netlist.registers[net].next): counterpart
            for net, counterpart in self._named.items()
        }

    @cached_property
    def _derived(self) -> _Candidates:
        """Any named wire: synthesis moves a register from the address of a table to its output."""
        state, rtl = self.state, self.state.rtl

        def next_state(net: Net) -> int:
            return state.next(net) if net in rtl.registers else self.aig.variable()

        after = Cycle(rtl, self.aig, {}, next_state)
        nets = sorted({net for wire in rtl.wires.values() for net in wire})
        return _Candidates(self.aig, (Counterpart(state.cycle[net], after[net]) for net in nets))

    def _match(self, net: Net) -> int:
        if net in self.unmatched:
            raise UnmatchedError
        # Entered at once, so that a loop of unnamed registers ends the search.
        self.unmatched.add(net)
        if net in self.netlist.columns:
            self.columns[net] = self._match_column(net)
            literal = self.state.literal(self.columns[net])
        else:
            self.registers[net] = self._named.get(net) or self._match_register(net)
            literal = self.registers[net].now
        self.unmatched.remove(net)
        return literal

    def _match_register(self, net: Net) -> Counterpart:
        if twin := self._named_by_input.get(self.netlist.source(self.netlist.registers[net].next)):
            return twin
        try:
            low, high = (self.cycle.supposing(net, value) for value in (FALSE, TRUE))
        except UnmatchedError:  # A loop of unnamed registers, such as those that choose a bank.
            low = high = self._named_input(net)
        if low == FALSE:
            return self.state.counterpart(0)
        if found := self._held.find(low, high) or self._derived.find(low, high):
            return found
        raise UnmatchedError

    def _named_input(self, net: Net) -> int:
        """The RTL's value for the wire that a register of the netlist is loaded from."""
        netlist, rtl = self.netlist, self.state.rtl
        loaded_from = netlist.source(netlist.registers[net].next)
        for name in sorted(rtl.wires.keys() & netlist.wires.keys()):
            for ours, theirs in zip(rtl.wires[name], netlist.wires[name], strict=False):
                if netlist.source(theirs) == loaded_from:
                    return self.state.cycle[ours]
        raise UnmatchedError

    def _match_column(self, output: Net) -> Net:
        """By name or else the nearest, so that a wrong bit is a difference and not a lost match."""
        if output in self._columns_by_name:
            return self._columns_by_name[output]
        theirs = self.netlist.columns[output]

        def written(cycle: Cycle, column: Column) -> int:
            bit = self.aig.both(cycle[column.write_enable], cycle[column.write_data])
            return self.aig.signature(bit)

        columns = {net: c for net, c in self.state.rtl.columns.items() if c.name == theirs.name}
        data = written(self.cycle, theirs)
        alike = [net for net in columns if written(self.state.cycle, columns[net]) == data]
        exact = [net for net in alike if theirs.contents.startswith(columns[net].contents)]
        if not columns:
            raise UnmatchedError
        return min(exact or alike or columns, key=lambda net: wrong_contents(columns[net], theirs))
