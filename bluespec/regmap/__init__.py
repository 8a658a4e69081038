"""The register map, read from its one source."""

import tomllib
from pathlib import Path
from typing import Any

REGISTER_MAP: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("registers.toml").read_text(encoding="utf-8")
)

COMMANDS: dict[str, int] = {row["name"]: row["code"] for row in REGISTER_MAP["commands"]}
OUTCOMES: dict[str, int] = {row["name"]: row["code"] for row in REGISTER_MAP["outcomes"]}
# The engine numbers the operand buffers in the order of the map.
OPERANDS: dict[str, int] = {row["name"]: i for i, row in enumerate(REGISTER_MAP["operands"])}
