"""`k1core deploy`: check a built design, load it into this board's fabric, and test it there."""
