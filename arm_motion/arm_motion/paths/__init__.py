"""Where a move goes: its path q(s) in joint space, with no time in it yet."""
