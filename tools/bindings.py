"""What the Python package shares with the C headers as compiled, and with the register map."""

import json
import re
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from bluespec import regmap
from evidence import Json
from evidence.templates import render
from extracted.curves import CURVES

HEADERS = ["driver/k1core.h", "driver/k1core_registers.h", "field/k1field.h", "log/k1core_log.h"]
HEADERS += ["linux/k1core_linux.h", "linux/k1core_system.h", "wide/k1wide.h"]
HEADERS += ["driver/k1wide_registers.h", "service/k1core_held.h", "isolated/k1isolated.h"]
STRUCTURES = "k1core_key k1core_info k1core_linux_options k1core_frame k1core_seal k1field_device"
STRUCTURES += " k1wide_number k1wide_rsa_key k1wide_curve k1wide_key"
STRUCTURES += " k1isolated_state k1isolated_provisions k1isolated_entry k1isolated_gap"
STRUCTURES += " k1isolated_head k1isolated_message"
# Only the C driver knows the register protocol.
_PRIVATE = re.compile(
    r"_(REG|CODE|OUTCOME|OPERAND|CONTROL|GIE|INTERRUPT|VERSION)_|_(MASK|SHIFT)$|_IDENTITY"
    r"|^K1WIDE_(AT|OF|LAYOUT)_"
)
_INCLUDES = "-Ihost/driver", "-Ihost/linux", "-Ihost/service", "-Ihost/log", "-Ihls"
_PREAMBLE = "".join(f'#include "host/{header}"\n' for header in HEADERS)


def _clang(source: str, *options: str) -> str:
    command = ["clang", "-I.", *_INCLUDES, *options, "-x", "c", "-"]
    return subprocess.check_output(command, input=_PREAMBLE + source, text=True)


def _values(names: list[str]) -> dict[str, int]:
    lines = "".join(f'printf("%lld\\n", (long long)({name}));' for name in names)
    with TemporaryDirectory() as folder:
        _clang(f"#include <stdio.h>\nint main(void) {{{lines}}}", "-o", f"{folder}/values")
        printed = subprocess.check_output(Path(folder, "values")).split()
    return dict(zip(names, map(int, printed), strict=True))


def _types() -> Iterator[tuple[str, str, list[Json]]]:
    """The name, kind and members of each enumeration and structure that has a typedef."""
    nodes = json.loads(_clang("", "-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]
    for node, typedef in pairwise(nodes):
        if node["kind"] in ("EnumDecl", "RecordDecl") and typedef["kind"] == "TypedefDecl":
            members = [x for x in node.get("inner", []) if x["kind"].endswith("Decl")]
            yield typedef["name"], node["kind"], members


def _ctype(c_type: str) -> str:
    if array := re.fullmatch(r"(.*)\[(\d+)\]", c_type):
        return f"{_ctype(array[1])} * {array[2]}"
    if c_type in STRUCTURES.split():
        return _class_name(c_type)
    if "*" in c_type:
        return "ctypes.c_char_p" if c_type == "const char *" else "ctypes.c_void_p"
    name = c_type if c_type == "size_t" else c_type.removesuffix("_t").strip("_").lower()
    return f"ctypes.c_{name}"


def _python_name(c_name: str) -> str:
    return re.sub(r"^K1(CORE)?_?", "", c_name.upper())


def _class_name(c_name: str) -> str:
    return _python_name(c_name).title().replace("_", "")


def module() -> str:
    macros = dict(sorted(re.findall(r"^#define (K1\w+) (\S.*)", _clang("", "-E", "-dM"), re.M)))
    public = {name: text for name, text in macros.items() if not _PRIVATE.search(name)}
    constants = public | _values([name for name, text in public.items() if text[0] != '"'])
    enumerations, structures = {}, {}
    for c_name, kind, members in _types():
        name = _class_name(c_name)
        if kind == "EnumDecl" and c_name.startswith("k1"):
            values = _values([member["name"] for member in members])
            prefix = next(iter(values)).rpartition("_")[0]
            enumerations[name] = {x.removeprefix(f"{prefix}_"): y for x, y in values.items()}
        elif c_name in STRUCTURES.split():
            structures[name] = {x["name"]: _ctype(x["type"]["qualType"]) for x in members}
    named = {_python_name(name): value for name, value in constants.items()}
    commands = {curve.name: regmap.callable_commands(curve) for curve in CURVES}
    under_root = [command.name for command in regmap.DECLARED if command.takes_root]
    types = {"enumerations": enumerations, "structures": structures}
    facts = {"constants": named, "commands": commands, "under_root": under_root}
    return render(__file__, "abi.py", types | facts)
