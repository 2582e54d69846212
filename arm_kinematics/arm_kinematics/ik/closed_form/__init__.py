"""The textbook formulas for the common families of arms, and what finishes their answers."""
