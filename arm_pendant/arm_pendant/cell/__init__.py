"""The live cell: showing it, editing its file, and teaching its frames and tools."""
