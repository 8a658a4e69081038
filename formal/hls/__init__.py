"""The proof that RTL from an HLS tool equals a C function, whatever its schedule and its names."""
