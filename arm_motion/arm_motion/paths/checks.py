"""Refuse a joint path that leaves a joint's range or runs into something."""

import math

import numpy as np

from arm_description.model import ArmModel, Array
from arm_kinematics import Collisions
from arm_kinematics.errors import OutOfRange
from arm_motion.errors import MoveError
from arm_motion.paths.curve import Curve, first_outside
from arm_motion.paths.escape import Escape
from arm_motion.paths.segment import Segment

RANGE_ROUNDING = 1e-7  # rad or m
COLLISION_TRAVEL = 0.005  # m of the tool between checks
COLLISION_STEP = 0.02  # rad or m of any joint between checks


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
    """The s at which a path is checked for collisions, from just after its start."""
    path = segment.path
    steps = np.abs(np.diff(path.values(path.knots), axis=0)).max(axis=1)
    needed = np.maximum(np.diff(segment.travel) / COLLISION_TRAVEL, steps / COLLISION_STEP)
    marks = np.append(0.0, np.cumsum(needed))
    count = max(math.ceil(marks[-1] - 1e-6), 1)
    return np.interp(np.arange(1, count + 1) * marks[-1] / count, marks, path.knots)


def check_collision(world: Collisions, segment: Segment) -> None:
    """A path may leave a collision, and enter none."""
    path, s = segment.path, close_intervals(segment)
    joints, row = path.values(s), 0
    if not (found := world.first_contact(joints)):
        return
    escape = Escape(world, path.values(0.0)[0])
    while escape.trapped and row < len(s):
        if reason := escape.advance(joints[row]):
            raise MoveError("collision", reason, float(s[row] / path.length))
        row += 1
    if found := world.first_contact(joints[row:]) if row else found:
        further, contact = found
        reason = f"{contact.first} would hit {contact.second}"
        raise MoveError("collision", reason, float(s[row + further] / path.length))
