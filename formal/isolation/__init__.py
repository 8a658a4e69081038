"""Prove that the core's timing and its bus show no secret, and that it wipes them."""
