"""The check that runs on a board."""
