"""Mamdani inference, run once to make the table that the fuzzy loop interpolates.

A variable's sets are a (7, 3) array: the left foot, peak and right foot of each triangle, from NB
to PB. `rules[i, j]` is the output set, -3 to 3, for error set `i` and rate set `j`.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from arm_controller.dsp.loops.interface import GainError
from arm_description.model import Array

SETS = {"NB": -3, "NM": -2, "NS": -1, "ZO": 0, "PS": 1, "PM": 2, "PB": 3}
GRID = 97  # points across each input; evenly spaced sets then have their corners on the grid
_STRIPS = 192  # into which the output's range is cut to find a centroid

_Rows = tuple[tuple[float, ...], ...]


def default_rule_base() -> dict[str, Array]:
    """Evenly spaced sets, and rules that add the error's set to the rate's."""
    levels = np.arange(-3.0, 4.0)
    sets = np.add.outer(levels, [-1, 0, 1]) / 3
    return {
        "error_sets": sets.copy(),
        "rate_sets": sets.copy(),
        "output_sets": sets,
        "rules": np.add.outer(levels, levels).clip(-3, 3),
    }


def compile_table(gains: Mapping[str, Array]) -> Array:
    """The output at each error (a row) and rate (a column), both from -1 to 1."""
    names = "error_sets", "rate_sets", "output_sets", "rules"
    return _compile(*(tuple(map(tuple, gains[name].tolist())) for name in names)).copy()


@lru_cache(maxsize=4)
def _compile(error_sets: _Rows, rate_sets: _Rows, output_sets: _Rows, rules: _Rows) -> Array:
    if not np.isin(rules, list(SETS.values())).all():
        raise GainError("rules", "must hold whole numbers from -3 (NB) to 3 (PB)")
    error, rate = _fuzzify("error_sets", error_sets), _fuzzify("rate_sets", rate_sets)
    lowest, highest = np.min(output_sets), np.max(output_sets)
    outputs = lowest + (highest - lowest) * (np.arange(_STRIPS) + 0.5) / _STRIPS
    shapes = _grades("output_sets", output_sets, outputs)
    if not shapes.any(axis=1).all():
        raise GainError("output_sets", "has a set that is too narrow beside the others")

    # A rule fires as strongly as its weaker premise, and a set as its strongest rule.
    strengths = np.zeros((len(SETS), GRID, GRID))
    for (i, j), level in np.ndenumerate(rules):
        strength = strengths[int(level) - SETS["NB"]]
        np.maximum(strength, np.minimum.outer(error[i], rate[j]), out=strength)

    # Each output set is cut off at its strength. The answer is the centroid of their union.
    table = np.empty((GRID, GRID))
    for row in range(GRID):
        union = np.minimum(strengths[:, row, :, None], shapes[:, None]).max(axis=0)
        table[row] = union @ outputs / union.sum(axis=1)

    at_rest = table[GRID // 2, GRID // 2]
    if abs(at_rest) > 1e-3:
        cause = f"and the sets give {at_rest:.3f}, not 0, with no error: the arm would not hold"
        raise GainError("rules", cause)
    return table - at_rest


def _fuzzify(name: str, sets: _Rows) -> Array:
    inputs = np.linspace(-1, 1, GRID)
    grades = _grades(name, sets, inputs)
    if len(gaps := inputs[grades.max(axis=0) < 1e-9]):
        raise GainError(name, f"must cover -1 to 1, but {gaps[0]:.2f} is in no set")
    return grades


def _grades(name: str, sets: _Rows, values: Array) -> Array:
    """How far each value (a column) belongs to each set (a row)."""
    for label, (left, peak, right) in zip(SETS, sets, strict=True):
        if not (left <= peak <= right and left < right):
            raise GainError(name, f"needs left foot, peak and right foot in rising order: {label}")
    return np.array([_triangle(values, *corners) for corners in sets])


def _triangle(values: Array, left: float, peak: float, right: float) -> Array:
    rising = np.interp(values, [left, peak], [0.0, 1.0], left=0.0)
    falling = np.interp(-values, [-right, -peak], [0.0, 1.0], left=0.0)
    return np.minimum(rising, falling)
