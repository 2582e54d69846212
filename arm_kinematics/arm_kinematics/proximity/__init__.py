"""The one collision checker: how near an arm comes to things, at a pose or along a path."""
