"""Rule out, in compiled code, the pairs of shapes that are certainly apart.

Each shape lies within a box or a cylinder. The gap between two of those along any direction is a
lower bound on the shapes' distance, so only pairs with no wide gap need Coal's exact answer.
"""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.compiled import Record, Records, entry, formula, routine
from arm_kinematics.spatial import (
    Frame,
    Vector,
    compose,
    cross,
    dot,
    load,
    norm,
    screw,
    store,
    subtract,
)
from arm_kinematics.trig import from_radians

# Links that move together. Body 0 is fixed to the base; the others are as the axes of `CHAIN`.
BODY = np.dtype(
    [("parent", "i8"), ("origin", "f8", (3, 4)), ("driver", "i8"), ("turn", "f8"), ("slide", "f8")]
)
BOUND = np.dtype(
    [
        ("body", "i8"),
        ("placement", "f8", (3, 4)),  # of its centre, in the body
        ("half_size", "f8", (3,)),
        ("radius", "f8"),  # of a sphere around it
        ("round", "?"),  # a cylinder along z, or else a box
    ],
    align=True,
)
PAIR = np.dtype([("first", "i8"), ("second", "i8")])


@entry
def next_near_row(
    bodies: Records,
    bounds: Records,
    pairs: Records,
    rows: Array,
    within: float,
    poses: Array,
    gaps: Array,
) -> int:
    """The first row of joint positions with a gap of `within` or less, or else their count.

    For that row, `poses` has each bound's pose in the base and `gaps` each pair's lower bound.
    """
    body_poses = np.empty((len(bodies), 4, 4))
    store(load(bodies[0].origin), body_poses[0])
    for row in range(len(rows)):
        for i in range(1, len(bodies)):
            body, value = bodies[i], rows[row, bodies[i].driver]
            at_zero = compose(load(body_poses[body.parent]), load(body.origin))
            store(
                screw(at_zero, from_radians(body.turn * value), body.slide * value), body_poses[i]
            )
        for i in range(len(bounds)):
            store(compose(load(body_poses[bounds[i].body]), load(bounds[i].placement)), poses[i])
        near = False
        for i in range(len(pairs)):
            a, b = pairs[i].first, pairs[i].second
            gaps[i] = _gap(bounds[a], load(poses[a]), bounds[b], load(poses[b]), within)
            near |= gaps[i] <= within
        if near:
            return row
    return len(rows)


@formula
def _gap(a: Record, at_a: Frame, b: Record, at_b: Frame, enough: float) -> float:
    gap = norm(subtract(at_b.origin, at_a.origin)) - a.radius - b.radius
    return gap if gap > enough else _widest_gap(a, at_a, b, at_b, enough)


@routine
def _widest_gap(a: Record, at_a: Frame, b: Record, at_b: Frame, enough: float) -> float:
    """Try the directions that can separate two boxes, and those out from a cylinder's axis."""
    between = subtract(at_b.origin, at_a.origin)
    faces = (at_b.z, at_a.z, at_b.x, at_b.y, at_a.x, at_a.y, between)
    sideways = (cross(at_a.z, cross(between, at_a.z)), cross(at_b.z, cross(between, at_b.z)))
    widest = -math.inf
    for direction in faces + sideways:
        widest = max(widest, _gap_along(direction, a, at_a, b, at_b))
        if widest > enough:
            return widest
    for edge_a in (at_a.z, at_a.x, at_a.y):
        for edge_b in (at_b.z, at_b.x, at_b.y):
            widest = max(widest, _gap_along(cross(edge_a, edge_b), a, at_a, b, at_b))
    return widest


@formula
def _gap_along(direction: Vector, a: Record, at_a: Frame, b: Record, at_b: Frame) -> float:
    length = norm(direction)
    apart = abs(dot(direction, subtract(at_b.origin, at_a.origin)))
    gap = apart - _extent(a, at_a, direction) - _extent(b, at_b, direction)
    return gap / length if length > 1e-9 else -math.inf


@formula
def _extent(bound: Record, at: Frame, direction: Vector) -> float:
    """How far the bound goes from its centre along `direction`, times that vector's length."""
    x = bound.half_size[0] * abs(dot(at.x, direction))
    y = bound.half_size[1] * abs(dot(at.y, direction))
    z = bound.half_size[2] * abs(dot(at.z, direction))
    return z + (math.sqrt(x * x + y * y) if bound.round else x + y)
