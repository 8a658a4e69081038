"""Count the Cortex-A9 instructions that Debian's builds of the libraries need for an operation."""
