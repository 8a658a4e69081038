"""The ledger of all that the lemmas about the board design and its cores assume."""
