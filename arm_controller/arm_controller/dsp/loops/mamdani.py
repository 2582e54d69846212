"""Mamdani inference, run once to make the table that the fuzzy loop interpolates."""

from functools import cache

import numpy as np

from arm_description.model import Array

GRID = 97


@cache
def default_table() -> Array:
    """Seven even triangles on each axis; min-max inference; the centroid."""
    peaks = np.linspace(-1, 1, 7)
    inputs, outputs = np.linspace(-1, 1, GRID), np.linspace(-4 / 3, 4 / 3, 161)
    grade = np.maximum(1 - 3 * abs(inputs - peaks[:, None]), 0)
    shape = np.maximum(1 - 3 * abs(outputs - peaks[:, None]), 0)
    strength = np.zeros((7, GRID, GRID))
    for i, j in np.ndindex(7, 7):
        fired = strength[np.clip(i + j - 3, 0, 6)]
        np.maximum(fired, np.minimum.outer(grade[i], grade[j]), out=fired)
    union = np.zeros((GRID, GRID, len(outputs)))
    for fired, member in zip(strength, shape, strict=True):
        np.maximum(union, np.minimum.outer(fired, member), out=union)
    return union @ outputs / union.sum(axis=-1)
