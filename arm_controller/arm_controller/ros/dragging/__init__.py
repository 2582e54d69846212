"""Dragging the tool in RViz: an interactive marker, its ghost and its menu."""
