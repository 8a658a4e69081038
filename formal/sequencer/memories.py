"""Part a memory's Verilog from its contents, which the proofs leave arbitrary."""

import re

from formal.sequencer.translator import Unsupported

_CONTENTS = re.compile(r"^  initial begin\n(.*?)^  end\n", re.M | re.S)
_DECLARATION = re.compile(r"reg \[(\d+):0\] memory\[0:(\d+)\];")


def without_contents(text: str) -> tuple[str, list[int]]:
    """Refuses an initial block that does anything but give each word once, in order."""
    block, declared = _CONTENTS.search(text), _DECLARATION.search(text)
    if not block or not declared:
        raise Unsupported("a memory has no declaration or no contents")
    width, count = int(declared[1]) + 1, int(declared[2]) + 1
    line = re.compile(rf" +memory\[(\d+)\] = {width}'h([0-9a-f]+);( //.*)?")
    rows = list(map(line.fullmatch, block[1].splitlines()))
    words = [int(row[2], 16) for place, row in enumerate(rows) if row and int(row[1]) == place]
    if not len(words) == len(rows) == count or max(words) >> width:
        raise Unsupported("a memory's contents are not a plain list of its words")
    return text[: block.start()] + text[block.end() :], words


def odd_words(text: str) -> list[int]:
    """The addresses of the words whose parity would raise the alarm."""
    return [place for place, word in enumerate(without_contents(text)[1]) if word.bit_count() % 2]
