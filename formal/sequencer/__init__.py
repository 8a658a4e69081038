"""The sequencer, the hash unit and the core against their models in Coq."""
