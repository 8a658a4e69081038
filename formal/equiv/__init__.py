"""The proofs that the arithmetic units of the Verilog equal the extracted C."""
