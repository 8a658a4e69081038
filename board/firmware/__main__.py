"""Build the bare-metal example. See docs/firmware.md."""

import argparse
import subprocess
import sys
from pathlib import Path

from board.firmware import Settings, build


def address(text: str) -> int:
    return int(text, 0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m board.firmware", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--uart", type=int, default=Settings.uart)
    parser.add_argument("--load-address", type=address, default=Settings.load_address)
    parser.add_argument("--core-address", type=address, default=Settings.core_address)
    parser.add_argument("--seed-address", type=address, default=Settings.seed_address)
    arguments = vars(parser.parse_args())
    folder = arguments.pop("folder")
    try:
        settings = Settings(**arguments)
    except ValueError as error:
        parser.error(str(error))
    try:
        _, image = build(folder, settings)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} could not build the firmware")
    print(
        f"{image}: {image.stat().st_size} bytes, to run at {settings.load_address:#x} "
        f"and print on UART {settings.uart}"
    )


if __name__ == "__main__":
    main()
