"""Measure the kernel's latency in Icarus."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

_BENCH = """
module bench;
  reg clock = 0;
  integer cycle = -1;
  wire done;
  k1_field kernel (.ap_clk(clock), .ap_rst(cycle < 0), .ap_start(cycle >= 0), .ap_done(done),
                   .operation(32'd0), .a(256'd2), .b(256'd3));
  always #1 clock = !clock;
  always @(posedge clock) begin
    cycle <= cycle + 1;
    if (cycle >= 0 && done) $display("%0d", cycle);
    if (cycle >= 0 && done || cycle == 10000) $finish(0);
  end
endmodule
"""


def simulated_latency(rtl: Path) -> int:
    """Clock edges from ap_start to ap_done, for a product. `make equiv` proves it of all inputs."""
    with TemporaryDirectory() as folder:
        Path(folder, "bench.v").write_text(_BENCH, encoding="utf-8")
        compile_bench = ["iverilog", "-g2012", "-s", "bench", "bench.v", str(rtl.resolve())]
        subprocess.run(compile_bench, cwd=folder, check=True)
        return int(subprocess.check_output(["vvp", "a.out"], cwd=folder))
