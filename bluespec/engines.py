"""The signing core's committed Verilog for each curve.

The default curve has all its files. Another has only those that differ, in a folder of its own.
"""

from pathlib import Path

from bluespec.memories import VERILOG
from evidence.elaboration import read_verilog
from extracted.curves import Curve


def path_of(curve: Curve, name: str) -> Path:
    own = curve.within(VERILOG) / name
    return own if (Path(__file__).parents[1] / own).exists() else VERILOG / name


def patterns(curve: Curve) -> tuple[str, ...]:
    """A file that a later one matches takes the place of its namesake."""
    return tuple(dict.fromkeys(f"{folder}/*.v" for folder in (VERILOG, curve.within(VERILOG))))


def read_engine(curve: Curve, tree: Path = Path()) -> dict[str, str]:
    return read_verilog(*(path for x in patterns(curve) for path in sorted(tree.glob(x))))
