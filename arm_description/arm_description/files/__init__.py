"""The files that people write: YAML with lines and units, the arm file, and the user's folders."""
