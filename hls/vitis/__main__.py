"""What flow.sh does at each STAGE: `begin` before Vitis runs, and then after each of its steps."""

import re
import sys

import click

from evidence import runner
from hls.vitis import project
from hls.vitis.checks import OF_VITIS
from hls.vitis.outputs import WORK


@click.command(help=__doc__)
@click.argument("stage")
def main(stage: str) -> None:
    if stage != "begin":
        (check,) = (check for check in OF_VITIS if check.name == f"vitis-{stage}")
        sys.exit(not runner.run(check, resumed=True))
    for check in OF_VITIS:  # The earlier results go with the earlier outputs.
        runner.begin(check, "not-run")
    project.stage(WORK)
    # Only a top function is sure to keep its arguments' names as ports, which `make equiv` needs.
    config = project.CONFIG.read_text(encoding="utf-8")
    kernel_config = re.sub(r"(?m)^syn\.top=.*", "syn.top=k1_field", config)
    (WORK / "kernel_config.cfg").write_text(kernel_config, encoding="utf-8")


if __name__ == "__main__":
    main()
