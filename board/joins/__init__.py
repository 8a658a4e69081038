"""The ledger of all that the lemmas about the board design and its signing core assume."""
