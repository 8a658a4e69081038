"""manifest.json, as `make bitstream` writes it. Every failure is an `InputError`."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .._abi import MAX_CORES, WINDOW_BYTES
from .._curves import BUILDS
from .._errors import InputError
from .._isolated import BUILD as ISOLATED
from .zynq import FABRIC, IDCODES

FORMAT = 1
SIZE_LIMIT = 1 << 20
BIT, BIN, OVERLAY = "k1core.bit", "k1core.bin", "k1core.dtbo"
OUTPUTS = (BIT, BIN, "k1core.dtso", OVERLAY)
# These share one register block and one driver.
CALCULATORS = ("hls", "field")
CORES = (*BUILDS, *CALCULATORS, ISOLATED)

# Patterns of ids, generated from the declarations. For any other claim, "tested" is enough.
_PROOFS = Path(__file__).with_name("must-be-proved.txt")
_FABRIC_INTERRUPTS = (*range(61, 69), *range(84, 92))  # UG585, table 7-4
_SLOWEST_MHZ, _FASTEST_MHZ = 1, 250  # The upper one is the limit of a fabric clock (DS187).
_SHOWN_CHARACTERS = 60


@dataclass(frozen=True)
class Window:
    """One core of a design."""

    core: str
    address: int
    interrupt: int | None  # Without it, the core is only polled.

    def __post_init__(self) -> None:
        if self.address not in FABRIC or self.address % WINDOW_BYTES:
            raise InputError(f'"address" is {self.address:#x}, which is not a page of the fabric')
        if self.interrupt not in (None, *_FABRIC_INTERRUPTS):
            raise InputError(f'"interrupt" is {self.interrupt}, which is not one of the fabric\'s')


@dataclass(frozen=True)
class Manifest:
    part: str
    windows: tuple[Window, ...]
    clock_mhz: float
    estimated_mhz: float
    resources: dict[str, float]
    sources: dict[str, str]
    outputs: dict[str, str]
    claims: dict[str, str]

    def __post_init__(self) -> None:
        clock, reached = self.clock_mhz, self.estimated_mhz
        if not _SLOWEST_MHZ <= clock <= _FASTEST_MHZ:
            raise InputError(f'"clock_mhz" must be {_SLOWEST_MHZ} to {_FASTEST_MHZ}, not {clock}')
        if not clock <= reached:
            raise InputError(
                f"the design misses its clock of {clock} MHz: it reaches {reached} MHz"
            )

    @property
    def cores(self) -> list[str]:
        return [window.core for window in self.windows]


def _shown(value: object) -> str:
    return json.dumps(value)[:_SHOWN_CHARACTERS]


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Otherwise the last of two statuses would win."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"{_shown(key)} appears twice")
    return dict(pairs)


def _field(fields: dict[str, Any], name: str, expected: str, *types: type) -> Any:
    if name not in fields:
        raise InputError(f'"{name}" is missing')
    if type(fields[name]) not in types:  # Not isinstance, to which true is an integer.
        raise InputError(f'"{name}" must be {expected}, not {_shown(fields[name])}')
    return fields[name]


def _choice(fields: dict[str, Any], name: str, choices: tuple[str, ...]) -> str:
    value: str = _field(fields, name, "a string", str)
    if value not in choices:
        raise InputError(f'"{name}" must be one of {", ".join(choices)}, not {_shown(value)}')
    return value


def _table(fields: dict[str, Any], name: str, expected: str, *types: type) -> dict[str, Any]:
    table = _field(fields, name, "an object", dict)
    return {key: _field(table, key, f'{expected} in "{name}"', *types) for key in table}


def _outputs(fields: dict[str, Any]) -> dict[str, str]:
    listed = _table(fields, "outputs", "a string", str)
    for name in OUTPUTS:
        if not re.fullmatch(r"[0-9a-fA-F]{64}", listed.get(name, "")):
            raise InputError(f'"outputs" has no SHA-256 of {name}')
    return {name: listed[name].lower() for name in OUTPUTS}


def _window(fields: object) -> Window:
    if not isinstance(fields, dict):
        raise InputError(f'each of "cores" must be an object, not {_shown(fields)}')
    return Window(
        core=_choice(fields, "core", CORES),
        address=_field(fields, "address", "an integer", int),
        interrupt=_field(fields, "interrupt", "an integer", int) if "interrupt" in fields else None,
    )


def _windows(fields: dict[str, Any]) -> tuple[Window, ...]:
    """Without the list, the manifest itself describes its one core."""
    if "cores" not in fields:
        return (_window(fields),)
    windows = tuple(map(_window, _field(fields, "cores", "a list", list)))
    names = [window.core for window in windows]
    if not 0 < len({window.address for window in windows}) == len(windows) <= MAX_CORES:
        raise InputError(f'"cores" must list 1 to {MAX_CORES} cores, each at its own address')
    if len(windows) > 1 and {*names} & {*CALCULATORS}:
        raise InputError('"cores" lists a field accelerator, which is always alone')
    if len(windows) > 1 and ISOLATED in names:
        raise InputError('"cores" lists the isolated signer, which is always alone')
    if fields.get("core") != ",".join(names) or _window(fields | {"core": names[0]}) != windows[0]:
        raise InputError('"core", "address" and "interrupt" do not agree with "cores"')
    return windows


def parse(text: bytes) -> Manifest:
    try:
        fields = json.loads(text, object_pairs_hook=_unique)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InputError("it is not a JSON object")
    if (found := _field(fields, "format", "an integer", int)) != FORMAT:
        raise InputError(f"it has format {found}, and this k1core reads only format {FORMAT}")
    fields.setdefault("resources", {})  # Only the benchmark shows them.
    return Manifest(
        part=_choice(fields, "part", tuple(IDCODES)),
        windows=_windows(fields),
        clock_mhz=_field(fields, "clock_mhz", "a number", int, float),
        estimated_mhz=_field(fields, "estimated_mhz", "a number", int, float),
        resources=_table(fields, "resources", "a number", int, float),
        sources=_table(fields, "sources", "a string", str),
        outputs=_outputs(fields),
        claims=_table(fields, "claims", "a string", str),
    )


def require_claims(manifest: Manifest) -> None:
    if not manifest.claims:
        raise InputError("it lists no release claims, so none is known to hold")
    proofs, lapsed = _PROOFS.read_text(encoding="utf-8").split(), []
    for name, status in manifest.claims.items():
        if status not in ("proved", "tested"):
            lapsed.append(f"{name} ({status})")
        elif status == "tested" and any(fnmatchcase(name, pattern) for pattern in proofs):
            lapsed.append(f"{name} (tested, and must be proved)")
    if lapsed:
        raise InputError(f"release claims did not hold: {', '.join(lapsed)}")
