"""The files of a log or of its recording: the first has the given name, later ones a number."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from .._files import reporting

_NUMBERED = r"\.(\d{6}|[1-9]\d{6,15})"


def name(path: str, number: int) -> str:
    return f"{path}.{number:06}" if number else path


def numbers(path: str) -> list[int]:
    """Of those that exist, in order."""
    numbered = re.compile(re.escape(Path(path).name) + _NUMBERED)
    with reporting("read", path):
        try:
            entries = os.listdir(Path(path).parent)  # noqa: PTH208  # They may be many.
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            entries = []
    later = {int(match[1]) for match in map(numbered.fullmatch, entries) if match} - {0}
    return [0] * os.path.lexists(path) + sorted(later)


def files(path: str) -> list[str]:
    """If there is none, the given name, whose opening then fails with the cause."""
    return [name(path, number) for number in numbers(path) or [0]]


def index_name(path: str) -> Path:
    return Path(path).with_name(f".{Path(path).name}.index")


def own_files(path: str, folder: str) -> Callable[[bytes], bool]:
    """Whether a name in `folder` is one of the log's own. A link to one is not."""
    patterns = []
    for log in {Path(path).parent.resolve() / Path(path).name, Path(path).resolve()}:
        if log.is_relative_to(root := Path(folder).resolve()):
            inside = log.relative_to(root)
            patterns.append(f"{re.escape(str(inside))}({_NUMBERED})?")
            patterns.append(f"{re.escape(str(index_name(str(inside))))}(-journal)?")
    pattern = re.compile(os.fsencode("|".join(patterns)))
    return lambda entry: pattern.fullmatch(entry) is not None
