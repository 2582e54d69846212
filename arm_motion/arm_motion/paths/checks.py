"""Refuse a joint path that leaves a joint's range or runs into something."""

import math
from collections.abc import Collection

import numpy as np

from arm_description.model import ArmModel, Array
from arm_kinematics import Collisions
from arm_kinematics.collision import scene_of
from arm_kinematics.errors import OutOfRange
from arm_kinematics.proximity.scene import Hit
from arm_motion.cancellation import checkpoint
from arm_motion.errors import MoveError
from arm_motion.paths.curve import Curve, first_outside, resample
from arm_motion.paths.escape import Escape
from arm_motion.paths.segment import Segment

RANGE_ROUNDING = 1e-7  # rad or m
COLLISION_TRAVEL = 0.005  # m of the tool between two samples
COLLISION_STEP = 0.02  # rad or m of any joint between two samples
_BATCH = 500  # pieces of a path between two looks at whether the plan is still wanted


def amount(model: ArmModel, joint: int, value: float) -> str:
    """A joint's position as people read it."""
    if model.prismatic[joint]:
        return f"{1000 * value:.1f} mm"
    return f"{math.degrees(value):.1f} deg"


def check_range(model: ArmModel, path: Curve, length: float) -> None:
    """Check all of a path, which may be the first part of one of this `length`.

    A joint that starts outside its range may come back, but go no further.
    """
    start: Array = path.coefficients[0, 0]
    lower = np.minimum(model.lower, start) - RANGE_ROUNDING
    upper = np.maximum(model.upper, start) + RANGE_ROUNDING
    piece, joint = first_outside(path, lower, upper)
    if piece < 0:
        return
    s = np.append(
        np.linspace(path.knots[piece], path.knots[piece + 1], 50), path.knots[piece + 2 :]
    )
    values = path.values(s)[:, joint]
    excess = np.maximum(lower[joint] - values, values - upper[joint])
    figures = values[excess.argmax()], model.lower[joint], model.upper[joint]
    reason = str(OutOfRange(model.joint_names[joint], *figures, sliding=model.prismatic[joint]))
    raise MoveError("range", reason, float(s[(excess > 0).argmax()] / length))


def close_intervals(segment: Segment) -> Array:
    """The s at which depths and estimated shapes are looked at, from just after a path's start."""
    path = segment.path
    steps = np.abs(np.diff(path.values(path.knots), axis=0)).max(axis=1)
    needed = np.maximum(np.diff(segment.travel) / COLLISION_TRAVEL, steps / COLLISION_STEP)
    marks = np.append(0.0, np.cumsum(needed))
    count = max(math.ceil(marks[-1] - 1e-6), 1)
    return np.interp(np.arange(1, count + 1) * marks[-1] / count, marks, path.knots)


def first_hit(
    world: Collisions, path: Curve, distance: float = 0.0, but: Collection[tuple[str, str]] = ()
) -> Hit | None:
    """Where a path first brings a pair within `distance`, at any instant."""
    scene = scene_of(world)
    margins = scene.margins(distance, but)
    for first in range(0, len(path.coefficients), _BATCH):
        checkpoint()
        last = first + _BATCH
        if hit := scene.first_hit(
            path.knots[first : last + 1], path.coefficients[first:last], margins
        ):
            return hit
    return None


def check_collision(world: Collisions, segment: Segment) -> None:
    """A path may leave a collision, and enter none."""
    path = segment.path
    if not (hit := first_hit(world, path)):
        return
    escape, s = Escape(world, path.values(0.0)[0]), 0.0
    for following in close_intervals(segment).tolist() if escape.trapped else ():
        # The pairs that have still to part are judged by their depths, at close intervals.
        if hit := first_hit(world, stretch(path, s, following), but=escape.pairs):
            reason = f"{hit.first} would hit {hit.second}. {escape.advice()}"
            raise MoveError("collision", reason, (s + hit.s) / path.length)
        s = following
        if objection := escape.advance(path.values(s)[0]):
            raise MoveError("collision", objection, s / path.length)
        if not escape.trapped:
            hit = first_hit(world, stretch(path, s, path.length)) if s < path.length else None
            break
    if hit:
        reason = f"{hit.first} would hit {hit.second}"
        raise MoveError("collision", reason, (s + hit.s) / path.length)


def stretch(path: Curve, first: float, last: float) -> Curve:
    """The part of a path of cubics from one s to another."""
    inner = path.knots[(path.knots > first + 1e-7) & (path.knots < last - 1e-7)]
    return resample(path, np.concatenate([[first], inner, [last]]))
