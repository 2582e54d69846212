"""The open program: its life as a document, its edits and its files."""
