"""Piecewise polynomials: the one form that paths, q(s), and clocks, s(t), are kept in.

They are compiled here, not taken from SciPy, because the timing and tracking kernels evaluate them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arm_description.model import Array
from arm_kinematics.kernels.compiled import routine
from arm_kinematics.kernels.typed import Array1, Array2, Array3, typed_entry

VALUE, SLOPE, BEND = range(3)  # the rows of an evaluation: y, y' and y''


class Curve(NamedTuple):
    """`y(x) = sum(coefficients[k, p] * (x - knots[k])**p)` on piece k."""

    knots: Array1  # (pieces + 1,), increasing
    coefficients: Array3  # (pieces, degree + 1, dimensions)

    @property
    def length(self) -> float:
        """The last knot. The first is zero."""
        return float(self.knots[-1])

    def at(self, x: ArrayLike) -> Array:
        """Values, slopes and bends, (3, len(x), dimensions). `x` is clamped to the knots."""
        return _evaluate_all(self, np.atleast_1d(x))

    def values(self, x: ArrayLike) -> Array:
        """(len(x), dimensions)."""
        return self.at(x)[VALUE]


def hermite(knots: Array, values: Array, slopes: Array) -> Curve:
    """The cubics that have these values and slopes, each (len(knots), dimensions)."""
    _check_rows(knots, values, slopes)
    return Curve(knots - knots[0], _cubics(knots, values, slopes))


def spline(knots: Array, values: Array, end_slopes: Sequence[Array] | None = None) -> Curve:
    """The C2 cubic spline through `values`: clamped to `end_slopes`, or else natural."""
    slopes = np.zeros(values.shape)
    _check_rows(knots, values, slopes)
    if end_slopes is not None:
        slopes[0], slopes[-1] = end_slopes
    _solve_slopes(knots, values, slopes, end_slopes is not None)
    return hermite(knots, values, slopes)


def fit(knots: Array, values: Array) -> Curve:
    """The spline through close samples of a smooth function, as true at its ends as between."""
    _check_rows(knots, values, values)
    last = _first_slope(knots[:-5:-1], values[:-5:-1])
    return spline(knots, values, (_first_slope(knots[:4], values[:4]), last))


def resample(curve: Curve, knots: Array) -> Curve:
    """The stretch of a cubic curve that `knots` span. Exact if they include the curve's own."""
    values, slopes, _ = curve.at(knots)
    return hermite(knots, values, slopes)


def join(curves: Sequence[Curve]) -> Curve:
    """Curves of one degree, end to end."""
    offsets = np.cumsum([0.0] + [curve.length for curve in curves])
    knots = [curve.knots[:-1] + offset for curve, offset in zip(curves, offsets, strict=False)]
    return Curve(
        np.concatenate([*knots, offsets[-1:]]),
        np.concatenate([curve.coefficients for curve in curves]),
    )


def _check_rows(knots: Array, values: Array, slopes: Array) -> None:
    """The kernels check no index."""
    if not 2 <= len(knots) == len(values) or values.shape != slopes.shape:
        raise ValueError(f"no curve has {len(knots)} knots, {values.shape} and {slopes.shape}")


@routine
def find_piece(knots: Array, x: float) -> int:
    """The piece that holds `x`, or the nearest one."""
    low, high = 0, len(knots) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if knots[middle] <= x:
            low = middle
        else:
            high = middle
    return low


@routine
def evaluate(curve: Curve, piece: int, x: float, out: Array) -> None:
    """Fill `out`, (3, dimensions), with the value, slope and bend at `x`, by Horner's rule."""
    offset = min(max(x, curve.knots[0]), curve.knots[-1]) - curve.knots[piece]
    for axis in range(out.shape[1]):
        value = slope = bend = 0.0
        for power in range(curve.coefficients.shape[1] - 1, -1, -1):
            bend = bend * offset + 2.0 * slope
            slope = slope * offset + value
            value = value * offset + curve.coefficients[piece, power, axis]
        out[VALUE, axis], out[SLOPE, axis], out[BEND, axis] = value, slope, bend


@typed_entry
def first_outside(curve: Curve, lower: Array1, upper: Array1) -> tuple[int, int]:
    """The first piece of a cubic curve that leaves the bounds, and the axis; or (-1, -1)."""
    for piece in range(len(curve.coefficients)):
        width = curve.knots[piece + 1] - curve.knots[piece]
        for axis in range(len(lower)):
            d, c = curve.coefficients[piece, 0, axis], curve.coefficients[piece, 1, axis]
            b, a = curve.coefficients[piece, 2, axis], curve.coefficients[piece, 3, axis]
            # The roots of the slope, in the form that survives a = 0. NaN fails the test below.
            pivot = -(b + np.copysign(np.sqrt(b * b - 3.0 * a * c), b))
            for x in (width, pivot / (3.0 * a), c / pivot):
                value = ((a * x + b) * x + c) * x + d
                if 0.0 <= x <= width and not lower[axis] <= value <= upper[axis]:
                    return piece, axis
    return -1, -1


@typed_entry
def _evaluate_all(curve: Curve, xs: Array1) -> Array:
    dimensions = curve.coefficients.shape[2]
    result, point = np.empty((3, len(xs), dimensions)), np.empty((3, dimensions))
    for i in range(len(xs)):
        evaluate(curve, find_piece(curve.knots, xs[i]), xs[i], point)
        for order in range(3):
            for axis in range(dimensions):
                result[order, i, axis] = point[order, axis]
    return result


@typed_entry
def _cubics(knots: Array1, values: Array2, slopes: Array2) -> Array:
    result = np.empty((len(knots) - 1, 4, values.shape[1]))
    for k in range(len(result)):
        width = knots[k + 1] - knots[k]
        for axis in range(values.shape[1]):
            chord = (values[k + 1, axis] - values[k, axis]) / width
            before, after = slopes[k, axis] - chord, slopes[k + 1, axis] - chord
            result[k, 0, axis] = values[k, axis]
            result[k, 1, axis] = slopes[k, axis]
            result[k, 2, axis] = -(2.0 * before + after) / width
            result[k, 3, axis] = (before + after) / (width * width)
    return result


@typed_entry
def _solve_slopes(knots: Array1, values: Array2, slopes: Array2, clamped: bool) -> None:
    """Thomas's algorithm on the equations that make the bend continuous at each knot."""
    last = len(knots) - 1
    upper = np.zeros(last + 1)
    for k in range(int(clamped), last + 1 - int(clamped)):
        before, after = max(k - 1, 0), min(k + 1, last)
        left = 1.0 / (knots[k] - knots[before]) if k > 0 else 0.0
        right = 1.0 / (knots[after] - knots[k]) if k < last else 0.0
        pivot = 2.0 * (left + right) - left * upper[before]
        upper[k] = right / pivot
        for axis in range(values.shape[1]):
            rise = left * left * (values[k, axis] - values[before, axis])
            rise += right * right * (values[after, axis] - values[k, axis])
            slopes[k, axis] = (3.0 * rise - left * slopes[before, axis]) / pivot
    for k in range(last - 1, -1, -1):
        for axis in range(values.shape[1]):
            slopes[k, axis] -= upper[k] * slopes[k + 1, axis]


@typed_entry
def _first_slope(x: Array1, y: Array2) -> Array:
    """The slope at `x[0]` of Lagrange's polynomial through the points."""
    slope = np.zeros(y.shape[1])
    for i in range(1, len(x)):
        weight = 1.0 / (x[i] - x[0])
        for k in range(1, len(x)):
            if k != i:
                weight *= (x[0] - x[k]) / (x[i] - x[k])
        for axis in range(len(slope)):
            slope[axis] += weight * (y[i, axis] - y[0, axis])
    return slope
