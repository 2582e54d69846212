"""One reader for each format. Each has `read(content, sheet)`."""
