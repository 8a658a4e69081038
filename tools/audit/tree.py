"""Which files count as the sources, with or without git, and their hashes."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from evidence import Json
from evidence.inputs import sha256

# Beside these, the top of a checkout gathers keys, signatures and logs.
TOP_FILES = (
    "*[Mm]akefile",
    "*.mk",
    "*.py",
    "*.toml",
    "*.md",
    "LICENSE",
    "_CoqProject",
    ".gitignore",
)
NOT_AT_TOP = ("build", "venv", ".*")
HIDDEN_SOURCES = (".ci",)
NOWHERE = ("__pycache__", "*.egg-info")


def matches(name: str, patterns: Collection[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def digest(contents: Json) -> str:
    """The same however the JSON was laid out."""
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.is_symlink() or not path.is_dir():
            yield path
        elif not matches(path.name, NOWHERE):
            yield from _walk(path)


def _identity(path: Path) -> str:
    """A link that leads to no regular file is known by its text."""
    text = os.fsencode(path.readlink()) if path.is_symlink() else b"not a regular file"
    return sha256(path) or hashlib.sha256(text).hexdigest()


def sources(root: Path) -> dict[str, str]:
    paths: list[Path] = []
    for path in root.iterdir():
        if not path.is_dir():
            paths += [path] if matches(path.name, TOP_FILES) else []
        elif path.name in HIDDEN_SOURCES or not matches(path.name, NOT_AT_TOP + NOWHERE):
            paths += _walk(path)
    return {path.relative_to(root).as_posix(): _identity(path) for path in sorted(paths)}


def is_plain(name: str) -> bool:
    """Whether a path is relative, and stays below where it starts."""
    return "\0" not in name and not {"", ".", ".."} & set(name.split("/"))
