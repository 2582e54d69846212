"""The distance between convex shapes, by the algorithm of Gilbert, Johnson and Keerthi (GJK).

The gap between two shapes along any direction is a lower bound on their distance, and any point of
their difference gives an upper one. Each step improves both, so a question of the form "are they
further apart than this?" is usually settled by the first.
"""

import math
from typing import NamedTuple

import numpy as np

from arm_kinematics.kernels.compiled import Record, Records, formula, routine
from arm_kinematics.kernels.spatial import Frame, Vector, add, cross, dot, rotate, scale, subtract

BOX, CYLINDER, SPHERE, TRIANGLE, HALF_SPACE = range(5)
PRECISION = 1e-9  # m
EXACT = math.inf
_MOST_STEPS = 100
_TINY = 1e-300
HULL_CORNERS = 256
LANES = 32  # corners that vector instructions take at once
# A convex hull. Its corners are in units of a box's half edges, and fill whole `LANES`.
HULL = np.dtype([*((axis, "f4", (HULL_CORNERS,)) for axis in "xyz"), ("count", "i8")])


class Convex(NamedTuple):
    """The axes of its frame are its half edges, or for a triangle its corners. A sphere's are 0."""

    frame: Frame
    kind: int
    radius: float  # of a sphere about its origin that holds it
    hull: int  # if it is not 0, the shape is that hull and not its whole box


class _Simplex(NamedTuple):
    """The point nearest to the origin so far, and the first `size` corners, which span it."""

    nearest: Vector
    squared: float
    size: int
    a: Vector
    b: Vector
    c: Vector


@routine
def gap(
    moving: Convex, to: Frame, fixed: Convex, hulls: Records, enough: float, sure: float
) -> float:
    """A lower bound on the distance from `fixed` to the hull of `moving` and its copy at `to`.

    It is above `enough` just if the distance is, and the same holds for `sure` if that is positive.
    If `sure` is `EXACT`, a bound up to `enough` is the distance, or else is not positive.
    """
    skin = moving.radius * (moving.kind == SPHERE) + fixed.radius * (fixed.kind == SPHERE)
    v = away_from(fixed, scale(0.5, add(moving.frame.origin, to.origin)))
    simplex = _Simplex(v, math.inf, 0, v, v, v)
    standing = moving.frame == to
    lower, length = -math.inf, math.sqrt(dot(v, v))
    for _ in range(_MOST_STEPS):
        back = scale(-1.0, v)
        first = _support(moving, moving.frame, hulls, back)
        last = first if standing else _support(moving, to, hulls, back)
        w = subtract(
            first if dot(first, v) <= dot(last, v) else last, _support(fixed, fixed.frame, hulls, v)
        )
        lower = max(lower, dot(w, v) / length - skin)
        if lower > enough or fixed.kind == HALF_SPACE:
            break
        closer = _with(simplex, w)
        if closer.squared >= simplex.squared:
            break
        simplex, v, length = closer, closer.nearest, math.sqrt(closer.squared)
        upper = length - skin
        settled = upper <= enough and (sure <= 0.0 or not lower <= sure < upper)
        if upper <= max(lower, 0.0) + PRECISION or (settled and sure != EXACT):
            break
    return lower


@formula
def away_from(shape: Convex, point: Vector) -> Vector:
    """To a point from the nearest place in the shape's box: a good guess at what separates them."""
    frame = shape.frame
    if shape.kind == HALF_SPACE:
        return frame.z
    offset = outside = subtract(point, frame.origin)
    if shape.kind != TRIANGLE:
        for axis in (frame.x, frame.y, frame.z):
            share = dot(offset, axis) / (dot(axis, axis) + _TINY)
            outside = subtract(outside, scale(min(max(share, -1.0), 1.0), axis))
    return outside if dot(outside, outside) > 1e-20 else add(offset, Vector(1e-9, 2e-9, 3e-9))


@formula
def _support(shape: Convex, frame: Frame, hulls: Records, direction: Vector) -> Vector:
    """The shape's furthest point in a direction, if it were at `frame`."""
    kind = shape.kind
    x, y, z = dot(frame.x, direction), dot(frame.y, direction), dot(frame.z, direction)
    if kind == TRIANGLE:
        return add(frame.origin, frame.x if x >= max(y, z) else (frame.y if y >= z else frame.z))
    if kind == HALF_SPACE:
        return frame.origin
    if shape.hull:
        corner = _furthest_corner(hulls[shape.hull], x, y, z)
    elif kind == CYLINDER:
        shrink = 1.0 / math.sqrt(x * x + y * y + _TINY)
        corner = Vector(x * shrink, y * shrink, math.copysign(1.0, z))
    else:
        corner = Vector(math.copysign(1.0, x), math.copysign(1.0, y), math.copysign(1.0, z))
    return add(frame.origin, rotate(frame, corner))


@routine
def _furthest_corner(hull: Record, x: float, y: float, z: float) -> Vector:
    """Each corner's index rides in the low bits of its distance, so that the loop vectorises."""
    unit = 2.0**29 / (abs(x) + abs(y) + abs(z))
    i, j, k = np.float32(x * unit), np.float32(y * unit), np.float32(z * unit)
    best = np.int32(-(2**31))
    for n in range(hull.count):
        distance = np.int32(i * hull.x[n] + j * hull.y[n] + k * hull.z[n])
        best = max(best, np.int32(distance & -HULL_CORNERS | n))
    at = best & HULL_CORNERS - 1
    return Vector(np.float64(hull.x[at]), np.float64(hull.y[at]), np.float64(hull.z[at]))


@formula
def _with(old: _Simplex, w: Vector) -> _Simplex:
    """The nearest of the corner, edges and faces that the new point makes with the old corners."""
    best = _Simplex(w, dot(w, w), 1, w, w, w)
    a, b, c = old.a, old.b, old.c
    if old.size == 3 and _surround_origin(w, a, b, c):
        return _Simplex(w, 0.0, 1, w, w, w)
    for i in range(old.size):
        edge = subtract(a, w)
        share = -dot(w, edge) / dot(edge, edge)
        point = add(w, scale(share, edge))
        if 0.0 < share < 1.0 and dot(point, point) < best.squared:
            best = _Simplex(point, dot(point, point), 2, w, a, a)
        if old.size == 3 or (old.size == 2 and i == 0):
            normal = cross(edge, subtract(b, w))
            point = scale(dot(w, normal) / dot(normal, normal), normal)
            if _over_face(w, a, b, normal) and dot(point, point) < best.squared:
                best = _Simplex(point, dot(point, point), 3, w, a, b)
        a, b, c = b, c, a
    return best


@formula
def _over_face(a: Vector, b: Vector, c: Vector, normal: Vector) -> bool:
    """Whether the origin's foot on a triangle's plane is within it."""
    i, j, k = dot(cross(a, b), normal), dot(cross(b, c), normal), dot(cross(c, a), normal)
    return min(i, j, k) > 0.0


@formula
def _surround_origin(w: Vector, a: Vector, b: Vector, c: Vector) -> bool:
    """Whether each face makes a volume of one sign with the origin, by more than rounding."""
    ab, wc = cross(a, b), cross(w, c)
    volumes = dot(ab, c), -dot(ab, w), dot(wc, b), -dot(wc, a)
    return min(volumes) > 1e-20 or max(volumes) < -1e-20
