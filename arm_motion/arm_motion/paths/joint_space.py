"""Paths in joint space: straight, and through or near via points."""

import numpy as np

from arm_description.model import ArmModel, Array
from arm_kinematics import Kinematics
from arm_motion.moves import JointMove, Move, ViaMove
from arm_motion.paths.curve import Curve, hermite, resample, spline
from arm_motion.paths.placements import MoveContext
from arm_motion.paths.segment import Segment, tool_steps
from arm_motion.paths.shapes import TURN_RADIUS, subdivide
from arm_motion.plan import LIMIT_SHARE

NO_MOTION = 1e-9  # rad or m
KNOT_STEP = 0.05  # rad or m of any joint between knots
PARABOLA_SHARE = 0.7  # of the acceleration limit: the DSP's cubics overshoot a jump by a third


def joint_segments(context: MoveContext) -> list[Segment]:
    """The path of a joint or via move; empty if it goes nowhere."""
    move = context.move
    assert isinstance(move, JointMove | ViaMove)
    points = [context.start]
    for target in [move.to] if isinstance(move, JointMove) else move.points:
        joints = context.joints(target, points[-1])
        if np.abs(joints - points[-1]).max() > NO_MOTION:
            points.append(joints)
    return [through_joints(move, context.tool, np.array(points))] if len(points) > 1 else []


def through_joints(move: Move, tool: Kinematics, points: Array) -> Segment:
    """The path along distinct `points`, spaced by the time that each leg takes at full speed."""
    legs = (np.abs(np.diff(points, axis=0)) / tool.model.max_velocity).max(axis=1)
    times, rate = np.append(0.0, np.cumsum(legs)), np.inf
    if not isinstance(move, ViaMove) or move.profile == "cubic" or len(points) == 2:
        curve = spline(times, points)
    elif move.profile == "bspline":
        curve = _bspline(times, points)
    else:
        rate = min(1.0 if move.duration else move.speed, LIMIT_SHARE)
        curve = _parabolic(tool.model, times, points, rate**2 / move.acceleration)
    return along_curve(move, tool, curve, rate)


def along_curve(move: Move, tool: Kinematics, curve: Curve, rate: float = np.inf) -> Segment:
    """The segment on a curve of cubics, whose own parameter may grow at `rate` at most."""
    steps = np.abs(np.diff(curve.values(curve.knots), axis=0)).max(axis=1)
    knots = subdivide(curve.knots, np.maximum(steps / KNOT_STEP, 8 if len(steps) < 100 else 3))
    joints, slopes, _ = curve.at(knots)
    swing = TURN_RADIUS * np.abs(np.diff(joints, axis=0)).max(axis=1)
    travel = np.append(0.0, np.cumsum(np.maximum(tool_steps(tool, joints)[0], swing)))
    scale = travel[-1] / knots[-1]
    path = hermite(knots * scale, joints, slopes / scale)
    return Segment(move, tool, path, travel, np.full(len(swing), rate * scale))


def _bspline(times: Array, points: Array) -> Curve:
    """The clamped B-spline of the control points, with de Boor's averaged knots."""
    from scipy.interpolate import BSpline  # slow to import, which `Planner.warm_up` does

    degree = min(3, len(points) - 1)
    inner = np.convolve(times, np.ones(degree) / degree, "valid")[1:-1]
    knots = np.concatenate([times[:1], inner, times[-1:]])
    curve = BSpline(np.pad(knots, degree, "edge"), points, degree)
    return hermite(knots, curve(knots), curve(knots, 1))


def _parabolic(model: ArmModel, times: Array, points: Array, haste: float) -> Curve:
    """Straight legs, with the smallest parabola at each corner that needs no slowing down."""
    legs = np.diff(times)
    slopes = np.diff(points, axis=0) / legs[:, None]
    turn = (np.abs(np.diff(slopes, axis=0)) / model.max_acceleration).max(axis=1)
    room = 0.499 * np.minimum(legs[:-1], legs[1:])
    half = np.clip(haste * turn / (2 * PARABOLA_SHARE), 0.01 * room, room)
    knots = np.concatenate([[0.0], times[1:-1] - half, times[1:-1] + half, times[-1:]])
    straight = Curve(times, np.stack([points[:-1], slopes], axis=1))
    return resample(straight, np.sort(knots))  # a cubic that joins two legs evenly is a parabola
