"""A mutant is one changed line. A seed puts all the lines that can change in a random order."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random


@dataclass(frozen=True)
class Site:
    """A line, counted from 1. `edit` draws its new text, and says what it changed."""

    line: int
    scope: str
    edit: Callable[[Random], tuple[str, str]]


type Sites = Callable[[Path], Iterable[Site]]


@dataclass(frozen=True)
class Mutant:
    id: str
    file: Path
    line: int
    # The function, signal or routine that holds the line.
    scope: str
    text: str
    change: str

    def plant(self, tree: Path) -> None:
        lines = read(tree / self.file).splitlines()
        lines[self.line - 1] = self.text
        (tree / self.file).write_text("\n".join([*lines, ""]), encoding="utf-8")


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def shuffled(files: Iterable[Path], sites: Sites, seed: int) -> Iterator[Mutant]:
    """One mutant for each site. Its rank depends on its own line, so other edits do not move it."""
    ranked = {}
    for file in files:
        lines = read(file).splitlines()
        seen = Counter[tuple[str, str]]()
        for site in sites(file):
            content = site.scope, lines[site.line - 1].strip()
            seen[content] += 1
            ranked[digest(seed, file, *content, seen[content])] = file, site
    for rank, (file, site) in sorted(ranked.items()):
        text, change = site.edit(Random(rank))
        name = f"{file.stem}-{digest(rank, text)[:8]}"
        yield Mutant(name, file, site.line, site.scope, text, f"{site.scope}: {change}")
