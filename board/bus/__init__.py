"""The proof that the board design keeps the bus rules, and answers in time."""
