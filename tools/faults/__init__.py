"""Flip single bits of the simulated core while it uses a key, and see what a host then gets."""
