"""Signed logs of frames. docs/log.md describes the commands, and docs/log-format.md the files."""
