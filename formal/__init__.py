"""SymbiYosys and CBMC harnesses, and the bugs planted to show that each proof can fail."""
