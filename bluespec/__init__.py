"""The engine: its register map, microcode and the generation of its Verilog."""
