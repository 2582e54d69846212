"""How fast a move goes: a clock s(t) along its path, within every joint's limits."""
