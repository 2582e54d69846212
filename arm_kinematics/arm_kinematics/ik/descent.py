"""Damped least squares: move joints until the tip is at a goal, and confirm that it is.

Each step is `J^T (J J^T + lambda I)^-1 e`. The damping `lambda` is half the squared error, so
that no step exceeds 0.71 rad far from the goal and the last steps are Newton's. Lengths are
measured in units of the arm's reach, so that an arm's size does not matter.
"""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import MAX_JOINTS, forward, forward_with_jacobian
from arm_kinematics.compiled import Flag, Record, formula, on_stack, routine
from arm_kinematics.spatial import Frame, Vector, add, cross, dot, norm, scale, subtract
from arm_kinematics.trig import TURN, Angle, to_radians

TOLERANCE = 5e-10  # metres and radians: the largest error of an answer
_CONVERGED = 1e-14
_LEAST_DAMPING = 1e-14  # below this, rounding in J J^T would decide the step
_STEPS = 60

_SYSTEM = np.dtype(
    [
        ("error", "f8", (6,)),
        ("factor", "f8", (6, 6)),
        ("solution", "f8", (6,)),
        ("step", "f8", (MAX_JOINTS,)),
    ]
)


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
def descend(
    chain: Record, goal: Frame, q: Array, position_only: bool, bounded: Flag, caution: float
) -> bool:
    """Move `q` towards `goal`, within the ranges if `bounded`. Return whether it got there.

    `caution` adds damping in proportion to the error. That is slow, but settles on the nearest
    pose where the goal is out of reach.
    """
    jacobian, system = np.empty((6, len(q))), on_stack(_SYSTEM)
    previous = math.inf
    for _ in range(_STEPS):
        if bounded:
            for joint in range(len(q)):
                q[joint] = _clamped(chain, joint, q[joint])
        tip = forward_with_jacobian(chain, q, jacobian)
        translation, rotation = pose_error(tip, goal, position_only)
        translation = scale(1.0 / chain.reach, translation)
        error = math.sqrt(dot(translation, translation) + dot(rotation, rotation))
        arrived = error * max(chain.reach, 1.0) < TOLERANCE
        if arrived and (error < _CONVERGED or error > 0.7 * previous):
            return True
        previous = error

        for row in range(3):
            system.error[row], system.error[row + 3] = translation[row], rotation[row]
            for joint in range(len(q)):
                jacobian[row, joint] *= chain.unit[joint] / chain.reach
                jacobian[row + 3, joint] *= 0.0 if position_only else chain.unit[joint]
        damping = error * (0.5 * error + caution) + _LEAST_DAMPING
        _solve(jacobian, damping, system)
        while bounded and _lock_blocked_joints(chain, q, system, jacobian):
            _solve(jacobian, damping, system)
        for joint in range(len(q)):
            q[joint] += chain.unit[joint] * system.step[joint]
    return False


@formula
def _clamped(chain: Record, joint: int, value: float) -> float:
    lower, upper = chain.lower[joint], chain.upper[joint]
    if chain.periodic[joint] and upper - lower >= TURN:
        return value  # some turn of it is always in range
    return min(max(value, lower), upper)


@routine
def _lock_blocked_joints(chain: Record, q: Array, system: Record, jacobian: Array) -> bool:
    """Clear the column of each joint that the step pushes against its limit. Was there one?"""
    locked = False
    for joint in range(len(q)):
        wanted = q[joint] + system.step[joint]
        if wanted != q[joint] and _clamped(chain, joint, wanted) == q[joint]:
            locked = True
            for row in range(6):
                jacobian[row, joint] = 0.0
    return locked


@routine
def _solve(jacobian: Array, damping: float, system: Record) -> None:
    """Set the system's step, by Cholesky's method. LAPACK's call alone would take longer."""
    factor, y = system.factor, system.solution
    for i in range(6):
        for k in range(i + 1):
            total = 0.0
            for joint in range(jacobian.shape[1]):
                total += jacobian[i, joint] * jacobian[k, joint]
            for m in range(k):
                total -= factor[i, m] * factor[k, m]
            if k < i:
                factor[i, k] = total * factor[k, k]
            else:  # the diagonal holds reciprocals
                factor[i, i] = 1.0 / math.sqrt(max(total, 0.0) + damping)
        total = system.error[i]
        for k in range(i):
            total -= factor[i, k] * y[k]
        y[i] = total * factor[i, i]
    for i in range(5, -1, -1):
        for k in range(i + 1, 6):
            y[i] -= factor[k, i] * y[k]
        y[i] *= factor[i, i]
    for joint in range(jacobian.shape[1]):
        total = 0.0
        for row in range(6):
            total += jacobian[row, joint] * y[row]
        system.step[joint] = total
