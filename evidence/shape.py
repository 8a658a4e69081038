"""Reading a JSON file that may be damaged or hostile."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

from evidence import Json

SIZE_LIMIT = 32 << 20
DEPTH_LIMIT = 16
NULL = type(None)
NUMBER = (int, float)


class Malformed(Exception):
    """A file cannot be used; the text says why."""


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise Malformed(f"there is no file {path}")
    if path.stat().st_size > SIZE_LIMIT:
        raise Malformed(f"{path} is larger than {SIZE_LIMIT >> 20} MiB")
    return path.read_bytes()


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    """Otherwise two readers could take different values for one key."""
    if len(fields := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{key!r:.60} appears twice")
    return fields


def _require_plain(value: object, depth: int = 0) -> None:
    if depth > DEPTH_LIMIT:
        raise ValueError("it is nested too deeply")
    if isinstance(value, int | float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a number of JSON")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _require_plain(item, depth + 1)


def read_json(path: Path) -> Json:
    try:
        value = json.loads(read_bytes(path), object_pairs_hook=_unique)
        _require_plain(value)
    except (ValueError, OverflowError, RecursionError) as error:
        raise Malformed(f"{path} is not usable JSON: {error}") from None
    require(value, {}, str(path))
    return dict(value)


def require(value: Any, shape: Any, name: str) -> None:
    """A shape is a type, a tuple of types, a set of strings, [item], {str: value} or {key: value}.

    An object may have more keys than its shape names.
    """
    if isinstance(shape, set):
        fits = isinstance(value, str) and value in shape
    elif isinstance(shape, dict | list):
        fits = type(value) is type(shape)
    else:  # Not isinstance, to which true is an integer.
        fits = type(value) in (shape if isinstance(shape, tuple) else (shape,))
    if not fits:
        raise Malformed(f"{name} cannot be {json.dumps(value):.60}")
    if isinstance(shape, list):
        for index, item in enumerate(value):
            require(item, shape[0], f"{name}[{index}]")
    elif isinstance(shape, dict):
        for key, part in (dict.fromkeys(value, shape[str]) if str in shape else shape).items():
            if key not in value:
                raise Malformed(f"{name} has no {key!r}")
            require(value[key], part, f"{name}: {key:.80}")
