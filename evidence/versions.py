"""The versions of the tools. Run as a program, it warns of any that were not the ones tested."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from evidence import Json

PINS = ("tools/toolchain/packages.txt", "tools/toolchain/requirements.txt")


@cache
def tools() -> Json:
    import tomllib  # A board's Python lacks it, and its check names no tool.

    return dict(tomllib.loads(Path("tools/toolchain/versions.toml").read_text(encoding="utf-8")))


@cache
def version(tool: str) -> str:
    output = subprocess.check_output(tools()[tool]["command"].split(), text=True)
    found = re.search(r"\d+(\.\d+)+", output)
    return found[0] if found else "unknown"


def main() -> None:
    missing = []
    for tool, row in tools().items():
        try:
            if not f"{version(tool)}.".startswith(f"{row['tested']}."):
                print(f"warning: {tool} is {version(tool)}; k1core was tested with {row['tested']}")
        except (FileNotFoundError, subprocess.CalledProcessError):
            missing.append(f"`{row['command']}`")
    if missing:
        sys.exit(f"these must work, and do not: {', '.join(missing)}. See docs/building.md.")


if __name__ == "__main__":
    main()
