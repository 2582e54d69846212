"""The teach pendant, in a browser."""
