"""Fiat-Crypto's field code as C: from the pinned release, or from a user's own generator run."""

import re

from evidence import Refuted

# The functions that Coq proves, with their numbers of operands.
PROVED = {
    **{"mul": 2, "add": 2, "sub": 2},
    **{"square": 1, "opp": 1, "to_montgomery": 1, "from_montgomery": 1},
}


class FiatError(Refuted):
    """Fiat-Crypto's code cannot be had or cannot be used; the text says why."""


def prefix_of(c_text: str) -> str:
    """What comes before `mul`, `add` and so on in a file's function names."""
    if not (found := re.search(r"\bvoid (\w*)addcarryx_u\d+\(", c_text)):
        raise FiatError("it defines no addcarryx helper, so it is not whole Fiat-Crypto output")
    return found[1]
