"""The tool's path in space, with no arm: lines, arcs and splines.

A shape is a curve of (x, y, z, qw, qx, qy, qz) over s, the distance that the tool has travelled. A
tool that only turns counts its angle on a circle of `TURN_RADIUS`. No length gives None.
"""

import math
from collections.abc import Sequence

import numpy as np
from transforms3d.quaternions import mat2quat, qconjugate, qmult, quat2mat

from arm_description.model import Array
from arm_motion.errors import MoveError
from arm_motion.paths.curve import SLOPE, Curve, fit, spline

XYZ, WXYZ = slice(0, 3), slice(3, 7)
TURN_RADIUS = 0.1  # m
STILL = 1e-3  # m: a tool that travels less than this, and turns further, is turning on the spot
NO_LENGTH = 1e-8  # m
KNOT_ANGLE = 0.04  # rad between knots, which keeps a cubic within 1e-7 radii of a circle
LEAST_PACE = 0.2  # of the nominal: s keeps advancing where the tool doubles back


def pose_at(shape: Curve, s: float) -> Array:
    """The (4, 4) pose at a place on a shape."""
    return as_pose(shape.values(s)[0])


def as_pose(point: Array) -> Array:
    """A point of a shape as a (4, 4) pose."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = quat2mat(point[WXYZ]), point[XYZ]
    return pose


def as_point(pose: Array) -> Array:
    """A (4, 4) pose as a point of a shape."""
    return np.append(pose[:3, 3], mat2quat(pose[:3, :3]))


def line(start: Array, end: Array) -> Curve | None:
    """From one pose to another, turning evenly and the short way."""
    step = end[:3, 3] - start[:3, 3]
    axis, turn = _short_turn(start, end)
    along = _fractions(turn)
    positions = start[:3, 3] + np.outer(along, step)
    return _shape(along, math.hypot(*step), positions, start, axis, turn)


def arc(start: Array, via: Array, end: Array) -> Curve | None:
    """From one pose to another on the circle through the position `via`."""
    a, b = via - start[:3, 3], end[:3, 3] - start[:3, 3]
    longest = max(math.hypot(*a), math.hypot(*b))
    if longest < NO_LENGTH:
        return line(start, end)
    normal = np.cross(a, b)
    if math.hypot(*b) < 1e-5:
        raise MoveError("invalid", "the arc ends where it starts; give a circle's centre and axis")
    if math.hypot(*normal) < 1e-5 * longest:
        raise MoveError("invalid", "the start, via and end points are collinear: no arc fits them")
    to_centre = np.cross(a @ a * b - b @ b * a, normal) / (2 * normal @ normal)
    normal /= math.hypot(*normal)
    angle = math.atan2(np.cross(b, to_centre) @ normal, to_centre @ (to_centre - b)) % math.tau
    return _revolve(start, -to_centre, normal, angle, *_short_turn(start, end))


def circle(start: Array, centre: Array, axis: Array, angle: float, turn_tool: bool) -> Curve | None:
    """From a pose round the unit `axis` through `centre`."""
    spoke = start[:3, 3] - centre
    return _revolve(start, spoke - spoke @ axis * axis, axis, angle, axis, angle * turn_tool)


def through(poses: Sequence[Array]) -> Curve | None:
    """The natural cubic spline through poses, with knots as far apart as they are."""
    points = [as_point(poses[0])]
    for number, pose in enumerate(poses[1:], 1):
        point = as_point(pose)
        point[WXYZ] *= math.copysign(1, point[WXYZ] @ points[-1][WXYZ])  # the short way
        if math.dist(point[XYZ], points[-1][XYZ]) > 1e-6:
            points.append(point)
        elif math.dist(point[WXYZ], points[-1][WXYZ]) > 1e-4:
            reason = f"point {number} only turns the tool, which a spline cannot; use a line"
            raise MoveError("invalid", reason)
    if len(points) == 1:
        return None
    values = np.array(points)
    chords = np.linalg.norm(np.diff(values[:, XYZ], axis=0), axis=1)
    by_chord = spline(np.append(0.0, np.cumsum(chords)), values)
    u = subdivide(by_chord.knots, np.full(len(chords), 24))
    return fit(distances(by_chord, u, 1.0), by_chord.values(u))


def turned(positions: Array, rotation: Array, axis: Array, turns: Array | float) -> Array:
    """Points of a shape, at which the tool is turned from `rotation` about its own `axis`."""
    still = mat2quat(rotation)
    half = np.atleast_1d(turns)[:, None] / 2
    quaternions = np.cos(half) * still + np.sin(half) * qmult(still, (0.0, *axis))
    return np.hstack([np.atleast_2d(positions), quaternions])


def sampled(points: Array) -> Curve:
    """The curve of which `points` are close samples."""
    chords = np.linalg.norm(np.diff(points[:, XYZ], axis=0), axis=1)
    u = np.append(0.0, np.cumsum(chords))
    return fit(distances(fit(u, points), u, 1.0), points)


def distances(shape: Curve, u: Array, nominal_pace: float) -> Array:
    """How far the tool has travelled at each `u` of a shape with any parameter (Simpson's rule)."""
    velocity = shape.at(np.concatenate([u, (u[:-1] + u[1:]) / 2]))[SLOPE][:, XYZ]
    pace = ((velocity**2).sum(axis=1) ** 4 + (LEAST_PACE * nominal_pace) ** 8) ** (1 / 8)
    ends, middles = pace[: len(u)], pace[len(u) :]
    return np.append(0.0, np.cumsum(np.diff(u) * (ends[:-1] + 4 * middles + ends[1:]) / 6))


def subdivide(knots: Array, parts: Array) -> Array:
    """The knots, with each piece cut into that many equal parts."""
    marks = np.append(0, np.cumsum(np.ceil(parts)))
    return np.interp(np.arange(marks[-1] + 1), marks, knots)


def _short_turn(start: Array, end: Array) -> tuple[Array, float]:
    """The axis, in the base, and the angle of at most pi that take one orientation to another."""
    turn = np.array(qmult(mat2quat(end[:3, :3]), qconjugate(mat2quat(start[:3, :3]))))
    sine = math.hypot(*turn[1:])
    if sine == 0.0:
        return turn[1:], 0.0
    return turn[1:] / math.copysign(sine, turn[0]), 2 * math.atan2(sine, abs(turn[0]))


def _fractions(angle: float) -> Array:
    return np.linspace(0.0, 1.0, 4 + int(abs(angle) / KNOT_ANGLE))


def _revolve(
    start: Array, spoke: Array, normal: Array, angle: float, axis: Array, turn: float
) -> Curve | None:
    """`spoke` runs from the circle's centre to the start."""
    along = _fractions(max(abs(angle), abs(turn)))
    inward = np.outer(np.cos(along * angle) - 1, spoke)
    onward = np.outer(np.sin(along * angle), np.cross(normal, spoke))
    length = abs(angle) * math.hypot(*spoke)
    return _shape(along, length, start[:3, 3] + inward + onward, start, axis, turn)


def _shape(
    along: Array, length: float, positions: Array, start: Array, axis: Array, turn: float
) -> Curve | None:
    if length < STILL:
        length = max(length, TURN_RADIUS * abs(turn))
    if length < NO_LENGTH:
        return None
    half = along * turn / 2
    quaternions = qmult((np.cos(half), *np.outer(axis, np.sin(half))), mat2quat(start[:3, :3]))
    return fit(along * length, np.column_stack([positions, *quaternions]))
