"""Damped least squares: move joints until the tip is at a goal, and confirm that it is.

Each step is `(J'J + lambda I)^-1 J' e`. The damping `lambda` is half the squared error, so
that no step exceeds 0.71 rad far from the goal and the last steps are Newton's. Lengths are
measured in units of the arm's reach, so that an arm's size does not matter.
"""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import forward, forward_with_jacobian
from arm_kinematics.damped import Workspace, least_squares
from arm_kinematics.kernels.compiled import Flag, Record, formula, routine
from arm_kinematics.kernels.spatial import Frame, Vector, add, cross, dot, norm, scale, subtract
from arm_kinematics.kernels.trig import TURN, Angle, to_radians

TOLERANCE = 5e-10  # metres and radians: the largest error of an answer
_CONVERGED = 1e-14
_LEAST_DAMPING = 1e-14  # below this, rounding in J'J would decide the step
_STALLED = 1e-9
_STEPS = 60


@routine
def pose_error(tip: Frame, goal: Frame, position_only: bool) -> tuple[Vector, Vector]:
    """The translation and the rotation vector, in the base, that take `tip` to `goal`."""
    translation = subtract(goal.origin, tip.origin)
    if position_only:
        return translation, Vector(0.0, 0.0, 0.0)
    axis = add(add(cross(tip.x, goal.x), cross(tip.y, goal.y)), cross(tip.z, goal.z))
    twice_sin = norm(axis)
    twice_cos = dot(tip.x, goal.x) + dot(tip.y, goal.y) + dot(tip.z, goal.z) - 1.0
    radians = to_radians(Angle(twice_cos, twice_sin))
    if twice_sin == 0.0:
        return translation, Vector(radians, 0.0, 0.0)
    return translation, scale(radians / twice_sin, axis)


@routine
def confirms(chain: Record, goal: Frame, q: Array, position_only: bool) -> bool:
    """Whether forward kinematics puts the tip at `goal`."""
    translation, rotation = pose_error(forward(chain, q), goal, position_only)
    return norm(translation) < TOLERANCE and norm(rotation) < TOLERANCE


@routine
def descend(chain: Record, goal: Frame, q: Array, position_only: bool, bounded: Flag) -> bool:
    """Move `q` towards `goal`, within the ranges if `bounded`. Return whether it got there."""
    jacobian = np.empty((6, len(q)))
    work = Workspace(jacobian, np.empty(6), np.empty((len(q), len(q))), np.empty(len(q)))
    previous = math.inf
    for _ in range(_STEPS):
        if bounded:
            for joint in range(len(q)):
                q[joint] = clamped(chain, joint, q[joint], np.True_)
        tip = forward_with_jacobian(chain, q, jacobian)
        translation, rotation = pose_error(tip, goal, position_only)
        translation = scale(1.0 / chain.reach, translation)
        error = math.sqrt(dot(translation, translation) + dot(rotation, rotation))
        arrived = error * max(chain.reach, 1.0) < TOLERANCE
        if arrived and (error < _CONVERGED or error > 0.7 * previous):
            return True
        if abs(previous - error) < _STALLED * error:  # as near as the arm gets from here
            return False
        previous = error

        for row in range(3):
            work.error[row], work.error[row + 3] = translation[row], rotation[row]
            for joint in range(len(q)):
                jacobian[row, joint] *= chain.unit[joint] / chain.reach
                jacobian[row + 3, joint] *= 0.0 if position_only else chain.unit[joint]
        damping = math.sqrt(0.5 * error * error + _LEAST_DAMPING)
        least_squares(damping, work)
        while bounded and lock_blocked_joints(chain, q, np.True_, work):
            least_squares(damping, work)
        for joint in range(len(q)):
            q[joint] += chain.unit[joint] * work.step[joint]
    return False


@formula
def clamped(chain: Record, joint: int, value: float, any_turn: Flag) -> float:
    lower, upper = chain.lower[joint], chain.upper[joint]
    if any_turn and chain.periodic[joint] and upper - lower >= TURN:
        return value  # some turn of it is always in range
    return min(max(value, lower), upper)


@routine
def lock_blocked_joints(chain: Record, q: Array, any_turn: Flag, work: Workspace) -> bool:
    """Clear the column of each joint that the step pushes against its limit. Was there one?"""
    locked = False
    for joint in range(len(q)):
        wanted = q[joint] + work.step[joint]
        if wanted != q[joint] and clamped(chain, joint, wanted, any_turn) == q[joint]:
            locked = True
            for row in range(6):
                work.jacobian[row, joint] = 0.0
    return locked
