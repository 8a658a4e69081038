"""Plant machine-chosen bugs in copies of the design, and see which check catches each."""
