"""The cycles that each command takes on the simulated core."""
