"""The register map, read from its one source."""

import tomllib
from pathlib import Path
from typing import Any

REGISTERS = "bluespec/regmap/registers.toml"
REGISTER_MAP: dict[str, Any] = tomllib.loads(
    (Path(__file__).parents[2] / REGISTERS).read_text(encoding="utf-8")
)
WINDOW_BYTES: int = 2 ** REGISTER_MAP["address_bits"]

COMMANDS: dict[str, int] = {row["name"]: row["code"] for row in REGISTER_MAP["commands"]}
OUTCOMES: dict[str, int] = {row["name"]: row["code"] for row in REGISTER_MAP["outcomes"]}
# The engine numbers the operand buffers in the order of the map.
OPERANDS: dict[str, int] = {row["name"]: i for i, row in enumerate(REGISTER_MAP["operands"])}
