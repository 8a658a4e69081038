"""Turn a normal form that Coq printed into Verilog that means the same on whole numbers.

Each term becomes a signed wire, as wide as the interval of its values needs, so nothing wraps.
A boolean is 0 or 1. Whatever is not listed here is refused. formal/translation proves the result
right, so this file needs no trust.
"""

import operator
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from evidence import Unknown


class Term(NamedTuple):
    """A name or a numeral, applied to any number of terms."""

    name: str
    arguments: tuple["Term", ...] = ()


class Unsupported(Unknown):
    """A text is outside what can be translated, or put in a harness."""


def parse(text: str) -> Term:
    """`text` is printed without notations."""
    tokens = deque([*re.findall(r"[\w.']+|\S", text), "<end>"])

    def until(closing: str) -> Term:
        if tokens[0] == "if":
            return Term(tokens.popleft(), (until("then"), until("else"), until(closing)))
        parts: list[Term] = []
        while (token := tokens.popleft()) != closing:
            if token != "(" and not token[0].isalnum():
                raise Unsupported(f"unexpected {token!r}")
            parts.append(until(")") if token == "(" else Term(token))
        return Term(parts[0].name, (*parts[0].arguments, *parts[1:]))

    return until("<end>")


@dataclass(frozen=True)
class Value:
    """A Verilog expression, whose value is from `low` to `high`."""

    text: str
    low: int
    high: int

    @property
    def width(self) -> int:
        """In two's complement."""
        return max(self.high, ~self.low, 0).bit_length() + 1


# These may only be applied to constants.
FOLDED: dict[str, Callable[..., int]] = {
    "false": lambda: 0,
    "true": lambda: 1,
    "Z.ones": lambda count: (1 << count) - 1,
    "Z.pow": operator.pow,
}
# Each is monotone in each argument, so its extremes are at the corners.
MONOTONE: dict[str, tuple[str, Callable[..., int]]] = {
    "Z.add": ("{0} + {1}", operator.add),
    "Z.sub": ("{0} - {1}", operator.sub),
    "Z.mul": ("{0} * {1}", operator.mul),
    "Z.shiftl": ("{0} <<< {1}", operator.lshift),
    "Z.shiftr": ("{0} >>> {1}", operator.rshift),
    "Z.lnot": ("~{0}", operator.invert),
    "Z.b2z": ("{0}", int),
}
BITWISE = {"Z.land": "{0} & {1}", "Z.lor": "{0} | {1}", "Z.lxor": "{0} ^ {1}"}
BOOLEAN = {
    **{"Z.eqb": "{0} == {1}", "Z.ltb": "{0} < {1}", "Z.leb": "{0} <= {1}"},
    **{"andb": "{0} && {1}", "orb": "{0} || {1}", "negb": "!{0}"},
}
# What Coq must not unfold.
PRIMITIVES = [
    "Z.ones",
    "Z.pow",
    "Z.div",
    "Z.modulo",
    "Z.min",
    "Z.max",
    *MONOTONE,
    *BITWISE,
    *BOOLEAN,
]


class Translator:
    """`unknowns` gives the value of each variable, and of each call of a function left open."""

    def __init__(self, unknowns: dict[str, Callable[..., Value]]) -> None:
        self.unknowns = unknowns
        self.wires: dict[Value, Value] = {}

    def declarations(self) -> list[str]:
        return [
            f"wire signed [{wire.width - 1}:0] {wire.text} = {value.text};"
            for value, wire in self.wires.items()
        ]

    def translate(self, term: Term) -> Value:
        return self._wire(self._apply(term.name, list(map(self.translate, term.arguments))))

    def _wire(self, value: Value) -> Value:
        return self.wires.setdefault(value, Value(f"n{len(self.wires)}", value.low, value.high))

    def _constant(self, number: int) -> Value:
        return Value(f"{number.bit_length() + 1}'sh{number:x}", number, number)

    def _apply(self, name: str, given: list[Value]) -> Value:
        texts = [value.text for value in given]
        if name in self.unknowns:
            return self.unknowns[name](*given)
        if name.isdecimal() and not given:
            return self._constant(int(name))
        if name in FOLDED and all(0 <= value.low == value.high for value in given):
            return self._constant(FOLDED[name](*(value.low for value in given)))
        if name == "if" and len(given) == 3:
            low, high = min(given[1].low, given[2].low), max(given[1].high, given[2].high)
            return Value("{} ? {} : {}".format(*texts), low, high)
        if name in ("Z.min", "Z.max"):
            is_less = self._wire(self._apply("Z.ltb", given))
            return self._apply("if", [is_less, *(given if name == "Z.min" else given[::-1])])
        if name in BOOLEAN:
            return Value(BOOLEAN[name].format(*texts), 0, 1)
        # Coq shifts the other way by a negative amount.
        if name in MONOTONE and not (name.startswith("Z.shift") and given[1].low < 0):
            form, function = MONOTONE[name]
            corners = [function(*corner) for corner in product(*((x.low, x.high) for x in given))]
            return Value(form.format(*texts), min(corners), max(corners))
        if name in BITWISE:
            text, masks = BITWISE[name].format(*texts), [x.high for x in given if x.low >= 0]
            if name == "Z.land" and masks:
                return Value(text, 0, min(masks))
            limit = 1 << max(value.width for value in given) - 1
            return Value(text, 0 if len(masks) == 2 else -limit, limit - 1)
        if name in ("Z.div", "Z.modulo"):
            x, divisor = given[0], given[1].low
            if 0 < divisor == given[1].high and divisor.bit_count() == 1:
                places = divisor.bit_length() - 1
                how, by = ("Z.shiftr", places) if name == "Z.div" else ("Z.land", divisor - 1)
                return self._apply(how, [x, self._wire(self._constant(by))])
        raise Unsupported(f"cannot translate {name} of {len(given)} such arguments")
