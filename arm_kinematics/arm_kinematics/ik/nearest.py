"""Where a pose cannot be met: the joints that come nearest, by Levenberg and Marquardt."""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import forward_with_jacobian
from arm_kinematics.damped import Workspace, least_squares
from arm_kinematics.ik.closed_form.branches import ONE_POSE, take
from arm_kinematics.ik.closed_form.families import FREE, solve_branches
from arm_kinematics.ik.descent import clamped, lock_blocked_joints, pose_error
from arm_kinematics.ik.selection import place
from arm_kinematics.kernels.compiled import Record, Records, copy_into, entry, on_stack, routine
from arm_kinematics.kernels.spatial import (
    Frame,
    Vector,
    cross,
    dot,
    load,
    norm,
    rotate,
    scale,
    subtract,
)

AIM = np.dtype(
    [
        ("lever", "f8"),  # m of distance that one radian of angle counts as
        ("axis", "f8", (3,)),  # of the tip, if only its direction counts; or else zero
        ("pinned", "i8"),  # a joint that stays where it is, or -1
        ("steps", "i8"),  # with none, the rows are only measured
    ],
    align=True,
)
DISTANCE, ANGLE, COST = range(3)  # the columns of `misses`

_LEAST_DAMPING, _MOST_DAMPING = 1e-7, 30.0
_STALLED = 1 - 1e-5  # of the error before a step


@entry
def near_misses(arms: Records, pose: Array, seed: Array, rows: Array) -> None:
    """A closed form's answers, with its nearest miss for each branch that does not exist."""
    branches = on_stack(ONE_POSE)
    solve_branches(arms[0], load(pose), seed, FREE, branches)
    for branch in range(len(rows)):
        take(branches, branch, rows[branch])


@entry
def approach_each(
    chains: Records,
    rules: Records,
    aims: Records,
    pose: Array,
    seed: Array,
    rows: Array,
    misses: Array,
) -> None:
    """Move each row as near to the pose as it gets, and say how near that is."""
    chain, aim, goal, n = chains[0], aims[0], load(pose), len(seed)
    work = Workspace(np.empty((6, n)), np.empty(6), np.empty((n, n)), np.empty(n))
    for i in range(len(rows)):
        q = rows[i]
        place(chain, rules[0], seed, q)
        # Far from the goal, a turn must count for much, or the descent crawls.
        for lever in (chain.reach, aim.lever):
            _approach(chain, rules[0], aim, lever, goal, q, work)
        misses[i, COST] = place(chain, rules[0], seed, q)
        misses[i, DISTANCE], misses[i, ANGLE] = _linearise(chain, rules[0], aim, 1.0, goal, q, work)


@routine
def _approach(
    chain: Record, rules: Record, aim: Record, lever: float, goal: Frame, q: Array, work: Workspace
) -> None:
    trial, least, damping = np.empty(len(q)), math.inf, 0.1
    copy_into(trial, q)
    for _ in range(aim.steps):
        for joint in range(len(q) if rules.limits else 0):
            trial[joint] = clamped(chain, joint, trial[joint], np.False_)
        distance, angle = _linearise(chain, rules, aim, lever, goal, trial, work)
        error = math.hypot(distance, lever * angle)
        if error < least:
            copy_into(q, trial)
            if error < 1e-14 or (error > _STALLED * least and damping < 1e-3):
                return
            least, damping = error, max(damping / 3, _LEAST_DAMPING)
        elif damping > _MOST_DAMPING:
            return
        else:
            damping *= 5
            _linearise(chain, rules, aim, lever, goal, q, work)
        least_squares(damping, work)
        while rules.limits and lock_blocked_joints(chain, q, np.False_, work):
            least_squares(damping, work)
        for joint in range(len(q)):
            trial[joint] = q[joint] + chain.unit[joint] * work.step[joint]


@routine
def _linearise(
    chain: Record, rules: Record, aim: Record, lever: float, goal: Frame, q: Array, work: Workspace
) -> tuple[float, float]:
    """The distance and the angle to the goal. `work` gets the problem, in units of the reach."""
    jacobian = work.jacobian
    tip = forward_with_jacobian(chain, q, jacobian)
    shift, turn = pose_error(tip, goal, rules.position_only)
    in_tip = Vector(aim.axis[0], aim.axis[1], aim.axis[2])
    axis = rotate(tip, in_tip)
    if norm(axis) > 0.0:
        turn = _shortest_turn(axis, rotate(goal, in_tip))
    weight = 0.0 if rules.position_only else lever / chain.reach
    for joint in range(len(q)):
        unit = 0.0 if joint == aim.pinned else chain.unit[joint]
        spin = Vector(jacobian[3, joint], jacobian[4, joint], jacobian[5, joint])
        spin = subtract(spin, scale(dot(spin, axis), axis))  # a turn about the axis is free
        for row in range(3):
            jacobian[row, joint] *= unit / chain.reach
            jacobian[row + 3, joint] = unit * weight * spin[row]
    for row in range(3):
        work.error[row], work.error[row + 3] = shift[row] / chain.reach, weight * turn[row]
    return norm(shift), norm(turn)


@routine
def _shortest_turn(start: Vector, end: Vector) -> Vector:
    """The rotation vector that takes one unit vector to another."""
    normal = cross(start, end)
    angle = math.atan2(norm(normal), dot(start, end))
    return scale(angle / norm(normal), normal) if norm(normal) > 0.0 else Vector(angle, 0.0, 0.0)
