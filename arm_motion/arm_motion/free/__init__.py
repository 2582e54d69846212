"""Free moves: search for a way round, shorten it, and round its corners."""
