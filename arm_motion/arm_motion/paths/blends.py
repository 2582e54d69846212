"""Corners: the ends of two segments are cut off, and a quintic joins what is left.

The quintic matches position, direction and curvature at both cuts. Between two Cartesian moves of
one tool it is drawn in space, so the corner stays in its plane and the tool keeps its speed.
Otherwise, or where the arm cannot follow that, it is drawn in joint space.
"""

from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics import Collisions
from arm_motion.errors import MoveError
from arm_motion.free.rules import tilt_at, upright_from
from arm_motion.moves import CartesianMove, FreeMove
from arm_motion.paths.checks import check_collision, check_range
from arm_motion.paths.continuation import Tracker
from arm_motion.paths.curve import SLOPE, VALUE, Curve, spline
from arm_motion.paths.segment import Segment, tool_rates, tool_steps
from arm_motion.paths.shapes import WXYZ, XYZ, distances

SMALLEST = 1e-5  # m: a corner with less room than this is a stop
HALVINGS = 4  # of a corner that does not fit, before it becomes a stop
KNOT_SPACING = 0.01  # m
# The coefficients of a quintic on [0, 1], from its value, slope and bend at 0 and then at 1.
QUINTIC = np.array(
    [
        [1, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [0, 0, 0.5, 0, 0, 0],
        [-10, -6, -1.5, 10, -4, 0.5],
        [15, 8, 1.5, -15, 7, -1],
        [-6, -3, -0.5, 6, -3, 0.5],
    ]
)


class Corner(NamedTuple):
    """A blend. Its first half belongs to the move before, and keeps that move's speed."""

    leave: float  # the s of the cut on the segment before
    rejoin: float  # and on the one after
    halves: tuple[Segment, Segment]


def blend(
    before: Segment, after: Segment, radius: float, world: Collisions
) -> tuple[Corner | None, str | None]:
    """The largest corner up to `radius` that fits, or None; and, if it had to shrink, how."""
    room = min(before.travel[-1], after.travel[-1]) / 2
    size, why = min(radius, room), "a blend may take only half of each move"
    for _ in range(HALVINGS):
        if size < SMALLEST:
            break
        try:
            corner = _corner(before, after, size, world)
        except MoveError as error:
            size, why = size / 2, error.reason
            continue
        if size > radius - SMALLEST:
            return corner, None
        return corner, f"the blend shrank from {1000 * radius:g} to {1000 * size:.1f} mm: {why}"
    return None, f"the blend became a stop: {why}" if radius >= SMALLEST else None


def _corner(before: Segment, after: Segment, size: float, world: Collisions) -> Corner:
    leave = float(np.interp(before.travel[-1] - size, before.travel, before.path.knots))
    rejoin = float(np.interp(size, after.travel, after.path.knots))
    paces = 2 * (before.path.length - leave), 2 * rejoin  # ds/du at the cuts
    half = max(8, int(size / KNOT_SPACING))
    u = np.linspace(0.0, 1.0, 2 * half + 1)
    ends = before.path.at(leave)[:, 0], after.path.at(rejoin)[:, 0]

    joints = _quintic(ends, paces).values(u)
    s = u * (paces[0] + u * (paces[1] - paces[0]) / 2)
    if before.shape is not None and after.shape is not None and before.tool is after.tool:
        poses = before.shape.at(leave)[:, 0], after.shape.at(rejoin)[:, 0]
        poses[1][:, WXYZ] *= np.copysign(1.0, _quaternion(before, -1) @ _quaternion(after, 0))
        shape = _quintic(poses, paces)
        if (exact := Tracker(before.tool).settle(shape.values(u[1:-1]), joints[1:-1])) is not None:
            joints[1:-1] = exact
            if all(np.linalg.norm(pose[SLOPE, XYZ]) > 0.9 for pose in poses):
                s = distances(shape, u, paces[0])

    path = spline(s, joints, [end[SLOPE] for end in ends])
    check_range(before.tool.model, path, path.length)
    first = _half(before, path, joints, slice(0, half))
    second = _half(after, path, joints, slice(half, 2 * half))
    _check_upright(before, joints[: half + 1])
    _check_upright(after, joints[half:])
    check_collision(world, first)
    check_collision(world, second)
    return Corner(leave, rejoin, (first, second))


def _check_upright(owner: Segment, joints: Array) -> None:
    if isinstance(owner.move, FreeMove) and owner.move.upright is not None:
        tool, start = owner.tool, owner.path.values(0.0)[0]
        up = tool.frames(start)[tool.model.root][:3, 2]
        upright = upright_from(tool, start, up, owner.move.upright)
        if max(tilt_at(tool, upright, q) for q in joints) > upright.tilt:
            raise MoveError("invalid", "the tool would tilt by more than upright allows")


def _quaternion(segment: Segment, knot: int) -> Array:
    assert segment.shape is not None
    return segment.shape.at(segment.shape.knots[knot])[VALUE, 0, WXYZ]


def _quintic(ends: tuple[Array, Array], paces: tuple[float, float]) -> Curve:
    """Over u from 0 to 1, between two (value, slope, bend) that are derivatives by s."""
    by_u = [end * [[1.0], [pace], [pace**2]] for end, pace in zip(ends, paces, strict=True)]
    return Curve(np.array([0.0, 1.0]), (QUINTIC @ np.concatenate(by_u))[None])


def _half(owner: Segment, path: Curve, joints: Array, pieces: slice) -> Segment:
    knots = slice(pieces.start, pieces.stop + 1)
    s = path.knots[knots] - path.knots[pieces.start]
    moved, turned = tool_steps(owner.tool, joints[knots])
    if isinstance(owner.move, CartesianMove):
        rates = tool_rates(owner.move, s, moved, turned)
    else:
        rates = np.full(len(moved), owner.rate[0])
    travel = np.append(0.0, np.cumsum(moved))
    return Segment(owner.move, owner.tool, Curve(s, path.coefficients[pieces]), travel, rates)
