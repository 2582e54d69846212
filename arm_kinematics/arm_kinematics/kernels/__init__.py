"""What compiled code is written with: its decorators and cache, its vectors and its angles."""
