"""Cut a stroke at its sharp corners, and round its other kinks within a tolerance.

Where the tangent of p(s) jumps by D at s = k, the path gets the correction

    D w (1 - |s - k| / w)^3 / 6,   for |s - k| < w.

On a polyline that is the average over a triangular window of half-width w, so the kinks of short
lines cancel and a curve comes out. Arcs and lines with no kink nearby stay as they are. The width
varies along the path, and shrinks wherever the path would leave its tolerance.
"""

import math
from itertools import pairwise

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from arm_description.model import Array
from arm_motion.cancellation import checkpoint
from arm_motion.drawings.drawing import ranks
from arm_motion.paths.curve import SLOPE, Curve, fit
from arm_motion.paths.shapes import subdivide

ACCURACY = 1e-6  # m, with which a curve is followed
NO_LENGTH = 1e-7  # m
NO_KINK = 1e-5  # rad
RESERVE = 4e-6  # m of the tolerance, for the spline through the joints
WIDEST = 0.004  # m of a window, unless the tolerance is large
NARROWEST = 1.5e-4  # m: at a corner that needs a narrower window, a stop is as quick
SHARP = np.radians([17, 135])  # it never stops at a corner that turns less, and always if more
LONGEST_STEP = 0.01  # m between points
GROWTH = 0.25  # of a step, per length of path
_HALVES = np.array([[8, 0, 0, 0], [4, 4, 0, 0], [2, 4, 2, 0], [1, 3, 3, 1]]) / 8


def smooth(curves: Array, tolerance: float) -> list[Array]:
    """The runs of a stroke from each stop to the next, as points close enough for a spline."""
    path, kinks, radii = _by_length(curves)
    tolerance = 0.97 * tolerance - RESERVE
    stops = _stops(path, kinks, tolerance)
    runs = []
    for first, last in pairwise(stops):
        part = Curve(
            path.knots[first : last + 1] - path.knots[first], path.coefficients[first:last]
        )
        points = _rounded(part, kinks[first : last - 1], radii[first:last], tolerance)
        runs.append(points[np.append(True, _norm(np.diff(points, axis=0)) > NO_LENGTH / 100)])
    return runs


def _norm(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def _gentle(curves: Array) -> tuple[Array, Array]:
    """The curves, halved until each is nearly an arc that turns little; and which are lines."""
    while True:
        legs = np.diff(curves, axis=1)
        chord, sizes = curves[:, 3] - curves[:, 0], _norm(legs)
        length = _norm(chord)
        along = np.einsum("nkd,nd->nk", legs, chord) / (length[:, None] + 1e-300)
        across = np.sqrt(np.maximum(sizes**2 - along**2, 0.0)).max(axis=1)
        line = (across < ACCURACY / 20) & (along.min(axis=1) > -ACCURACY) & (length > 0)
        line |= sizes.sum(axis=1) < ACCURACY
        uneven = np.ptp(sizes, axis=1) / (sizes.max(axis=1) + 1e-300)
        even = (uneven < 0.3) & (uneven * across < ACCURACY) & (along.min(axis=1) > 0)
        split = ~line & ~(even & (across < 0.05 * length))
        if not split.any():
            return curves[length > 0], line[length > 0]
        first = np.flatnonzero(split) + np.arange(split.sum())
        whole, curves = curves[split], np.repeat(curves, 1 + split, axis=0)
        curves[first], curves[first + 1] = _HALVES @ whole, _HALVES[::-1, ::-1] @ whole


def _by_length(curves: Array) -> tuple[Curve, Array, Array]:
    """The stroke by length, its tangent's jump at each inner knot, and each piece's radius."""
    curves, line = _gentle(curves)
    kept = _norm(curves[:, 3] - curves[:, 0]) > NO_LENGTH / 100
    curves, line = curves[kept], line[kept]
    chord = curves[:, 3] - curves[:, 0]
    ends = np.where(line[:, None, None], chord[:, None], np.diff(curves, axis=1)[:, ::2])
    ends /= _norm(ends)[:, :, None]
    turn = _norm(ends - (chord / _norm(chord)[:, None])[:, None]).sum(axis=1)
    length = (_norm(chord) * (1 + turn**2 / 24))[:, None]
    before, after = ends[:, 0] - chord / length, ends[:, 1] - chord / length
    powers = curves[:, 0], ends[:, 0], -(2 * before + after) / length, (before + after) / length**2
    path = Curve(np.append(0.0, np.cumsum(length)), np.stack(powers, axis=1))
    return path, ends[1:, 0] - ends[:-1, 1], length[:, 0] / (turn + 1e-12)


def _stops(path: Curve, kinks: Array, tolerance: float) -> list[int]:
    """The knots at both ends and at sharp corners. A jog within the tolerance is no corner."""
    sharp = np.clip(6 * tolerance / NARROWEST, *(2 * np.sin(SHARP / 2)))
    knots = 1 + np.flatnonzero(_norm(kinks) > sharp)
    s = path.knots[knots]
    reach = np.minimum(4 * tolerance, np.minimum(s, path.length - s))
    around = path.values((s + reach * np.array([[-1], [0], [1]])).ravel()).reshape(3, -1, 3)
    turns = _norm(around[0] - 2 * around[1] + around[2]) / reach
    stops, last = [0], 0.0
    for knot, at in zip(knots[turns > sharp], s[turns > sharp], strict=True):
        if at - last > tolerance / 2 and min(at, path.length - at) > 2 * tolerance:
            last = at
            stops.append(int(knot))
    return [*stops, len(path.coefficients)]


class _Cones:
    """The highest function that is at most `heights` at `sites`, and never steeper than `slope`."""

    def __init__(self, sites: Array, heights: Array, slope: float) -> None:
        order = sites.argsort(kind="stable")
        self._sites, self._slope = sites[order], slope
        rising, falling = (heights - slope * sites)[order], (heights + slope * sites)[order]
        self._left = np.append(np.inf, np.minimum.accumulate(rising))
        self._right = np.append(np.minimum.accumulate(falling[::-1])[::-1], np.inf)

    def __call__(self, s: Array) -> Array:
        i = self._sites.searchsorted(s)
        return np.minimum(self._left[i] + self._slope * s, self._right[i] - self._slope * s)


def _rounded(path: Curve, kinks: Array, radii: Array, tolerance: float) -> Array:
    sizes, length = _norm(kinks), path.length
    s = np.linspace(0.0, length, max(math.ceil(length / LONGEST_STEP), 4) + 1)
    if (bent := radii < 1e3).any():
        steps = np.minimum(0.1 * radii[bent], np.sqrt(50 * ACCURACY * radii[bent]))
        sites = np.concatenate([path.knots[:-1][bent], path.knots[1:][bent]])
        s = _refined(s, _Cones(sites, np.tile(steps, 2), GROWTH / 2))
    if not (kinked := sizes > NO_KINK).any():
        return path.values(s)

    at, kinks, sizes = path.knots[1:-1][kinked], kinks[kinked], sizes[kinked]
    widest = min(max(WIDEST, 10 * tolerance), length)
    alone = 5.9 * tolerance / sizes  # the width that suits a kink with no other near it
    room = np.diff(at, prepend=-np.inf, append=np.inf)
    crowded = np.minimum(room[:-1], room[1:]) < alone
    sites, widths = at, np.where(crowded, widest, np.minimum(alone, widest))
    # Mirrored and reversed, the kinks leave both ends where they are.
    mirrored = np.concatenate([-at[::-1], at, 2 * length - at[::-1]])
    jumps = np.concatenate([-kinks[::-1], kinks, -kinks[::-1]])
    exact = path.values(at)
    while True:
        checkpoint()
        s = _refined(s, _Cones(sites, widths / 4, GROWTH))
        width = np.minimum(_Cones(sites, widths, 2 * GROWTH)(s), widest)
        width = uniform_filter1d(minimum_filter1d(width, 13), 5)
        shift = _correction(s, width, mirrored, jumps)
        rounded = fit(s, path.values(s) + shift)
        excess = np.append(_norm(rounded.values(at) - exact), _norm(shift)) / tolerance
        if not (over := excess > 1).any():
            return _sampled(rounded)
        where = np.append(at, s)[over]
        narrower = np.interp(where, s, width) * np.clip(0.9 / np.sqrt(excess[over]), 0.3, 0.85)
        sites, widths = np.append(sites, where), np.append(widths, narrower)


def _sampled(curve: Curve) -> Array:
    """Its knots, and more points where it turns, so that their chords tell the speed along it."""
    slopes = curve.at(curve.knots)[SLOPE]
    turns = _norm(np.diff(slopes / (_norm(slopes)[:, None] + 1e-300), axis=0))
    return curve.values(subdivide(curve.knots, np.clip(turns / 0.12, 1, 6)))


def _refined(s: Array, step: _Cones) -> Array:
    """The grid with its cells halved until none is much longer than `step` says."""
    while True:
        middles = (s[:-1] + s[1:]) / 2
        long = np.diff(s) > np.maximum(1.3 * step(middles), NO_LENGTH)
        if not long.any():
            return s
        s = np.sort(np.concatenate([s, middles[long]]), kind="stable")


def _correction(s: Array, width: Array, at: Array, jumps: Array) -> Array:
    first = at.searchsorted(s - width)
    counts = at.searchsorted(s + width) - first
    point, kink = np.repeat(np.arange(len(s)), counts), np.repeat(first, counts) + ranks(counts)
    weight = width[point] / 6 * (1 - np.abs(s[point] - at[kink]) / width[point]) ** 3
    return np.column_stack([np.bincount(point, weight * axis, len(s)) for axis in jumps[kink].T])
