"""Variables, branches, loops and routines: which step comes next, and with what values."""
