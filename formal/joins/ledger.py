"""The grounds on which a lemma may assume something, and how each is checked."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from formal import sby
from formal.joins.matching import Match, Premises
from formal.joins.netlist import Bit, Cell, Netlist


@dataclass(frozen=True)
class Contract:
    """What the environment promises. It may not speak of the design, unless only `at_power_up`."""

    text: str
    at_power_up: bool = False

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Asserted:
    """The same circuit is an assertion of `lemma`. Without a `label`, each has its own."""

    lemma: str
    label: str = ""

    def __str__(self) -> str:
        return f"Asserted by {self.lemma}."


@dataclass(frozen=True)
class Instance:
    """Under the equalities that it is conditional on, it is what the stateless `lemma` asserts."""

    lemma: str

    def __str__(self) -> str:
        return f"An instance of {self.lemma}."


@dataclass(frozen=True)
class Congruence:
    def __str__(self) -> str:
        return "The same stateless logic gives equal outputs for equal inputs."


@dataclass(frozen=True)
class EvenWords:
    def __str__(self) -> str:
        return "Each word of this memory, which has no write port, has even parity."


@dataclass(frozen=True)
class FixedWord:
    def __str__(self) -> str:
        return "This memory, which has no write port, holds that word at that address."


type Ground = Contract | Asserted | Instance | Congruence | EvenWords | FixedWord
# Glob patterns of lemmas and of their assumptions' labels, and the ground for those.
type Entry = tuple[str, str, Ground]


def _is_at_power_up(netlist: Netlist, assumption: Cell) -> bool:
    """It is `initial`, or it is `began || ...`, where `began` is set from the second cycle on."""
    either = netlist.driver(assumption.inputs["A"][0], "$logic_or")
    began = either.inputs["A"][0] if either else "x"
    is_initial = "1" in assumption.settings["TRG_ENABLE"] and not assumption.inputs["TRG"]
    return is_initial or assumption.inputs["A"] == ["1"] or netlist.next_value(began) == "1"


def _fixed_words(netlist: Netlist, port: Cell) -> list[list[Bit]]:
    """One for each address of a read port, or none if anything but constants can be there."""
    first, *others = netlist.stores[port.memory]
    bits, width = first.inputs["DATA"], len(port.output)
    is_whole = len(bits) == width * 2 ** len(port.inputs["ADDR"])
    if others or not first.kind.startswith("$meminit") or not is_whole or {*bits} - {"0", "1"}:
        return []
    return [bits[low : low + width] for low in range(0, len(bits), width)]


def _has_even_words(netlist: Netlist, assumption: Cell) -> bool:
    negation = netlist.driver(assumption.inputs["A"][0], "$logic_not")
    parity = negation and netlist.driver(negation.inputs["A"][0], "$reduce_xor")
    port = parity and netlist.driver(parity.inputs["A"][0], "$memrd_v2")
    if not (negation and parity and port) or not (words := _fixed_words(netlist, port)):
        return False
    reads_one_word = (negation.inputs["A"], parity.inputs["A"]) == (parity.output, port.output)
    return reads_one_word and not any(word.count("1") % 2 for word in words)


def _is_fixed_word(netlist: Netlist, assumption: Cell) -> bool:
    """It is `if (address == constant) assume (word == constant)`, and the memory agrees."""
    pairs = netlist.equated(assumption.inputs["A"][0])
    port = netlist.driver(pairs[0][0], "$memrd_v2") if pairs else None
    if not port or assumption.inputs["TRG"] or not (words := _fixed_words(netlist, port)):
        return False
    premises = Premises(netlist, assumption.inputs["EN"][0])
    address = [premises.term(bit)[0] for bit in reversed(port.inputs["ADDR"])]
    if {*address} - {"0", "1"}:
        return False
    word = dict(zip(port.output, words[int("".join(map(str, address)), 2)], strict=True))
    return all(word.get(bit, bit) == value != "x" for bit, value in pairs)


def _is_instance(giver: Netlist, user: Netlist, assumption: Cell) -> bool:
    """Each of its equalities is one that the giver asserts, or, in one netlist, holds by itself."""
    premises = Premises(user, assumption.inputs["EN"][0])
    given = [
        giver.equated(x.inputs["A"][0])
        for x in giver.of_kind("assert")
        if not [*giver.conjuncts(x.inputs["EN"][0])] and "1" not in x.settings["TRG_ENABLE"]
    ]

    def follows(pairs: list[tuple[Bit, Bit]]) -> bool:
        if giver is user:
            return Match(user, user, premises).bits(pairs)
        return not giver.of_kind("assume") and any(
            len(own) == len(pairs)
            and Match(giver, user, premises).bits(
                pair for x, y in zip(own, pairs, strict=True) for pair in zip(x, y, strict=True)
            )
            for own in given
        )

    wanted = [user.equated(bit) for bit in user.conjuncts(assumption.inputs["A"][0])]
    return not assumption.inputs["TRG"] and all(pairs and follows(pairs) for pairs in wanted)


class Ledger:
    def __init__(self, lemmas: Mapping[str, sby.Job], entries: Sequence[Entry], work: Path) -> None:
        self.lemmas, self.entries, self._work = lemmas, entries, work
        self._netlists: dict[str, Netlist] = {}

    def altered(self, jobs: Mapping[str, sby.Job], entries: list[Entry], work: Path) -> "Ledger":
        """With other jobs for some lemmas, and more entries before its own."""
        other = Ledger({**self.lemmas, **jobs}, [*entries, *self.entries], work)
        other._netlists = {name: x for name, x in self._netlists.items() if name not in jobs}
        return other

    def netlist(self, lemma: str) -> Netlist:
        if lemma not in self._netlists:
            self._netlists[lemma] = Netlist(self.lemmas[lemma], self._work / lemma)
        return self._netlists[lemma]

    def grounds(self, lemma: str) -> dict[Ground | None, list[Cell]]:
        """Its assumptions, by the first entry that names each."""
        own = [entry[1:] for entry in self.entries if fnmatchcase(lemma, entry[0])]
        found = defaultdict(list)
        for cell in self.netlist(lemma).of_kind("assume"):
            found[next((x for label, x in own if fnmatchcase(cell.label, label)), None)].append(
                cell
            )
        return found

    def _is_asserted(self, ground: Asserted, lemma: str, assumptions: list[Cell]) -> bool:
        """The giver's own contracts must be among the user's, or it would be proved of less."""
        giver, user = self.netlist(ground.lemma), self.netlist(lemma)
        asserted = {cell.label: cell for cell in giver.of_kind("assert")}
        pairs = [(asserted.get(ground.label or x.label), x) for x in assumptions]
        given, used = (
            {
                x.label: x
                for y, cells in self.grounds(name).items()
                if isinstance(y, Contract)
                for x in cells
            }
            for name in (ground.lemma, lemma)
        )
        match = Match(giver, user)
        inherited = [(cell, used.get(label)) for label, cell in given.items()]
        return all(x and y and match.property(x, y) for x, y in [*pairs, *inherited])

    def _stands(self, ground: Ground | None, lemma: str, assumptions: list[Cell]) -> bool:
        netlist, first = self.netlist(lemma), assumptions[0]
        match ground:
            case Contract(at_power_up=True):
                return _is_at_power_up(netlist, first)
            case Contract():
                return all(map(netlist.is_the_harness, netlist.read_in_its_cycle(first)))
            case Asserted():
                return self._is_asserted(ground, lemma, assumptions)
            case Instance(giver):
                return _is_instance(self.netlist(giver), netlist, first)
            case Congruence():
                return _is_instance(netlist, netlist, first)
            case EvenWords():
                return _has_even_words(netlist, first)
            case FixedWord():
                return _is_fixed_word(netlist, first)
        return False

    def objections(self, lemma: str, labels: str = "*") -> Iterator[str]:
        for ground, cells in self.grounds(lemma).items():
            cells = [cell for cell in cells if fnmatchcase(cell.label, labels)]
            are_one = isinstance(ground, Asserted) and not ground.label and cells
            for group in [cells] if are_one else [[cell] for cell in cells]:
                if not self._stands(ground, lemma, group):
                    why = f"this is not so: {ground}" if ground else "it has no entry"
                    yield f"{lemma}: {', '.join(cell.label for cell in group)}: {why}"

    def circles(self) -> list[str]:
        """None is allowed, even one that passes through a register."""
        order = TopologicalSorter[str]()
        for lemma in self.lemmas:
            order.add(
                lemma, *(x.lemma for x in self.grounds(lemma) if isinstance(x, Asserted | Instance))
            )
        try:
            order.prepare()
        except CycleError as error:
            return [f"circle: {' needs '.join(reversed(error.args[1]))}"]
        return []
