"""Flip single bits of the simulated core while it signs, and see what a host then gets."""
