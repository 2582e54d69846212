"""Changing a person's file, or deriving one from it, with all else left as it was typed."""
