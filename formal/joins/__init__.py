"""Shows, on the elaborated harnesses, that no lemma assumes more than another proves. Trusted."""
