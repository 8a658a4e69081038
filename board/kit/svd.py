"""A core's registers as CMSIS-SVD, which debuggers and generators of headers read."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bluespec.regmap import REGISTER_MAP, WINDOW_BYTES
from board.cores import B233, CALCULATORS, WIDE, Core
from board.kit.headers import constants
from evidence import Json

_ACCESS = {"read": "read-only", "write": "write-only"}
_NUMBER_WORDS = 8


def _of_map(described: Json, words: int) -> Iterator[Json]:
    yield from described["registers"]
    for kind, access in (("operands", "write"), ("results", "read")):
        yield from (row | {"access": access, "words": words} for row in described[kind])


def _of_wide_core() -> Iterator[Json]:
    own = tomllib.loads(Path("bluespec/wide/registers.toml").read_text(encoding="utf-8"))
    layout = constants("K1WIDE_LAYOUT")
    yield from (row for row in REGISTER_MAP["registers"] if row["name"] in own["shared_registers"])
    for row in _of_map(own, -(-layout["WORD_BYTES"] // 4)):
        yield row | ({"words": layout["LENGTHS"]} if row["name"] == "LENGTH" else {})


def _of_calculator() -> Iterator[Json]:
    """Its page has the descriptions, and a test holds that to the driver's header."""
    page = Path("docs/hls-interface.md").read_text(encoding="utf-8")
    for offset, name, access, doc in re.findall(
        r"^\| `(0x\w+)` \| `(\w+)` \| (.*?) \| (.*) \|", page, re.M
    ):
        masks = constants(f"K1FIELD_{'INTERRUPT' if name in ('IER', 'ISR') else name}")
        fields = [{"name": x, "low": y.bit_length() - 1, "width": 1} for x, y in masks.items()]
        row = {
            "name": name,
            "offset": int(offset, 0),
            "access": access,
            "doc": doc,
            "fields": fields,
        }
        yield row | ({"words": _NUMBER_WORDS} if name in ("A", "B", "RESULT") else {})


def _registers(core: Core) -> Iterator[Json]:
    if core in CALCULATORS:
        return _of_calculator()
    return _of_wide_core() if core in (WIDE, B233) else _of_map(REGISTER_MAP, _NUMBER_WORDS)


def _add(parent: Element, tag: str, **children: object) -> Element:
    """The schema fixes the order of the children. One that is None is left out."""
    made = SubElement(parent, tag)
    for name, value in children.items():
        if value is not None:
            SubElement(made, name).text = str(value).replace("`", "")
    return made


def _add_register(registers: Element, row: Json) -> None:
    words = row.get("words")
    register = _add(
        registers,
        "register",
        dim=words,
        dimIncrement=words and 4,
        name=row["name"] + "[%s]" * bool(words),
        description=row["doc"],
        addressOffset=hex(row["offset"]),
        access=_ACCESS.get(row["access"], "read-write"),
        # A debugger does not read such a register unasked.
        readAction="modify" if "read clears" in row["doc"] else None,
    )
    fields = _add(register, "fields") if row.get("fields") else register
    for x in row.get("fields", []):
        place = {"bitOffset": x["low"], "bitWidth": x["width"]}
        _add(fields, "field", name=x["name"], description=x.get("doc"), **place)


def text(core: Core, name: str, version: str) -> str:
    about = f"k1core: {core.title}. Put your own address in baseAddress."
    sizes = {"addressUnitBits": 8, "width": 32, "size": 32, "resetValue": 0, "resetMask": 0}
    device = _add(Element(""), "device", name=name, version=version, description=about, **sizes)
    device.set("schemaVersion", "1.2")
    peripheral = _add(
        _add(device, "peripherals"), "peripheral", name=name.upper(), baseAddress="0x0"
    )
    _add(peripheral, "addressBlock", offset=0, size=hex(WINDOW_BYTES), usage="registers")
    registers = _add(peripheral, "registers")
    for row in _registers(core):
        _add_register(registers, row)
    indent(device)
    return tostring(device, "unicode", xml_declaration=True) + "\n"
