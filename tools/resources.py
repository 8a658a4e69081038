"""Count the FPGA resources of the core with Yosys. Nothing is placed or routed."""

import json
import subprocess
import tempfile
from pathlib import Path

VERILOG = Path(__file__).parents[1] / "bluespec/verilog"
# Shift registers stay flip-flops: Yosys drops the clock enable of those that it infers.
SYNTHESIS = "synth_xilinx -top mkK1Core -flatten -abc9 -nowidelut -nosrl -noiopad"


def cells(stop_before: str = "") -> dict[str, int]:
    """Cell counts by type, at the end of synthesis or before one of its labelled steps."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "stat.json")
        script = (
            f"read_verilog -DBSV_NO_INITIAL_BLOCKS *.v; {SYNTHESIS} -run begin:{stop_before}; "
            f"tee -q -o {report} stat -json"
        )
        subprocess.run(["yosys", "-qq", "-p", script], cwd=VERILOG, check=True)
        counts: dict[str, int] = json.loads(report.read_bytes())["design"]["num_cells_by_type"]
    return counts


def resources() -> dict[str, float]:
    counts = cells()

    def total(*prefixes: str) -> int:
        return sum(count for cell, count in counts.items() if cell.startswith(prefixes))

    return {
        "dsp": total("DSP48E1"),
        "lut": total("LUT", "INV"),
        "ff": total("FD"),
        "bram36": total("RAMB36E1") + total("RAMB18E1") / 2,
    }
