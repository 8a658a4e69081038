"""The slips that can be made in a line of C or of Verilog."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from random import Random

from evidence.bugs import c_function
from tools.mutate.mutant import Site, read

type Rewrite = Callable[[re.Match[str], Random], str]
type Operators = dict[str, Rewrite]

CONTEXT = 24  # characters on each side of a change, where it is described


def _to(template: str) -> Rewrite:
    return lambda match, _: match.expand(template)


def _swaps(pairs: str) -> Operators:
    """Binary operators, each followed by the one that replaces it."""
    words = pairs.split()
    return {
        rf"(?<=\s){re.escape(old)}(?=\s|$)": _to(new)
        for old, new in zip(words[::2], words[1::2], strict=True)
    }


def _c_constant(match: re.Match[str], random: Random) -> str:
    value = int(match[0], 0)
    value ^= 1 << random.randrange(value.bit_length() or 1)
    return hex(value) if "x" in match[0] else str(value)


def _verilog_constant(match: re.Match[str], random: Random) -> str:
    width, base, digits = match.groups()
    value = int(digits, {"b": 2, "d": 10, "h": 16}[base]) ^ 1 << random.randrange(int(width))
    return f"{width}'{base}{value:{base.replace('h', 'x')}}"


def _one_bit_lower(match: re.Match[str], _: Random) -> str:
    return re.sub(r"\d+", lambda index: str(int(index[0]) - 1), match[0])


_ARITHMETIC = _swaps("+ -   - +   * +   & |   | &   ^ |   << >>   >> <<")
C: Operators = {
    **_ARITHMETIC,
    r"\b(?:0x[0-9a-f]+|\d+)(?=u?\b)": _c_constant,
    r"~": _to(""),
    r"\? ([^:]+) : ([^;]+);": _to(r"? \2 : \1;"),
    # A term or a carry is dropped.
    r"(?:(?<=[-+|^,] )|(?<=[()]))x\d+\b(?!\[)": _to("0"),
}
VERILOG: Operators = {
    **_ARITHMETIC,
    **_swaps("&& ||   || &&   == !=   != ==   < >=   >= <"),
    r"\b(\d+)'([bdh])([0-9a-fA-F_]+)": _verilog_constant,
    r"\[(?:\d+:)?[1-9]\d*\]": _one_bit_lower,
    r"[!~](?=[\w(])": _to(""),
    r"\bif \(": _to("if (!"),
    r"\bposedge\b": _to("negedge"),
    r"(?<=\s)\?(?=\s|$)": _to("== 1'b0 ?"),
    # A wire that is only passed on has its lowest bit inverted.
    r"(?<=[ <]= )[a-zA-Z][\w$]*(?= ?;)": _to(r"\g<0> ^ 1'b1"),
    r"(\.\w+\([a-z][\w$]*)\)": _to(r"\1 ^ 1'b1)"),
}

# What holds no logic: comments, ports, parameters, declarations and initial values.
_NOT_LOGIC = re.compile(
    r"//[^\n]*|/\*.*?\*/|^module .*?;|\b(?:input|output|wire|reg|logic)\b[^;=]*"
    r"|@ ?\((?!posedge).*?\)|\binitial\s+begin\b.*?\bend\b|\binitial\b[^;]*;",
    re.S | re.M,
)
# The C declares an output with a zero that nothing reads.
_NOT_CODE = re.compile(
    r"//[^\n]*|/\*.*?\*/|^#[^\n]*|^ *\w+ x\d+ = 0u?;|^ *\w+ [^=(;]*;", re.S | re.M
)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def _edit(line: str, code: str, operators: Operators, random: Random) -> tuple[str, str]:
    match, rewrite = random.choice(
        [(x, rewrite) for pattern, rewrite in operators.items() for x in re.finditer(pattern, code)]
    )
    head, new, tail = line[: match.start()], rewrite(match, random), line[match.end() :]
    before, after = (f"{head[-CONTEXT:]}{x}{tail[:CONTEXT]}".strip() for x in (match[0], new))
    return head + new + tail, f"`{before}` becomes `{after}`"


def _site(number: int, scope: str, line: str, code: str, operators: Operators) -> Iterator[Site]:
    if any(re.search(pattern, code) for pattern in operators):
        yield Site(number, scope, partial(_edit, line, code, operators))


def c_sites(path: Path, functions: Collection[str]) -> Iterator[Site]:
    lines = read(path).splitlines()
    code = _blanked(_NOT_CODE, read(path))
    for function in re.finditer(c_function(r"(\w+)"), code, re.S):
        if function[1] in functions:
            opening = code.index("{", function.start())
            first = code.count("\n", 0, opening) + 1
            for i, line in enumerate(code[opening : function.end()].split("\n")[1:], first):
                yield from _site(i + 1, function[1], lines[i], line, C)


def verilog_sites(path: Path) -> Iterator[Site]:
    text, scope = read(path), path.stem
    pairs = zip(text.splitlines(), _blanked(_NOT_LOGIC, text).splitlines(), strict=True)
    for number, (line, code) in enumerate(pairs, 1):
        if assigned := re.search(r"([a-zA-Z_][\w$]*)(?:\[.*?\]|\})? <?=(?:\s|$)", line):
            scope = assigned[1]
        yield from _site(number, scope, line, code, VERILOG)
        if ";" in code:
            scope = path.stem
