"""The Verilog that is printed from Coq equals the terms that it is printed from."""
