"""Build support: the toolchain, claim records and benchmarks."""
