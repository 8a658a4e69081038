"""The engine's microcode: formulas, the scheduler that turns them into ROM words, and a model."""
