"""`python -m k1core` is the `k1core` command."""

from ._cli import main

main(prog_name="k1core")
