"""The one reader of the extracted C, and its printers for Coq and Verilog. All of it is trusted."""
