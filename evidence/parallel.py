"""Run independent tool jobs, such as one for each planted bug, on all the processors."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

R = TypeVar("R")


def in_parallel(function: Callable[..., R], *arguments: Iterable[object]) -> list[R]:
    """Like `map`. After an exception or an interrupt, what has not begun is dropped."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, *arguments))
