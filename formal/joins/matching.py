"""Whether a circuit in one harness, the giver, is also in another, the user.

The giver's inputs may stand for any nets of the user, each for one. Every cell and register must
have its like there, on the nets that correspond. Each run of the user is then a run of the giver,
so what was proved of the giver's bits holds of the user's.
"""

from collections.abc import Iterable

from formal.joins.netlist import Bit, Cell, Netlist

# A bit of the user's, so many cycles ago.
type Term = tuple[Bit, int]


class Premises:
    """What is known where an assumption applies: equalities, and how long the run has been."""

    def __init__(self, netlist: Netlist, enable: Bit = "1") -> None:
        known = list(netlist.conjuncts(enable))
        self._netlist, self._age = netlist, max(map(netlist.age, known), default=0)
        self._equal: dict[Term, Term] = {}
        for pair in (pair for bit in known for pair in netlist.equated(bit)):
            # A constant stands for its class, or else the right-hand side does.
            left, right = sorted(map(self.term, pair), key=lambda term: isinstance(term[0], str))
            if left != right and isinstance(left[0], int) and right[0] != "x":
                self._equal[left] = right

    def term(self, bit: Bit, ago: int = 0) -> Term:
        """One name for all that is known to equal it. A register is its input a cycle earlier."""
        while ago < self._age and (earlier := self._netlist.next_value(bit)) is not None:
            bit, ago = earlier, ago + 1
        term = bit, ago * isinstance(bit, int)
        while term in self._equal:
            term = self._equal[term]
        return term


class Match:
    """If the giver is the user itself, nothing stands for anything else: the two bits must come
    from the same nets, by the same logic and fixed memories."""

    def __init__(self, giver: Netlist, user: Netlist, premises: Premises | None = None) -> None:
        self._giver, self._user = giver, user
        self._premises = premises or Premises(user)
        # With premises, the match is of one cycle, and so may not pass through any state.
        self._is_timeless = premises is not None
        self._stands_for: dict[object, object] = {}
        self._paired: set[tuple[Cell, Cell, int]] = set()
        self._waiting: list[tuple[Cell, Cell, int]] = []

    def _binds(self, given: object, used: object) -> bool:
        return self._giver is not self._user and self._stands_for.setdefault(given, used) == used

    def _bit(self, given: Bit, used: Bit, ago: int) -> bool:
        term = self._premises.term(used, ago)
        if self._giver is self._user and self._premises.term(given, ago) == term:
            return term[0] != "x"
        if isinstance(given, str):
            return given == term[0]
        cell, place = self._giver.drivers.get(given, (None, 0))
        # In its first cycle, a register without an initial value is as free as an input.
        is_free = self._is_timeless and given not in self._giver.initial
        if cell is None or cell.kind == "$anyseq" or (cell.kind == "$dff" and is_free):
            return self._binds(given, term) and term[0] != "x"
        other, other_place = self._user.drivers.get(term[0], (None, 0))
        if other is None or place != other_place:
            return False
        if self._giver is self._user and term[1] != ago:
            return False
        return self._pair(cell, other, term[1])

    def _pair(self, cell: Cell, other: Cell, ago: int) -> bool:
        if (cell, other, ago) not in self._paired:
            self._paired.add((cell, other, ago))
            self._waiting.append((cell, other, ago))
        return cell.kind == other.kind

    def _state_agrees(self, cell: Cell, other: Cell, ago: int) -> bool:
        if cell.kind in ("$dff", "$anyconst", "$memwr_v2"):
            starts = zip(cell.output, other.output, strict=True)
            initial, others = self._giver.initial, self._user.initial
            alike = all(initial[x] == others.get(y) for x, y in starts if x in initial)
            return alike and not self._is_timeless and self._binds(cell, other)
        if cell.kind.startswith("$memrd"):
            stores, others_ = self._giver.stores[cell.memory], self._user.stores[other.memory]
            pairs = zip(stores, others_, strict=False)
            is_whole = len(stores) == len(others_) > 0
            return is_whole and all(self._pair(x, y, ago) for x, y in pairs)
        return True

    def _follow(self) -> bool:
        while self._waiting:
            cell, other, ago = self._waiting.pop()
            if cell.settings != other.settings or not self._state_agrees(cell, other, ago):
                return False
            for pin, bits in cell.inputs.items():
                pairs = zip(bits, other.inputs[pin], strict=True)
                if not all(self._bit(given, used, ago) for given, used in pairs):
                    return False
        return True

    def bits(self, pairs: Iterable[tuple[Bit, Bit]]) -> bool:
        """Once this is false, the match is of no further use."""
        return all(self._bit(given, used, 0) for given, used in pairs) and self._follow()

    def property(self, given: Cell, used: Cell) -> bool:
        """They say the same thing, in the same cycles."""
        pins = (
            (x, y)
            for pin in ("EN", "A")
            for x, y in zip(given.inputs[pin], used.inputs[pin], strict=True)
        )
        return given.settings == used.settings and not given.inputs["TRG"] and self.bits(pins)
