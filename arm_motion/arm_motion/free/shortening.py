"""Pull a way tight, and round its corners. A change is kept only if the arm may follow it."""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.kernels.compiled import copy_into, routine
from arm_kinematics.kernels.typed import Array1, Array2, lean_typed_entry
from arm_motion.cancellation import checkpoint
from arm_motion.free.space import Space, distance, is_free, mix, straighten
from arm_motion.paths.curve import Curve, hermite

ROUNDS = 2
SHORTCUTS = 12  # tried in each round
WORTH_A_CORNER = 0.02  # of the whole length: the least that a shortcut must save
WORTH_TRYING = 0.003  # and that moving a corner must
_PLACES = np.sort(np.random.default_rng(0).random((ROUNDS, SHORTCUTS, 2)))
_SHRINKINGS = 30  # of a corner, which then strays by under a micrometre


def shortened(space: Space, corners: Array) -> Array:
    """A way between the same ends, with fewer corners or none."""
    count, joints = corners.shape
    points = np.empty((count + ROUNDS * SHORTCUTS, joints))
    points[:count], work = corners, np.zeros((3, joints))
    for places in _PLACES:
        checkpoint()
        count = _tighten(space, points, count, places, work)
    return points[:count]


def rounded(space: Space, corners: Array) -> Curve:
    """Straight legs, joined by the largest corners that fit. Its bend is continuous.

    A corner is two pieces of a uniform cubic B-spline, so it stays within the legs' hull.
    """
    legs = np.linalg.norm(np.diff(corners, axis=0) * space.weights, axis=1)
    slopes = np.diff(corners, axis=0) / legs[:, None]
    along, room = np.cumsum(legs), 0.49 * legs
    room[[0, -1]] *= 2
    knots, values, tangents = [0.0], [corners[0]], [slopes[0]]
    for i, corner in enumerate(corners[1:-1]):
        checkpoint()
        before, after, size = slopes[i], slopes[i + 1], min(room[i], room[i + 1])
        for _ in range(_SHRINKINGS):
            leave, bow, rejoin = (
                corner - size * before,
                size * (after - before) / 6,
                corner + size * after,
            )
            middle = corner + bow
            if passable(space, leave, middle, bow) and passable(space, rejoin, middle, bow):
                break
            size *= 0.6
        knots += [along[i] - size, along[i], along[i] + size]
        values += [leave, middle, rejoin]
        tangents += [before, (before + after) / 2, after]
    return hermite(
        np.array([*knots, along[-1]]),
        np.array([*values, corners[-1]]),
        np.array([*tangents, slopes[-1]]),
    )


@lean_typed_entry
def passable(space: Space, a: Array1, b: Array1, bow: Array1) -> bool:
    """`is_free`, for Python."""
    return is_free(space, a, b, 0.5, bow)


@lean_typed_entry
def _tighten(space: Space, points: Array2, count: int, places: Array2, work: Array2) -> int:
    """Skip corners, cut across between `places`, and move corners. Returns how many are left."""
    weights, first, last, straight = space.weights, work[0], work[1], work[2]
    upright = space.upright.tilt < math.pi
    for phase in range(3):
        i = 0
        while i < count - 2:
            for k in range(min(i + 12, count - 1), i + 1, -1):
                if is_free(space, points[i], points[k], 0.5, straight):
                    count = _splice(points, count, i, k, work[:0])
                    break
            i += 1
        whole = _length(weights, points, count)

        for place in places[: len(places) * (phase == 0)]:
            whole = _length(weights, points, count)
            i = _locate(weights, points, count, place[0] * whole, first)
            k = _locate(weights, points, count, place[1] * whole, last)
            saved = (place[1] - place[0]) * whole - distance(weights, first, last)
            if saved > WORTH_A_CORNER * whole and is_free(space, first, last, 0.5, straight):
                count = _splice(points, count, i, k + 1, work[:2])

        for i in range(1, count - 1 if phase == 1 else 1):
            before, corner, after = points[i - 1], points[i], points[i + 1]
            # Towards the chord: all joints by half, then each alone, then all by a quarter.
            for joint in range(-1, len(weights) + 1):
                old = distance(weights, before, corner) + distance(weights, corner, after)
                mix(before, after, distance(weights, before, corner) / old, last)
                alone = 0 <= joint < len(weights)
                mix(corner, last, 0.0 if alone else (0.5 if joint < 0 else 0.25), first)
                if alone:
                    first[joint] = last[joint]
                if upright:
                    straighten(space.upright, space.lower, space.upper, first)
                new = distance(weights, before, first) + distance(weights, first, after)
                if (
                    old - new > WORTH_TRYING * whole
                    and is_free(space, before, first, 1.0, straight)
                    and is_free(space, first, after, 0.5, straight)
                ):
                    copy_into(corner, first)
    return count


@routine
def _length(weights: Array, points: Array, count: int) -> float:
    length = 0.0
    for i in range(count - 1):
        length += distance(weights, points[i], points[i + 1])
    return length


@routine
def _locate(weights: Array, points: Array, count: int, along: float, out: Array) -> int:
    """Fill `out` with the point so far along, and return the corner before it."""
    i, leg = 0, distance(weights, points[0], points[1])
    while along > leg and i < count - 2:
        i, along = i + 1, along - leg
        leg = distance(weights, points[i], points[i + 1])
    mix(points[i], points[i + 1], along / leg, out)
    return i


@routine
def _splice(points: Array, count: int, first: int, last: int, between: Array) -> int:
    """Put `between` in place of the corners between two others. Returns the new count."""
    shift = first + 1 + len(between) - last
    for n in range(count - last):
        i = count - 1 - n if shift > 0 else last + n
        copy_into(points[i + shift], points[i])
    for i in range(len(between)):
        copy_into(points[first + 1 + i], between[i])
    return count + shift
