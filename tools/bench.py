"""Measure the core and its simulator; print the figures and save them as JSON."""

import json
from pathlib import Path

from host.bench import measure
from tools.files import write_if_changed
from tools.resources import resources

OUTPUT = Path("build/bench.json")


def main() -> None:
    text = json.dumps({**measure(), "resources": resources()}, indent=2)
    write_if_changed(OUTPUT, text + "\n")
    print(f"{text}\nSaved as {OUTPUT}.")


if __name__ == "__main__":
    main()
