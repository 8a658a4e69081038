"""The Coq development, and the scripts that feed it and record its results."""
