"""Joint paths that carry the tool along a shape, on the branch where the arm starts."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from arm_description.model import Array, Tolerance
from arm_kinematics import Kinematics
from arm_kinematics.errors import IKError, OutOfReach
from arm_motion.errors import MoveError
from arm_motion.moves import (
    ArcMove,
    CartesianMove,
    CircleMove,
    LineMove,
    Move,
    SplineMove,
    Target,
    TraceMove,
)
from arm_motion.paths import shapes
from arm_motion.paths.checks import amount, check_range
from arm_motion.paths.continuation import Tracker
from arm_motion.paths.curve import Curve, fit
from arm_motion.paths.placements import MoveContext
from arm_motion.paths.segment import Segment, tool_rates, tool_steps
from arm_motion.paths.self_motion import self_motion
from arm_motion.plan import Note

ARRIVED = 0.01  # rad or m from the taught joints
LOOK_AHEAD = 5e-4  # m past a place where tracking stops
ANGLE_ROUNDING = 1e-5  # rad
NEARLY_CLOSED = 0.02  # of an arc's length, between its ends
ON_TRACE = 5e-6  # m from its first position
TRACE_STRAY = math.radians(0.5)  # its turns are only as exact as they were sampled
_EXACTLY = (0.0, 0.0)
_MOST_ENDS = 4


def tool_segments(context: MoveContext) -> list[Segment]:
    """The path of a Cartesian move; empty if it goes nowhere.

    At a singularity at either end, a segment of its own turns the joints while the tool stays put.
    """
    shape, target = _shape(context)
    try:
        return _segments(context, shape, target)
    except MoveError as refusal:
        if shape is None or target is None or refusal.cause == "branch":
            raise
        # A rounded target may lie a hair beyond a joint's range, or beyond the arm's reach.
        for end in context.near_misses(target, shapes.pose_at(shape, shape.length))[:_MOST_ENDS]:
            with suppress(MoveError):
                return _segments(context, *_shape(context, end))
        raise


def _segments(context: MoveContext, shape: Curve | None, target: Target | None) -> list[Segment]:
    taught = None
    if target is not None and target.joints is not None:
        taught = context.joints(target, context.start)
    segments = [] if shape is None else _depart(context, shape, taught)
    end = segments[-1].end if segments else context.start
    if taught is not None and np.abs(end - taught).max() > ARRIVED:
        segments.append(_arrive(context, end, taught))
    if shape is not None and target is not None and target.pose is not None:
        _check_orientation(context, shape, end)
    return segments


def remarks(index: int, move: Move, segments: Sequence[Segment]) -> Iterator[Note]:
    """What a user should know of the segments that were laid out for a move."""
    for segment in segments:
        if isinstance(segment.move, ArcMove) and (shape := segment.shape) is not None:
            gap = math.dist(*shape.values(np.array([0.0, shape.length]))[:, shapes.XYZ])
            if gap < NEARLY_CLOSED * shape.length:
                text = f"the arc starts {1000 * gap:.2g} mm from its end"
                yield Note(index, "arc", f"{text}, so it is nearly a whole circle")
        if segment.move is not move:
            model, turn = segment.tool.model, np.abs(segment.end - segment.path.values(0.0)[0])
            joint = int(turn.argmax())
            name = model.joint_names[joint]
            text = (
                f"at a singularity, {name} turns by {amount(model, joint, turn[joint])} "
                "while the tool stays put"
            )
            yield Note(index, "singularity", text, name)
        elif segment.shape is not None and _turns_partly(segment.tool):
            angle = max(
                _stray(segment.tool, segment.shape, s, segment.path.values(s)[0])
                for s in np.linspace(0.0, segment.path.length, 9)
            )
            if angle > (TRACE_STRAY if isinstance(move, TraceMove) else Tolerance().angle):
                text = f"the tool strays {math.degrees(angle):.1f} deg from the orientation asked"
                yield Note(index, "orientation", f"{text}, for want of joints")


def _shape(context: MoveContext, end: Array | None = None) -> tuple[Curve | None, Target | None]:
    """The move's shape, and the target that it ends at. `end` replaces that one's pose."""
    move, start = context.move, context.start_pose

    def pose(target: object, before: Array, given: Array | None = None) -> Array:
        wanted = context.pose(target, before) if given is None else given.copy()
        if context.tool.position_only:
            wanted[:3, :3] = start[:3, :3]
        return wanted

    match move:
        case LineMove(to=Target() as to):
            return shapes.line(start, pose(to, start, end)), to
        case ArcMove(to=Target() as to):
            return shapes.arc(start, pose(move.via, start)[:3, 3], pose(to, start, end)), to
        case SplineMove(points=[*_, Target() as to]):
            poses = [start]
            for point in move.points[:-1]:
                poses.append(pose(point, poses[-1]))
            return shapes.through([*poses, pose(to, poses[-1], end)]), to
        case TraceMove():
            return _traced(context, move), None
    assert isinstance(move, CircleMove)
    centre, axis = context.position(move.centre), context.axes @ np.asarray(move.axis)
    return shapes.circle(start, centre, axis, move.angle, move.turn_tool), None


def _traced(context: MoveContext, move: TraceMove) -> Curve:
    positions = context.position(np.zeros(3)) + np.asarray(move.positions) @ context.axes.T
    if (gap := math.dist(positions[0], context.start_pose[:3, 3])) > ON_TRACE:
        raise MoveError("invalid", f"the tool is {1000 * gap:.3g} mm from the first position")
    rotation, axis = context.axes @ np.asarray(move.rotation), np.asarray(context.model.tool_axis)
    return shapes.sampled(shapes.turned(positions, rotation, axis, np.asarray(move.turns)))


def _depart(context: MoveContext, shape: Curve, taught: Array | None) -> list[Segment]:
    """Follow the shape from the start, or from other joints that leave the tool where it is."""
    try:
        return [_follow(context, shape, context.start, taught)]
    except MoveError as error:
        if not context.tool.singularity(context.start).near:
            raise
        refusal = error
    ahead = shapes.pose_at(shape, LOOK_AHEAD)
    for joints in context.tool.ik_all(ahead, context.start, tolerance=_EXACTLY):
        turned = Tracker(context.tool).settle(shape.values(0.0), joints[None])
        if turned is None or not (turn := self_motion(context, context.start, turned[0])):
            continue
        try:
            return [turn, _follow(context, shape, turned[0], taught)]
        except MoveError as error:
            refusal = max(refusal, error, key=lambda e: e.fraction or 0.0)
    raise refusal


def _follow(context: MoveContext, shape: Curve, start: Array, taught: Array | None) -> Segment:
    detailed = isinstance(context.move, TraceMove)
    s, joints = Tracker(context.tool).follow(shape, start, taught, detailed)
    if len(s) < 4:
        raise _why_stuck(context.tool, shape, s[-1], joints[-1])
    path = fit(s, joints)
    check_range(context.model, path, shape.length)
    if s[-1] < shape.length:
        raise _why_stuck(context.tool, shape, s[-1], joints[-1])
    assert isinstance(context.move, CartesianMove)
    rates = tool_rates(context.move, s, *tool_steps(context.tool, joints))
    return Segment(context.move, context.tool, path, s, rates, shape)


def _why_stuck(tool: Kinematics, shape: Curve, s: float, joints: Array) -> MoveError:
    fraction = s / shape.length
    beyond = shapes.pose_at(shape, s + LOOK_AHEAD)
    rules: dict[str, Any] = {"position_only": len(joints) < 6, "tolerance": _EXACTLY}
    if not len(tool.ik_all(beyond, joints, limits=False, **rules)):
        reason = "the path leaves the arm's reach"
        try:
            tool.ik(shapes.pose_at(shape, shape.length), joints, **rules)
        except OutOfReach as error:
            reason += f", and ends {1000 * error.distance:.1f} mm beyond it"
        except IKError:
            pass
        return MoveError("reach", reason, fraction)
    kind = tool.singularity(joints).kind
    reason = f"the arm meets its {kind} singularity, past which this branch cannot reach"
    return MoveError("singularity", reason, fraction)


def _arrive(context: MoveContext, end: Array, taught: Array) -> Segment:
    if turn := self_motion(context, end, taught):
        return turn
    joint = int(np.abs(end - taught).argmax())
    model = context.model
    reason = (
        f"the path arrives with {model.joint_names[joint]} at {amount(model, joint, end[joint])}, "
        f"but the target has {amount(model, joint, taught[joint])}: only a joint move can change "
        "branch or turns"
    )
    raise MoveError("branch", reason, 1.0)


def _turns_partly(tool: Kinematics) -> bool:
    """Whether the arm has joints to turn the tool, but too few to turn it every way."""
    return not tool.position_only and len(tool.model.joint_names) < 6


def _stray(tool: Kinematics, shape: Curve, s: float, joints: Array) -> float:
    """The angle between the tool and its shape at one place."""
    change = tool.fk(joints)[:3, :3] - shapes.pose_at(shape, s)[:3, :3]
    return 2 * math.asin(min(np.linalg.norm(change) / math.sqrt(8), 1.0))


def _check_orientation(context: MoveContext, shape: Curve, end: Array) -> None:
    """An arm of four or five joints may stray on the way, but must end as a pose says."""
    if not _turns_partly(context.tool) or context.move.relative:
        return
    angle = _stray(context.tool, shape, shape.length, end)
    if angle > max(context.tolerance.angle, ANGLE_ROUNDING):
        reason = (
            f"with {len(end)} joints the tool ends {math.degrees(angle):.1f} deg from the target's "
            "orientation; give a position alone, or with a direction, to accept that"
        )
        raise MoveError("reach", reason, 1.0)
